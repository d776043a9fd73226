import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { entriesOf } from '../../sandbox/entries.ts';
import { codexHome } from '../../sandbox/locations.ts';
import { accessTo, isWithin, type PathRule, rulesFor, whollyHidden, withRules } from '../../sandbox/policy.ts';
import type { Command } from '../../sandbox/processes.ts';
import type { RoleSetup } from '../backend.ts';
import { type ConfinedProgram, cliVariables, nested } from '../whole-program.ts';

/** The folders in its home that its commands need. */
const FOR_COMMANDS = ['tmp', 'packages', 'skills'];
/** Files that come and go. */
const PASSING = /\.sqlite-|\.lock$|\.tmp/;

/** Only our sandbox has private layers, a limited network and a home folder that is hidden in part. It nests on Linux alone. */
export const runsInside = ({ sandbox }: RoleSetup): boolean => sandbox.linux !== undefined;

/** Where a login may be kept, besides its home. */
function loginPlaces({ policy, processes: { env } }: RoleSetup): string[] {
  const links = entriesOf(codexHome(env)).flatMap((entry) =>
    entry.isSymbolicLink() ? join(codexHome(env), entry.name) : [],
  );
  const places = [
    ...links,
    join(homeOf(env), '.aws'),
    ...(env.XDG_RUNTIME_DIR ? [join(env.XDG_RUNTIME_DIR, 'bus')] : []),
  ];
  return places.filter((path) => accessTo(policy, path) === 'none');
}

export function confineProcess(setup: RoleSetup): ConfinedProgram {
  const home = codexHome(setup.processes.env);
  // Its database needs a temp folder, which a read-only role has not.
  const temp = join(setup.promptFolder, 'codex-temp');
  for (const folder of [home, temp]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const policy = withRules({ ...setup.policy, kind: 'sandboxing-cli', network: true, variables: {} }, [
    ...rulesFor('read', loginPlaces(setup)),
    ...rulesFor('write', [home, join(home, 'auth.json'), ...(setup.access === 'read' ? [temp] : [])]),
  ]);
  const env = setup.access === 'read' ? { TMPDIR: temp } : cliVariables(setup);
  return { policy, env: { ...env, CODEX_HOME: realpathSync(home) } };
}

/** Its sandbox cannot show a path within a denied folder, and fails on a denied path that has gone. */
function ownFiles({ policy, processes: { env } }: RoleSetup): PathRule[] {
  const home = codexHome(env);
  const names = entriesOf(home).flatMap(({ name }) => (FOR_COMMANDS.includes(name) || PASSING.test(name) ? [] : name));
  return [
    ...rulesFor('read', [home]),
    ...rulesFor(
      'none',
      names.map((name) => join(home, name)).filter((path) => accessTo(policy, path) === 'none'),
    ),
  ];
}

/** Inside our sandbox, its own has only to take away what the process was given and its commands are not. */
function innerRules(setup: RoleSetup): PathRule[] {
  const { rules, home } = setup.policy;
  // It mounts four placeholders in each writable folder, so those that the home folder covers are not named.
  const isCovered = (path: string): boolean => path !== home && isWithin(home, path);
  const writable = rules.filter(({ path, access }) => (access === 'write' || access === 'private') && !isCovered(path));
  return [
    ...writable.map(({ path }): PathRule => ({ path, access: 'write' })),
    ...rulesFor('none', loginPlaces(setup)),
  ];
}

export function commandRules(setup: RoleSetup): PathRule[] {
  const { policy } = setup;
  const all = runsInside(setup) ? withRules({ ...policy, rules: [] }, innerRules(setup)) : policy;
  const { rules } = withRules(all, ownFiles(setup));
  const denied = whollyHidden(rules);
  // A database holds earlier conversations, and so does its log, which appears once codex opens it.
  const logs = denied.flatMap((path) => (path.endsWith('.sqlite') ? `${path}-wal` : []));
  return [...rules.filter((rule) => rule.access !== 'none' || denied.includes(rule.path)), ...rulesFor('none', logs)];
}

/** codex gives hooks and MCP servers all that it has itself. A project's get what a command gets. */
export const asCommand = (setup: RoleSetup, command: Command): Command =>
  runsInside(setup)
    ? nested(setup, command, [codexHome(setup.processes.env), ...loginPlaces(setup)])
    : setup.sandbox.confine(command, setup.policy);
