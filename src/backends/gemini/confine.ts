import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { configHome } from '../../config/paths.ts';
import { withheld } from '../../sandbox/confinement.ts';
import { entriesOf } from '../../sandbox/entries.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import { rulesFor, withRules } from '../../sandbox/policy.ts';
import { commandLine } from '../../sandbox/processes.ts';
import type { RoleSetup } from '../backend.ts';
import { findProgram } from '../cli-process.ts';
import { writeLaunchFiles } from '../instructions.ts';
import { type ConfinedProgram, cliVariables, confineWhole, nested } from '../whole-program.ts';

export type ConfinedGemini = ConfinedProgram;

/** gemini starts each command and hook with the first `bash` on its PATH. This one takes away what is gemini's alone. */
async function writeShell(setup: RoleSetup, logins: string[], dotEnv: NodeJS.ProcessEnv): Promise<string> {
  const { confinement, processes } = setup;
  const variables = { ...withheld(confinement.withheldOf(dotEnv)), ...confinement.turnMark, PATH: processes.env.PATH };
  const shell = nested(setup, { file: await findProgram('bash', processes), args: [] }, logins, variables);
  return (await writeLaunchFiles(setup, { bash: `#!/bin/sh\nexec ${commandLine(shell)} "$@"\n` })).bash;
}

/** gemini runs inside the sandbox, so the sandbox must let it reach its settings and its login. */
export async function confineGemini(
  setup: RoleSetup,
  { home, usesVertex, dotEnv }: { home: string; usesVertex: boolean; dotEnv: NodeJS.ProcessEnv },
): Promise<ConfinedGemini> {
  const { env } = setup.processes;
  // Its temp folder matters too: after an API error, gemini dumps the conversation there, readable by all.
  const confined = confineWhole(setup, [home]);
  const login = ['oauth_creds.json', 'gemini-credentials.json'].map((name) => join(geminiHome(env), name));
  const keyring = env.XDG_RUNTIME_DIR && !env.GEMINI_API_KEY ? [join(env.XDG_RUNTIME_DIR, 'bus')] : [];
  const cloud = usesVertex ? [join(configHome(env), 'gcloud'), env.GOOGLE_APPLICATION_CREDENTIALS ?? []].flat() : [];
  const linked = entriesOf(geminiHome(env)).flatMap((entry) =>
    entry.isSymbolicLink() ? join(geminiHome(env), entry.name) : [],
  );
  const rules = [...rulesFor('read', [geminiHome(env), ...linked, ...keyring, ...cloud]), ...rulesFor('write', login)];
  const policy = withRules({ ...confined.policy, variables: {} }, rules);
  if (setup.tools !== 'all' || !setup.sandbox.enabled) return { ...confined, policy };

  // Commands run the scripts of skills, extensions and hooks, which are in folders.
  const ownFiles = entriesOf(geminiHome(env)).flatMap((entry) =>
    entry.isDirectory() ? [] : join(geminiHome(env), entry.name),
  );
  // The copy of the user's settings, which is written later, has to exist in order to be hidden.
  const settings = join(home, '.gemini', 'settings.json');
  mkdirSync(dirname(settings), { recursive: true, mode: 0o700 });
  rmSync(settings, { force: true });
  writeFileSync(settings, '{}', { mode: 0o600 });
  const shell = await writeShell(setup, [...ownFiles, settings, ...keyring, ...cloud], dotEnv);
  return {
    policy: { ...policy, kind: 'cli' },
    env: { ...confined.env, ...cliVariables(setup), PATH: [dirname(shell), env.PATH].join(delimiter) },
  };
}
