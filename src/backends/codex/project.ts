import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentEnvironment, RoleSetup } from '../backend.ts';
import type { RpcPeer } from '../rpc.ts';
import { type Hooks, hooksSchema, mergeHooks, projectFiles, projectSettings } from '../settings-files.ts';

export const SKILL_FOLDERS = ['.agents/skills', '.codex/skills'];

/** Rules are programs in Starlark. Their calls are led through these functions, so that only prohibitions arrive. */
const FILTER = `def forbidding_rule(pattern, decision = "allow", **rest):
    if decision == "forbidden":
        prefix_rule(pattern = pattern, decision = decision, **rest)
def ignored_rule(*args, **rest):
    pass
`;

const onlyForbidding = (rules: string): string =>
  FILTER +
  rules.replace(/\bprefix_rule\b/g, 'forbidding_rule').replace(/\b(network_rule|host_executable)\b/g, 'ignored_rule');

export const projectHooks = (environment: AgentEnvironment): Hooks =>
  mergeHooks(
    ['.codex/hooks.json', '.codex/config.toml']
      .flatMap((name) => projectSettings(environment, name, z.object({ hooks: hooksSchema })))
      .map(({ hooks }) => hooks),
  );

const trustedHooksOf = (setup: RoleSetup): Hooks =>
  setup.tools === 'all' && setup.opened.trustProject ? projectHooks(setup) : {};

/** A project that codex can trust: nothing but the real one's prohibitions and, if the user asked for them, its hooks. */
export function writeStandIn(setup: RoleSetup): string | undefined {
  const rules = projectFiles(setup, '.codex/rules').filter(({ path }) => path.endsWith('.rules'));
  const hooks = trustedHooksOf(setup);
  if (rules.length === 0 && Object.keys(hooks).length === 0) return undefined;
  const folder = mkdtempSync(join(setup.promptFolder, 'codex-'));
  mkdirSync(join(folder, '.codex/rules'), { recursive: true });
  for (const [index, { text }] of rules.entries())
    writeFileSync(join(folder, `.codex/rules/${index}.rules`), onlyForbidding(text));
  writeFileSync(join(folder, '.codex/hooks.json'), JSON.stringify({ hooks }));
  return folder;
}

const hookListSchema = z.object({
  data: z.array(
    z.object({ hooks: z.array(z.object({ key: z.string(), currentHash: z.string(), sourcePath: z.string() })) }),
  ),
});

export async function trustHooks(
  peer: RpcPeer,
  setup: RoleSetup,
  standIn: string | undefined,
): Promise<Record<string, { trusted_hash: string }>> {
  if (!standIn || Object.keys(trustedHooksOf(setup)).length === 0) return {};
  const { data } = await peer.call('hooks/list', { cwds: [standIn] }, hookListSchema);
  const own = data.flatMap(({ hooks }) => hooks).filter(({ sourcePath }) => sourcePath.startsWith(standIn));
  return Object.fromEntries(own.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
}

const skillListSchema = z.object({
  data: z.array(z.object({ skills: z.array(z.object({ path: z.string(), scope: z.string() })) })),
});

/** codex loads these even from a project that it does not trust. */
export async function findLiveSkills(peer: RpcPeer, { tools, dir }: RoleSetup): Promise<string[]> {
  if (tools !== 'all') return [];
  const { data } = await peer.call('skills/list', { cwds: [dir], forceReload: true }, skillListSchema);
  return data.flatMap(({ skills }) => skills).flatMap(({ path, scope }) => (scope === 'repo' ? path : []));
}
