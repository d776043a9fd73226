import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { commandLine } from '../../sandbox/processes.ts';
import type { AgentEnvironment, RoleSetup } from '../backend.ts';
import type { RpcPeer } from '../rpc.ts';
import { type Hooks, hooksSchema, mergeHooks, projectFiles, projectSettings } from '../settings-files.ts';
import { asCommand } from './confine.ts';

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

/** A project that codex can trust, which holds nothing but the real one's prohibitions. */
export function writeStandIn(setup: RoleSetup): string | undefined {
  const rules = projectFiles(setup, '.codex/rules').filter(({ path }) => path.endsWith('.rules'));
  if (rules.length === 0) return undefined;
  const folder = mkdtempSync(join(setup.promptFolder, 'codex-'));
  mkdirSync(join(folder, '.codex/rules'), { recursive: true });
  for (const [index, { text }] of rules.entries())
    writeFileSync(join(folder, `.codex/rules/${index}.rules`), onlyForbidding(text));
  return folder;
}

const hookListSchema = z.object({
  data: z.array(z.object({ hooks: z.array(z.object({ key: z.string(), trustStatus: z.string() })) })),
});

function confineHooks(hooks: Hooks, setup: RoleSetup): Hooks {
  const confine = (hook: { type: string; command?: unknown }): typeof hook =>
    typeof hook.command === 'string'
      ? { ...hook, command: commandLine(asCommand(setup, { file: 'bash', args: ['-c', hook.command] })) }
      : hook;
  return Object.fromEntries(
    Object.entries(hooks).map(([event, groups]) => [
      event,
      groups.map((group) => ({ ...group, hooks: group.hooks.map(confine) })),
    ]),
  );
}

/** The part of a thread's settings that runs a trusted project's hooks. */
export async function hookConfig(peer: RpcPeer, setup: RoleSetup): Promise<object> {
  const hooks = setup.tools === 'all' && setup.opened.trustProject ? projectHooks(setup) : {};
  if (Object.keys(hooks).length === 0) return {};
  // codex's switch trusts every hook, so the user's own that they have not reviewed are turned off.
  const { data } = await peer.call('hooks/list', { cwds: [setup.dir] }, hookListSchema);
  const unreviewed = data
    .flatMap((entry) => entry.hooks)
    .filter(({ trustStatus }) => !['trusted', 'managed'].includes(trustStatus));
  const state = Object.fromEntries(unreviewed.map(({ key }) => [key, { enabled: false }]));
  return { bypass_hook_trust: true, hooks: { ...confineHooks(hooks, setup), state } };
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
