import type { RoleSetup } from '../backend.ts';
import { systemText } from '../instructions.ts';
import { isConfined } from './launch.ts';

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
