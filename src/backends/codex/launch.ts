import { foldersUpTo } from '../../sandbox/locations.ts';
import type { PathAccess } from '../../sandbox/policy.ts';
import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';

export const PROFILE = 'agentforge';

const ACCESS_WORDS: Record<PathAccess, string> = { write: 'write', read: 'read', none: 'deny' };

type Toml = string | boolean | { [key: string]: Toml };

const toml = (value: Toml): string =>
  typeof value === 'object'
    ? `{${Object.entries(value)
        .map(([key, item]) => `${JSON.stringify(key)}=${toml(item)}`)
        .join(',')}}`
    : JSON.stringify(value);

export const isConfined = ({ access, sandbox }: RoleSetup): boolean => sandbox.enabled || access === 'read';

/**
 * codex confines its own commands with a permission profile. While a profile denies any path, codex runs nothing
 * outside it, whatever the user's allow-rules say; `sealedFolder` makes sure that there is always such a path.
 */
function permissionProfile({ policy }: RoleSetup, sealedFolder: string): Record<string, Toml> {
  const paths = Object.fromEntries(policy.rules.map((rule) => [rule.path, ACCESS_WORDS[rule.access]]));
  return {
    default_permissions: PROFILE,
    [`permissions.${PROFILE}`]: {
      filesystem: { ':root': 'read', ...paths, [sealedFolder]: 'deny' },
      network: { enabled: policy.network },
    },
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
    // Only its commands get the mark, since a helper of its own starts with the first one and lives on.
    'shell_environment_policy.set.AGENTFORGE_ROLE': setup.role,
    ...(isConfined(setup) && permissionProfile(setup, sealedFolder)),
    // The key in the variable is used without being saved over the user's login.
    ...(setup.processes.env.CODEX_API_KEY && { cli_auth_credentials_store: 'ephemeral' }),
  };
  return {
    file: 'codex',
    env: { AGENTFORGE_ROLE: undefined },
    args: ['app-server', ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`])],
  };
}
