import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import type { ConfinedGemini } from './confine.ts';

export interface GeminiPlaces {
  home: string;
  confined: ConfinedGemini;
  files: Record<'policy.toml' | 'system.md', string>;
  /** The variables in the user's `.env` files, which gemini does not find from its private home. */
  dotEnv: NodeJS.ProcessEnv;
}

const rule = (names: string | string[], decision: string, priority: number): string =>
  `[[rule]]\ntoolName = ${JSON.stringify(names)}\ndecision = "${decision}"\npriority = ${priority}\n`;

/** In plan mode a Worker would ask for approval and do nothing, and a reader could leave it for full access. */
export const toolPolicy = ({ tools, research }: RoleSetup): string =>
  tools === 'all'
    ? rule(['enter_plan_mode', 'exit_plan_mode'], 'deny', 900)
    : rule('*', 'deny', 900) +
      rule(['read_file', 'glob', 'grep_search', ...(research ? ['google_web_search'] : [])], 'allow', 910);

export function geminiLaunch(setup: RoleSetup, places: GeminiPlaces): CliLaunch {
  const { tools, model, promptFolder, processes } = setup;
  const { home, confined, files, dotEnv } = places;
  const roleEnv =
    tools === 'all'
      ? { GEMINI_CLI_TRUST_WORKSPACE: 'false', GEMINI_SYSTEM_MD: processes.env.GEMINI_SYSTEM_MD ?? '0' }
      : { GEMINI_RESTRICTED_MODE: 'true', GEMINI_CLI_TRUST_WORKSPACE: undefined, GEMINI_SYSTEM_MD: files['system.md'] };
  return {
    file: 'gemini',
    args: [
      ...['--acp', '--admin-policy', files['policy.toml']],
      ...(tools === 'all' ? ['--skip-trust', '--approval-mode', 'yolo'] : ['--approval-mode', 'default']),
      ...['--include-directories', promptFolder],
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      ...dotEnv,
      ...processes.env,
      ...roleEnv,
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_SANDBOX: 'false',
      GEMINI_CLI_HOME: home,
      ...confined.env,
    },
    policy: confined.policy,
  };
}
