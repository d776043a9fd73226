import { foldersUpTo } from '../../sandbox/locations.ts';
import type { RoleSetup } from '../backend.ts';
import { systemText } from '../instructions.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { isConfined } from './launch.ts';
import { serverConfig, type UserConfig } from './servers.ts';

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

/** What is found out before a thread starts. */
export interface ThreadFacts {
  user: UserConfig;
  /** Lists the instructions and skills that are read on demand. */
  onDemand: string;
  /** The skills now in the project, which the Worker may have written. */
  liveSkills: string[];
  /** A folder that holds the project's frozen rules, if it has any. */
  standIn: string | undefined;
  /** Settings that run the project's hooks, if it is trusted. */
  hooks: object;
  /** Made again once codex has started, since it creates files then, and denying them by a glob costs each turn 30 ms. */
  profile: object;
  /** codex cannot confine a command here, so a reader gets our tools in place of a shell. */
  needsFileTools: boolean;
}

/** Settings go with the thread, where a key that this codex does not know is ignored and not fatal. */
export function threadParams(setup: RoleSetup, facts: ThreadFacts): object {
  const { dir, tools, keepsConversation, model, policy } = setup;
  const { user, onDemand, liveSkills, standIn, hooks, profile, needsFileTools } = facts;
  const text = [systemText(setup, 'AGENTS'), onDemand].filter(Boolean).join('\n\n');
  const { features, ...servers } = serverConfig(setup, user);
  const untrusted = foldersUpTo(setup.root, dir).map((folder) => [folder, { trust_level: 'untrusted' }]);
  const withheld = Object.keys(policy.variables).filter((name) => policy.variables[name] === undefined);
  const config = {
    // Nobody is there to answer a question, and a subagent's tokens would escape the budget.
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false } },
    features: {
      ...UNATTENDED_FEATURES,
      ...features,
      // A snapshot of the user's shell would bring back what its start-up files export.
      ...(setup.sandbox.enabled && off('shell_snapshot')),
      ...(tools === 'reading' && READING_FEATURES),
      ...(needsFileTools && off('shell_tool')),
    },
    ...servers,
    'shell_environment_policy.exclude': [...(user.shell_environment_policy?.exclude ?? []), ...withheld],
    skills: { config: [...(user.skills?.config ?? []), ...liveSkills.map((path) => ({ path, enabled: false }))] },
    ...hooks,
    ...profile,
    ...(standIn && {
      projects: { ...Object.fromEntries(untrusted), [standIn]: { trust_level: 'trusted' } },
      project_doc_max_bytes: 0,
    }),
    // Web search acts outside the sandbox.
    ...(!policy.network && { web_search: setup.research ? 'live' : 'disabled' }),
    ...(tools === 'reading' && {
      notify: [],
      skills: { include_instructions: false },
      include_permissions_instructions: false,
    }),
  };
  const common = {
    // codex takes its rules from the folder where a thread starts. Each turn then names the real one.
    cwd: standIn ?? dir,
    model,
    approvalPolicy: 'never',
    config,
    ...(!keepsConversation && { ephemeral: true }),
    ...(!isConfined(setup) && { sandbox: 'danger-full-access' }),
  };
  if (tools === 'reading')
    return { ...common, baseInstructions: text, ...(needsFileTools && { dynamicTools: FILE_TOOLS }) };
  return {
    ...common,
    developerInstructions: [user.developer_instructions, text].filter(Boolean).join('\n\n') || undefined,
  };
}
