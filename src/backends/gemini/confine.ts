import { join } from 'node:path';
import { configHome } from '../../config/paths.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import { type Policy, rulesFor, withRules } from '../../sandbox/policy.ts';
import type { RoleSetup } from '../backend.ts';
import { confineWhole } from '../whole-program.ts';

export interface ConfinedGemini {
  policy: Policy;
  env: NodeJS.ProcessEnv;
}

/** gemini runs inside the sandbox, so the sandbox must let it reach its login. */
export async function confineGemini(
  setup: RoleSetup,
  { home, usesVertex }: { home: string; usesVertex: boolean; dotEnv: NodeJS.ProcessEnv },
): Promise<ConfinedGemini> {
  const { env } = setup.processes;
  // Its temp folder matters too: after an API error, gemini dumps the conversation there, readable by all.
  const confined = confineWhole(setup, [home]);
  const login = ['oauth_creds.json', 'gemini-credentials.json'].map((name) => join(geminiHome(env), name));
  const keyring = env.XDG_RUNTIME_DIR && !env.GEMINI_API_KEY ? [join(env.XDG_RUNTIME_DIR, 'bus')] : [];
  const policy = withRules(confined.policy, [
    ...rulesFor('write', login),
    ...rulesFor('read', [...keyring, ...(usesVertex ? [join(configHome(env), 'gcloud')] : [])]),
  ]);
  return { ...confined, policy };
}
