import { join } from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { codexHome, foldersUpTo } from '../../sandbox/locations.ts';
import {
  accessTo,
  isWithin,
  type PathAccess,
  type PathRule,
  type Policy,
  rulesFor,
  withRules,
} from '../../sandbox/policy.ts';
import { entriesOf } from '../../sandbox/toolchains.ts';
import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import { cliVariables } from '../whole-program.ts';

export const PROFILE = 'agentforge';

const ACCESS_WORDS: Record<PathAccess, string> = { write: 'write', private: 'read', read: 'read', none: 'deny' };
/** The folders in its home that its commands need. */
const FOR_COMMANDS = ['tmp', 'packages', 'skills'];

type Toml = string | string[] | boolean | { [key: string]: Toml };

const toml = (value: Toml): string =>
  typeof value === 'object' && !Array.isArray(value)
    ? `{${Object.entries(value)
        .map(([key, item]) => `${JSON.stringify(key)}=${toml(item)}`)
        .join(',')}}`
    : JSON.stringify(value);

export const isConfined = ({ access, sandbox }: RoleSetup): boolean => sandbox.enabled || access === 'read';

/** Only our sandbox has private layers and a limited network, so where there are such, the Worker's codex runs in it. */
const runsInside = ({ policy }: RoleSetup): boolean => policy.namespaces !== undefined;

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

function processPolicy(setup: RoleSetup): Policy {
  const home = codexHome(setup.processes.env);
  return withRules({ ...setup.policy, kind: 'sandboxing-cli', variables: {} }, [
    ...rulesFor('read', loginPlaces(setup)),
    ...rulesFor('write', [home, join(home, 'auth.json')]),
  ]);
}

/** Inside our sandbox, its own has only to take away what the process was given and its commands are not. */
function commandPolicy(setup: RoleSetup): Policy {
  if (!runsInside(setup)) return setup.policy;
  const home = codexHome(setup.processes.env);
  const { rules, home: usersHome } = setup.policy;
  // It mounts four placeholders in each writable folder, so those that the home folder covers are not named.
  const isCovered = (path: string): boolean => path !== usersHome && isWithin(usersHome, path);
  const writable = rules.filter(({ path, access }) => (access === 'write' || access === 'private') && !isCovered(path));
  return withRules({ ...setup.policy, rules: [] }, [
    ...writable.map(({ path }): PathRule => ({ path, access: 'write' })),
    ...rulesFor('none', [home, ...loginPlaces(setup)]),
    ...rulesFor(
      'read',
      FOR_COMMANDS.map((name) => join(home, name)),
    ),
  ]);
}

/** Outside our sandbox, the Worker's hosts are left to codex's own proxy. */
function networkSettings(setup: RoleSetup): Record<string, Toml> {
  const { network } = setup.confinement;
  // With its network off, codex also refuses the socket pairs of Node's child processes.
  if (runsInside(setup)) return { enabled: true };
  if (!network || !setup.policy.network) return { enabled: setup.policy.network };
  const domains = Object.fromEntries(network.hosts.map((host) => [host.replace(/:\d+$/, ''), 'allow']));
  return { enabled: true, allow_local_binding: true, domains };
}

/**
 * codex confines its own commands with a permission profile. While a profile denies any path, codex runs nothing
 * outside it, whatever the user's allow-rules say; `sealedFolder` makes sure that there is always such a path.
 */
function permissionProfile(setup: RoleSetup, sealedFolder: string): Record<string, Toml> {
  const paths = Object.fromEntries(commandPolicy(setup).rules.map((rule) => [rule.path, ACCESS_WORDS[rule.access]]));
  const network = networkSettings(setup);
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: {
      filesystem: { ':root': 'read', ...paths, [sealedFolder]: 'deny' },
      network,
    },
    ...('domains' in network && { 'features.network_proxy': true }),
  };
}

function commandVariables({ role, access, policy, confinement }: RoleSetup): Record<string, Toml> {
  // Only its commands get the marks, since a helper of its own starts with the first one and lives on.
  const marks = { AGENTFORGE_ROLE: role, ...(access === 'write' && confinement.turnMark) };
  const variables = Object.entries({ ...policy.variables, ...marks });
  const excluded = variables.flatMap(([name, value]) => (value === undefined ? name : []));
  return {
    ...Object.fromEntries(
      variables.flatMap(([name, value]) =>
        value === undefined ? [] : [[`shell_environment_policy.set.${name}`, value]],
      ),
    ),
    // A snapshot of the user's shell would bring back what its start-up files export.
    ...(excluded.length > 0 && { 'shell_environment_policy.exclude': excluded, 'features.shell_snapshot': false }),
  };
}

export function codexLaunch(setup: RoleSetup, sealedFolder: string): CliLaunch {
  const config: Record<string, Toml> = {
    // Untrusted, the project's .codex/ is not loaded, and codex records no trust in the user's config.
    projects: Object.fromEntries(
      foldersUpTo(setup.root, setup.dir).map((folder) => [folder, { trust_level: 'untrusted' }]),
    ),
    // A login shell would replace the user's PATH.
    allow_login_shell: false,
    ...commandVariables(setup),
    ...(isConfined(setup) && permissionProfile(setup, sealedFolder)),
    // The key in the variable is used without being saved over the user's login.
    ...(setup.processes.env.CODEX_API_KEY && { cli_auth_credentials_store: 'ephemeral' }),
  };
  return {
    file: 'codex',
    env: { AGENTFORGE_ROLE: undefined, ...(runsInside(setup) && cliVariables(setup)) },
    policy: runsInside(setup) ? processPolicy(setup) : undefined,
    args: ['app-server', ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`])],
  };
}
