import type { RoleSetup } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import type { ConfinedGemini } from './confine.ts';

export interface GeminiPlaces {
  home: string;
  confined: ConfinedGemini;
  files: Record<'policy.toml' | 'servers.toml' | 'system.md', string>;
  /** The user's own policies, which gemini no longer looks for once it is given one. */
  userPolicies: string[];
  /** The variables in the user's `.env` files, which gemini does not find from its private home. */
  dotEnv: NodeJS.ProcessEnv;
}

export function geminiLaunch(setup: RoleSetup, places: GeminiPlaces): CliLaunch {
  const { tools, model, promptFolder, processes } = setup;
  const { home, confined, files, dotEnv, userPolicies } = places;
  const roleEnv =
    tools === 'all'
      ? { GEMINI_CLI_TRUST_WORKSPACE: 'false', GEMINI_SYSTEM_MD: processes.env.GEMINI_SYSTEM_MD ?? '0' }
      : { GEMINI_RESTRICTED_MODE: 'true', GEMINI_CLI_TRUST_WORKSPACE: undefined, GEMINI_SYSTEM_MD: files['system.md'] };
  return {
    file: 'gemini',
    args: [
      ...['--acp', '--admin-policy', files['policy.toml']],
      ...(tools === 'all' ? ['--skip-trust', '--approval-mode', 'yolo'] : ['--approval-mode', 'default']),
      ...[...userPolicies, files['servers.toml']].flatMap((path) => ['--policy', path]),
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
