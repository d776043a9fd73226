import { mkdirSync, mkdtempSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRoot } from '../sandbox/bubblewrap.ts';
import { addressOf, MODEL_HOSTS } from '../sandbox/network/hosts.ts';
import { accessTo, type Policy, rulesFor, withRules } from '../sandbox/policy.ts';
import type { Command } from '../sandbox/processes.ts';
import { withVariables } from '../sandbox/sandbox.ts';
import type { RoleSetup } from './backend.ts';

export interface ConfinedProgram {
  policy: Policy;
  env: NodeJS.ProcessEnv;
}

/** The variables that hold a key to a model. */
const MODEL_KEY =
  /^(ANTHROPIC|OPENAI|AZURE_OPENAI|GEMINI|GOOGLE(_GENERATIVE_AI)?|OPENROUTER|OPENCODE|GROQ|MISTRAL|DEEPSEEK|XAI)_(API_KEY|AUTH_TOKEN)$/;

/**
 * For a CLI that runs inside our sandbox as a whole: the role's policy, widened by what the program itself needs.
 * That is the network, to reach its model, a temp folder that nobody else reads, and the folders in `writes`.
 */
export function confineWhole({ policy, processes }: RoleSetup, writes: string[]): ConfinedProgram {
  const temp = mkdtempSync(join(tmpdir(), 'agentforge-'));
  processes.discardAtEnd(temp);
  for (const folder of writes) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    policy: withRules({ ...policy, network: true }, rulesFor('write', [temp, ...writes])),
    env: { TMPDIR: temp },
  };
}

/** For a program whose commands we cannot tell from itself. They share its settings, its model's key and its model's host. */
export function confineWithCommands(setup: RoleSetup, writes: string[], reads: string[] = []): ConfinedProgram {
  const { access, confinement, processes } = setup;
  const { policy, env } = confineWhole(setup, writes);
  const named = Object.entries(processes.env).flatMap(([name, url = '']) =>
    /(BASE_URL|API_BASE|OLLAMA_HOST)$/.test(name) && URL.canParse(url) ? addressOf(new URL(url)).host : [],
  );
  if (access === 'write') confinement.network?.allow([...MODEL_HOSTS, ...named]);
  const variables = Object.fromEntries(Object.entries(policy.variables).filter(([name]) => !MODEL_KEY.test(name)));
  return { policy: withRules({ ...policy, variables }, rulesFor('read', reads)), env };
}

/** Lets a CLI that confines each of its commands further reach its model at any host. Too secret for a command line. */
export const cliVariables = ({ access, confinement }: RoleSetup): NodeJS.ProcessEnv =>
  (access === 'write' && confinement.network?.cliVariables) || {};

/** For a CLI inside our sandbox to start: the command, without the variables and the `hidden` paths that are the CLI's alone. */
export function nested(setup: RoleSetup, command: Command, hidden: string[], more: NodeJS.ProcessEnv = {}): Command {
  const { dir, policy, sandbox } = setup;
  const variables = { ...more, ...policy.variables };
  // In a user namespace of its own, root could not write to a project that another user owns.
  if (isRoot() && statSync(dir).uid !== 0) return withVariables(command, variables);
  const rules = rulesFor(
    'none',
    hidden.filter((path) => accessTo(policy, path) === 'none'),
  );
  return sandbox.confine(command, withRules({ ...policy, kind: 'nested', rules: [], variables }, rules));
}
