import { homeOf, resolveTyped } from '../config/paths.ts';
import { type BackendDefinition, CUSTOM_API, type Settings } from '../config/settings.ts';
import { UsageError } from '../errors.ts';
import { acpBackend } from './acp/index.ts';
import { apiBackend } from './api/index.ts';
import { type Endpoint, presets, redirect } from './api/presets.ts';
import type { Backend } from './backend.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { commandBackend, PROMPT_FILE } from './command.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode.ts';

/** In the order in which they are tried when no backend is named. */
export const CODING_CLIS: Backend[] = [codex, claude, gemini];

const unnamed = (name: string): Endpoint => ({
  name,
  protocol: 'openai',
  baseUrl: '',
  keyVariables: [],
  needsKey: false,
});

function program(name: string, definition: BackendDefinition, env: NodeJS.ProcessEnv): Backend {
  const { protocol = 'command', command = '', args = [], terminal = false, writes = [] } = definition;
  const fromHome = (path: string): string => resolveTyped(path, homeOf(env), env);
  const file = command.startsWith('~') ? fromHome(command) : command;
  if (protocol === 'acp') return acpBackend({ name, install: file, file, args, writes: () => writes.map(fromHome) });
  if (protocol !== 'command') throw new UsageError((t) => t.api.badDefinition(name));
  if (terminal && !args.some((arg) => arg.includes(PROMPT_FILE)))
    throw new UsageError((t) => t.api.terminalNeedsFile(name));
  return commandBackend({ name, file, args, terminal, writes: writes.map(fromHome) });
}

/** The presets, and those in the user's config, which may also move a preset or give it another key. */
export function endpoints(
  { backends, baseUrl, apiKeyEnv, workerBackend, evalBackend }: Settings,
  env: NodeJS.ProcessEnv,
): Endpoint[] {
  const known = new Map(presets(env).map((preset) => [preset.name, preset]));
  for (const [name, definition] of Object.entries(backends).filter(([, { command }]) => command === undefined)) {
    const endpoint = redirect(known.get(name) ?? unnamed(name), definition);
    const { protocol = endpoint.protocol } = definition;
    if (endpoint.baseUrl === '' || protocol === 'acp' || protocol === 'command')
      throw new UsageError((t) => t.api.badDefinition(name));
    known.set(name, { ...endpoint, protocol });
  }
  if (baseUrl === undefined && apiKeyEnv === undefined) return [...known.values()];

  if (baseUrl !== undefined) known.set(CUSTOM_API, unnamed(CUSTOM_API));
  const [target, ...others] = [
    ...new Set([workerBackend, evalBackend].map((name) => known.get(name?.toLowerCase() ?? ''))),
  ].filter(Boolean);
  if (!target || others.length > 0) throw new UsageError((t) => t.api.endpointForWhich);
  return [...known.set(target.name, redirect(target, { baseUrl, apiKeyEnv })).values()].filter(
    (endpoint) => endpoint.baseUrl !== '',
  );
}

/** Every backend that a name can refer to. */
export function knownBackends(settings: Settings, env: NodeJS.ProcessEnv): Backend[] {
  const programs = Object.entries(settings.backends).flatMap(([name, definition]) =>
    definition.command === undefined ? [] : program(name, definition, env),
  );
  return [...programs, ...CODING_CLIS, opencode, ...endpoints(settings, env).map(apiBackend)];
}

export function findBackend(name: string, known: Backend[]): Backend {
  const backend = known.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (backend) return backend;
  throw new UsageError((t) =>
    t.setup.unknownBackend(
      name,
      known.map((candidate) => candidate.name),
    ),
  );
}
