import { join } from 'node:path';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { homeOf, resolveTyped } from '../../config/paths.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import type { RoleSetup } from '../backend.ts';
import { filesUnder } from '../files-under.ts';
import { parseSettings, projectFiles, userSettings } from '../settings-files.ts';
import { readProjectSettings, readUserSettings } from './settings.ts';

export const TOP_PRIORITY = 999;

const ruleSchema = z.looseObject({
  toolName: z.union([z.string(), z.array(z.string())]).default('*'),
  mcpName: z.string().optional(),
  argsPattern: z.string().optional(),
  decision: z.string(),
  priority: z.number().default(0),
});
export type Rule = z.infer<typeof ruleSchema>;
const policySchema = z.object({ rule: z.array(ruleSchema).default([]) });

export const renderPolicy = (rules: Rule[]): string => stringify({ rule: rules });

export function userPolicyPaths(env: NodeJS.ProcessEnv): string[] {
  const named = readUserSettings(env).policyPaths.map((path) => resolveTyped(path, homeOf(env), env));
  return named.length > 0 ? named : [join(geminiHome(env), 'policies')];
}

export const userRules = (env: NodeJS.ProcessEnv): Rule[] =>
  userPolicyPaths(env)
    .flatMap((path) => filesUnder(path, '/'))
    .filter((path) => path.endsWith('.toml'))
    .flatMap((path) => userSettings(path, policySchema).rule);

/** An entry of `tools.exclude` is a tool's name, or the shell's with the start of a command in brackets. */
function exclusion(entry: string): Rule {
  const shell = /^(?:run_shell_command|ShellTool)(?:\((.+)\))?$/.exec(entry);
  const rule = { toolName: shell ? 'run_shell_command' : entry, decision: 'deny', priority: TOP_PRIORITY };
  return shell?.[1] ? { ...rule, commandPrefix: shell[1] } : rule;
}

/** Over ACP, a rule that names a server holds only for the whole of a tool. */
const enforceable = ({ argsPattern, ...rule }: Rule): Rule => ({
  ...rule,
  ...(argsPattern !== undefined && rule.mcpName === undefined && { argsPattern }),
  priority: TOP_PRIORITY,
});

function projectDenials(setup: RoleSetup): Rule[] {
  const rules = projectFiles(setup, '.gemini/policies')
    .filter(({ path }) => path.endsWith('.toml'))
    .flatMap((file) => parseSettings(file, policySchema).rule);
  return [
    ...rules.filter(({ decision }) => decision === 'deny').map(enforceable),
    ...readProjectSettings(setup).flatMap(({ tools }) => tools.exclude.map(exclusion)),
  ];
}

/** In plan mode a Worker would ask for approval and do nothing, and a reader could leave it for full access. */
function roleRules({ tools, research, policy, confinement }: RoleSetup): Rule[] {
  // These run in gemini itself, which may reach any host.
  const web = [...(confinement.network ? ['web_fetch'] : []), ...(policy.network ? [] : ['google_web_search'])];
  if (tools === 'all')
    return [{ toolName: ['enter_plan_mode', 'exit_plan_mode', ...web], decision: 'deny', priority: 900 }];
  const reading = ['read_file', 'glob', 'grep_search', ...(research ? ['google_web_search'] : [])];
  return [
    { toolName: '*', decision: 'deny', priority: 900 },
    { toolName: reading, decision: 'allow', priority: 910 },
  ];
}

/** These outrank all of the user's rules. */
export const toolPolicy = (setup: RoleSetup): string => renderPolicy([...roleRules(setup), ...projectDenials(setup)]);
