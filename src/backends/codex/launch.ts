import { foldersUpTo } from '../../sandbox/locations.ts';
import type { PathAccess } from '../../sandbox/policy.ts';
import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import { commandRules, confineProcess, runsInside } from './confine.ts';

export const PROFILE = 'agentforge';

const ACCESS_WORDS: Record<PathAccess, string> = { write: 'write', private: 'read', read: 'read', none: 'deny' };

type Toml = string | string[] | boolean | { [key: string]: Toml };

const toml = (value: Toml): string =>
  typeof value === 'object' && !Array.isArray(value)
    ? `{${Object.entries(value)
        .map(([key, item]) => `${JSON.stringify(key)}=${toml(item)}`)
        .join(',')}}`
    : JSON.stringify(value);

export const isConfined = ({ access, sandbox }: RoleSetup): boolean => sandbox.enabled || access === 'read';

/** Outside our sandbox, the Worker's hosts are left to codex's own proxy. */
function networkSettings(setup: RoleSetup): Record<string, Toml> {
  const { network } = setup.confinement;
  // With its network off, codex also refuses the socket pairs of Node's child processes.
  if (setup.policy.namespaces) return { enabled: true };
  if (!network || !setup.policy.network) return { enabled: setup.policy.network };
  const domains = Object.fromEntries(network.hosts.map((host) => [host.replace(/:\d+$/, ''), 'allow']));
  return { enabled: true, allow_local_binding: true, domains };
}

/**
 * codex confines its own commands with a permission profile. While a profile denies any path, codex runs nothing
 * outside it, whatever the user's allow-rules say; `sealedFolder` makes sure that there is always such a path.
 */
export function permissionProfile(setup: RoleSetup, sealedFolder: string): Record<string, Toml> {
  if (!isConfined(setup)) return {};
  const paths = Object.fromEntries(commandRules(setup).map((rule) => [rule.path, ACCESS_WORDS[rule.access]]));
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
  return Object.fromEntries(
    variables.flatMap(([name, value]) =>
      value === undefined ? [] : [[`shell_environment_policy.set.${name}`, value]],
    ),
  );
}

export function codexLaunch(setup: RoleSetup, sealedFolder: string): CliLaunch {
  const confined = runsInside(setup) ? confineProcess(setup) : undefined;
  const config: Record<string, Toml> = {
    // Untrusted, the project's .codex/ is not loaded, and codex records no trust in the user's config.
    projects: Object.fromEntries(
      foldersUpTo(setup.root, setup.dir).map((folder) => [folder, { trust_level: 'untrusted' }]),
    ),
    // A login shell would replace the user's PATH.
    allow_login_shell: false,
    ...commandVariables(setup),
    ...permissionProfile(setup, sealedFolder),
    // The key in the variable is used without being saved over the user's login.
    ...(setup.processes.env.CODEX_API_KEY && { cli_auth_credentials_store: 'ephemeral' }),
  };
  return {
    file: 'codex',
    env: { AGENTFORGE_ROLE: undefined, ...confined?.env },
    policy: confined?.policy,
    args: ['app-server', ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`])],
  };
}
