import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Place } from '../backends/backend.ts';
import { userStateFolder } from '../config/paths.ts';
import type { Settings } from '../config/settings.ts';
import { makeStateFolder } from '../config/state-folder.ts';
import { UsageError } from '../errors.ts';
import { type Access, policyFor } from '../sandbox/confinement.ts';
import type { Policy } from '../sandbox/policy.ts';
import { Processes } from '../sandbox/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { InstructionFile } from '../values.ts';

/** A folder made ready for agents and checks to work in. */
export interface AgentEnvironment extends Place {
  policies: Record<Access, Policy>;
  personas: Record<string, string>;
}

export interface EnvironmentPlan {
  dir: string;
  root: string;
  readOnly: string[];
  /** Names the folder under the user's state folder. */
  name: string;
  settings: Settings;
  instructions: InstructionFile[];
  personas: Record<string, string>;
  sandbox: Sandbox;
  processes: Processes;
}

export const stateFolderOf = (name: string, env: NodeJS.ProcessEnv): string => join(userStateFolder(env), 'runs', name);

export async function openEnvironment({
  name,
  readOnly,
  settings: { allow, offline },
  ...place
}: EnvironmentPlan): Promise<AgentEnvironment> {
  const { dir, root, processes } = place;
  const { env } = processes;
  const missing = allow.find((path) => !existsSync(path));
  if (missing) throw new UsageError((t) => t.setup.noAllowedPath(missing));

  const state = stateFolderOf(name, env);
  await makeStateFolder(state, env);
  // A killed run's guard may still be deleting its own handouts as the resumed run starts.
  const handouts = await mkdtemp(join(state, 'handouts-'));
  processes.discardAtEnd(handouts);
  processes.removeIfEmptyAtEnd([state]);

  const confined = { dir, root, readOnly, allow, offline, env };
  return {
    ...place,
    handouts,
    state,
    policies: { write: policyFor('write', confined), read: policyFor('read', confined) },
  };
}

type TemporaryPlan = Pick<EnvironmentPlan, 'dir' | 'settings' | 'sandbox'> &
  Partial<Pick<EnvironmentPlan, 'root' | 'readOnly' | 'instructions' | 'personas'>> & { env: NodeJS.ProcessEnv };

/** A environment for work that is no run, such as planning, and that leaves nothing behind. */
export async function withTemporaryEnvironment<T>(
  { env, ...visit }: TemporaryPlan,
  work: (environment: AgentEnvironment) => Promise<T>,
): Promise<T> {
  const processes = new Processes(env);
  try {
    const environment = await openEnvironment({
      root: visit.dir,
      instructions: [],
      personas: {},
      readOnly: [],
      ...visit,
      name: randomUUID(),
      processes,
    });
    processes.discardAtEnd(environment.state);
    return await work(environment);
  } finally {
    await processes.close();
  }
}
