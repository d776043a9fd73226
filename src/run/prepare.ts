import { openEnvironment } from '../agents/environment.ts';
import { sandboxFor, type VerifiedBackends, verifyBackends } from '../agents/verify.ts';
import { knownBackends } from '../backends/registry.ts';
import { protectedAndIgnored } from '../checks/protect.ts';
import type { Settings } from '../config/settings.ts';
import type { DurableEvent, EventOf, Unstamped } from '../events.ts';
import { CheckpointRefs } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { openWorkspace } from '../git/workspace.ts';
import type { LoopContext } from '../loop/context.ts';
import { CODING } from '../loop/work.ts';
import { WRITING } from '../modes/write.ts';
import type { Preview } from '../preview/preview.ts';
import { stayAwake } from '../sandbox/awake.ts';
import { Processes } from '../sandbox/processes.ts';
import type { Head } from '../values.ts';
import type { SpentTurn } from './budget.ts';
import { perform } from './execute.ts';
import type { RunOptions, RunResult } from './options.ts';
import { openPreview } from './page.ts';

export type RunStart = Omit<Unstamped<EventOf<'run.started'>>, 'settings'>;

export interface RunRequest {
  repository: Repository;
  start: RunStart;
  settings: Settings;
  /** Where HEAD has to stay. */
  head: Head;
  /** The Planner's turns, which count toward a new run's totals and budgets. */
  planning?: SpentTurn[];
  /** Empty for a new run. */
  history: DurableEvent[];
  /** Records how this attempt begins, once all that it needs is known to work. */
  open(world: LoopContext): Promise<void>;
}

/** Sees one attempt at a run through, from set-up to the last event. The caller holds the lock. */
export async function conduct(undertaking: RunRequest, options: RunOptions): Promise<RunResult> {
  const { start, settings } = undertaking;
  const { dir, root, env } = undertaking.repository;
  const craft = start.writing ? WRITING : CODING;
  const roles = [craft.maker, craft.evaluator(settings)];
  const backends = [...(options.backends ?? []), ...knownBackends(settings, env)];
  const processes = new Processes(env);
  // With the run's environment, even a long git command is found and ended after a kill -9.
  const repository = { ...undertaking.repository, env: processes.env };
  let cast: VerifiedBackends | undefined;
  let preview: Preview | undefined;
  try {
    const [sandbox, workspace] = await Promise.all([
      sandboxFor(roles, settings, backends, env),
      openWorkspace(repository, new CheckpointRefs(repository, start.run), start.ignored),
    ]);
    const environment = await openEnvironment({
      dir,
      root,
      readOnly: [...workspace.gitPaths, ...(await protectedAndIgnored(repository, settings.protect))],
      name: start.run,
      settings,
      instructions: start.instructions,
      personas: start.personas,
      sandbox,
      processes,
    });
    preview = await openPreview(settings, environment);
    cast = await verifyBackends(roles, settings, backends, environment);
    stayAwake(processes);
    return await perform({ ...undertaking, repository }, options, { environment, workspace, cast, craft, preview });
  } finally {
    await Promise.all([cast?.assignments.close(), preview?.close()]);
    await processes.close();
  }
}
