import { foldersUpTo } from '../../sandbox/locations.ts';
import type { PathAccess } from '../../sandbox/policy.ts';
import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import { systemText } from '../instructions.ts';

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

const off = (...features: string[]): Record<string, boolean> =>
  Object.fromEntries(features.map((feature) => [feature, false]));
const UNATTENDED_FEATURES = off('multi_agent', 'goals', 'unbounded_connection_retries');
const READING_FEATURES = off(
  'apps',
  'plugins',
  'hooks',
  'memories',
  'sleep_tool',
  'view_image',
  'image_generation',
  'shell_snapshot',
);

export interface UserConfig {
  mcp_servers?: Record<string, unknown> | null;
  developer_instructions?: string | null;
}

/** Settings go with the thread, where a key that this codex does not know is ignored and not fatal. */
export function threadParams(setup: RoleSetup, user: UserConfig): object {
  const { dir, tools, keepsConversation, model, policy } = setup;
  const text = systemText(setup, 'AGENTS');
  // MCP servers and web search act outside the sandbox.
  const servers = Object.fromEntries(Object.keys(user.mcp_servers ?? {}).map((name) => [name, { enabled: false }]));
  const config = {
    // Nobody is there to answer a question, and a subagent's tokens would escape the budget.
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false } },
    features: {
      ...UNATTENDED_FEATURES,
      ...(!policy.network && off('apps', 'plugins')),
      ...(tools === 'reading' && READING_FEATURES),
    },
    ...(!policy.network && { mcp_servers: servers, web_search: setup.research ? 'live' : 'disabled' }),
    ...(tools === 'reading' && {
      notify: [],
      skills: { include_instructions: false },
      include_permissions_instructions: false,
    }),
  };
  const common = {
    cwd: dir,
    model,
    approvalPolicy: 'never',
    config,
    ...(!keepsConversation && { ephemeral: true }),
    ...(!isConfined(setup) && { sandbox: 'danger-full-access' }),
  };
  if (tools === 'reading') return { ...common, baseInstructions: text };
  return {
    ...common,
    developerInstructions: [user.developer_instructions, text].filter(Boolean).join('\n\n') || undefined,
  };
}
