import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEnvironment } from '../backends/backend.ts';
import { userStateFolder } from '../config/paths.ts';
import type { Settings } from '../config/settings.ts';
import { makeStateFolder } from '../config/state-folder.ts';
import { UsageError } from '../errors.ts';
import { openConfinement } from '../sandbox/confinement.ts';
import { Processes } from '../sandbox/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { InstructionFile } from '../values.ts';

export interface EnvironmentPlan {
  dir: string;
  root: string;
  readOnly: string[];
  /** For a copy of the project: the root of the original. */
  originalRoot?: string;
  /** Names the folder under the user's state folder. */
  name: string;
  settings: Settings;
  instructions: InstructionFile[];
  personas: Record<string, string>;
  sandbox: Sandbox;
  processes: Processes;
}

export const stateFolderOf = (name: string, env: NodeJS.ProcessEnv): string => join(userStateFolder(env), 'runs', name);

export async function openEnvironment(plan: EnvironmentPlan): Promise<AgentEnvironment> {
  const { name, originalRoot, settings, ...rest } = plan;
  const { allow, allowRead, allowMcp, trustProject } = settings;
  const { processes } = rest;
  const { env } = processes;
  const missing = allow.find((path) => !existsSync(path));
  if (missing) throw new UsageError((t) => t.setup.noAllowedPath(missing));
  const unreadable = allowRead.find((path) => !existsSync(path));
  if (unreadable) throw new UsageError((t) => t.sandbox.noPathToRead(unreadable));

  const state = stateFolderOf(name, env);
  // A killed run's guard may still be deleting its own folder, and then `state` if that is empty, as the resumed run starts.
  const promptFolder = join(state, `prompts-${randomUUID().slice(0, 8)}`);
  await makeStateFolder(promptFolder, env);
  processes.discardAtEnd(promptFolder);
  processes.removeIfEmptyAtEnd([state]);

  const confinement = await openConfinement({ ...plan, state, promptFolder });
  return {
    ...rest,
    promptFolder,
    state,
    opened: { allowMcp, trustProject },
    confinement,
    policies: confinement.policies,
  };
}

type TemporaryPlan = Pick<EnvironmentPlan, 'dir' | 'settings' | 'sandbox'> &
  Partial<Pick<EnvironmentPlan, 'root' | 'readOnly' | 'instructions' | 'personas'>> & { env: NodeJS.ProcessEnv };

/** An environment for work that is no run, such as planning, and that leaves nothing behind. */
export async function withTemporaryEnvironment<T>(
  { env, ...plan }: TemporaryPlan,
  work: (environment: AgentEnvironment) => Promise<T>,
): Promise<T> {
  const processes = new Processes(env);
  try {
    const environment = await openEnvironment({
      root: plan.dir,
      instructions: [],
      personas: {},
      readOnly: [],
      ...plan,
      name: randomUUID(),
      processes,
    });
    processes.discardAtEnd(environment.state);
    return await work(environment);
  } finally {
    await processes.close();
  }
}
