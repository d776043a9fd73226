import { knownBackends } from '../backends/registry.ts';
import type { Preview } from '../checks/preview/preview.ts';
import { protectedAndIgnored } from '../checks/protect.ts';
import type { Settings } from '../config/settings.ts';
import type { DurableEvent, EventOf, Unstamped } from '../events.ts';
import { CheckpointRefs } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { openWorkspace } from '../git/workspace.ts';
import { CODING } from '../loop/coding.ts';
import type { World } from '../loop/world.ts';
import { WRITING } from '../modes/write.ts';
import type { SpentTurn } from '../runs/budget.ts';
import { stayAwake } from '../sandbox/awake.ts';
import { Processes } from '../sandbox/processes.ts';
import type { Head } from '../values.ts';
import { audition, type Cast, sandboxFor } from './audition.ts';
import type { RunOptions, RunResult } from './options.ts';
import { openPreview } from './page-gate.ts';
import { perform } from './perform.ts';
import { openSite } from './site.ts';

export type RunStart = Omit<Unstamped<EventOf<'run.started'>>, 'settings'>;

export interface Undertaking {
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
  open(world: World): Promise<void>;
}

/** Sees one attempt at a run through, from set-up to the last event. The caller holds the lock. */
export async function conduct(undertaking: Undertaking, options: RunOptions): Promise<RunResult> {
  const { start, settings } = undertaking;
  const { dir, root, env } = undertaking.repository;
  const craft = start.writing ? WRITING : CODING;
  const roles = [craft.maker, craft.evaluator(settings)];
  const backends = [...(options.backends ?? []), ...knownBackends(settings, env)];
  const processes = new Processes(env);
  // With the run's environment, even a long git command is found and ended after a kill -9.
  const repository = { ...undertaking.repository, env: processes.env };
  let cast: Cast | undefined;
  let preview: Preview | undefined;
  try {
    const [sandbox, workspace] = await Promise.all([
      sandboxFor(roles, settings, backends, env),
      openWorkspace(repository, new CheckpointRefs(repository, start.run), start.ignored),
    ]);
    const site = await openSite({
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
    preview = await openPreview(settings, site);
    cast = await audition(roles, settings, backends, site);
    stayAwake(processes);
    return await perform({ ...undertaking, repository }, options, { site, workspace, cast, craft, preview });
  } finally {
    await Promise.all([cast?.casting.close(), preview?.close()]);
    await processes.close();
  }
}
