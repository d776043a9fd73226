import { mkdtemp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { openEnvironment } from '../agents/environment.ts';
import { runCheck } from '../checks/run.ts';
import type { Settings } from '../config/settings.ts';
import { explain, RunStop } from '../errors.ts';
import { createWorktree, uncheckpointedPaths } from '../git/copy.ts';
import { CheckpointRefs } from '../git/refs.ts';
import { removeAll } from '../git/remove.ts';
import type { Repository } from '../git/repository.ts';
import { openWorkspace } from '../git/workspace.ts';
import { Loop } from '../loop/loop.ts';
import type { LanePlan, LaneResult, RunLanes } from '../modes/mode.ts';
import { clip } from '../text/clip.ts';
import type { Conclusion } from './finish.ts';
import { type LaneParts, laneWorld } from './loop-context.ts';
import type { Recorder } from './recorder.ts';

/** What every lane of a run shares with the main one. */
export interface Stage extends Omit<LaneParts, 'lane'> {
  run: string;
  ignored: string[] | undefined;
  repository: Repository;
  recorder: Recorder;
}

/** A preview's port can serve only one tree, so the page is looked at once the work has landed. */
function settingsFor({ checks }: LanePlan, main: Settings): Settings {
  const settings = { ...main, preview: undefined };
  return checks && !settings.noCheck ? { ...settings, check: checks, noCheck: checks.length === 0 } : settings;
}

/** Makes a lane's worktree and its loop. After a resume, the worktree is made again from the lane's last checkpoint. */
async function openLane(
  stage: Stage,
  main: Loop,
  plan: LanePlan,
  root: string,
  carried: Promise<string[]>,
): Promise<{ loop: Loop; close(): Promise<void> }> {
  const { run, repository, recorder, environment: mainSite, signal } = stage;
  const { name, task, strategy, worker } = plan;
  const settings = settingsFor(plan, stage.settings);
  const base = main.trail.tree;
  const refs = new CheckpointRefs(repository, `${run}/${name}`);
  const worktree = await createWorktree(
    repository,
    refs.objects.folder,
    root,
    { base, now: recorder.tally.laneTrees.get(name) ?? base },
    await carried,
  );
  const workspace = await openWorkspace(worktree, refs, stage.ignored);
  const { sandbox, processes, instructions, personas } = mainSite;
  const { dir, gitPaths: readOnly } = workspace;
  const environment = await openEnvironment({
    dir,
    root,
    readOnly,
    name: join(run, name),
    settings,
    instructions,
    personas,
    sandbox,
    processes,
  });
  if (settings.setup !== undefined) {
    const { status, output } = await runCheck(settings.setup, {
      ...environment,
      policy: environment.policies.write,
      timeoutMs: settings.checkTimeout,
      signal,
    });
    if (status !== 'passed')
      throw new RunStop('failed', (t) => t.modes.setupFailed(settings.setup ?? '', clip(output, 600)));
  }

  const assignments = stage.assignments.at(environment);
  const world = laneWorld({
    ...stage,
    lane: recorder.lane(name),
    settings,
    environment,
    workspace,
    assignments,
    ask: async () => undefined,
  });
  if (!plan.checks)
    world.suite.add(main.world.suite.checks.flatMap(({ command, origin }) => (origin === 'given' ? command : [])));
  const loop = new Loop(world, { ...task, notes: [...task.notes] }, main.craft);
  loop.tell({ strategy });
  if (worker) await world.agents.recast(main.craft.maker, worker);
  return { loop, close: () => assignments.close() };
}

function resultOf(
  plan: LanePlan,
  base: string,
  { outcome, reason }: Conclusion,
  loop: Loop | undefined,
): Omit<LaneResult, 'type' | 'at'> {
  const { results = [], tree, ownPaths = [] } = loop?.trail ?? {};
  const verdict = loop?.ledger.last;
  return {
    ...{
      name: plan.name,
      title: plan.title,
      outcome,
      reason,
      base,
      tree: tree || base,
      paths: [...ownPaths],
      iterations: loop?.iteration ?? 0,
    },
    passed:
      loop !== undefined &&
      loop.iteration > 0 &&
      outcome !== 'failed' &&
      outcome !== 'blocked' &&
      loop.world.suite.blocking(results).length === 0,
    checksPassed: results.filter(({ status }) => status === 'passed').length,
    met: verdict?.criteria.filter(({ met }) => met).length ?? 0,
    total: verdict?.total,
  };
}

async function workInLane(
  stage: Stage,
  main: Loop,
  plan: LanePlan,
  carried: Promise<string[]>,
): Promise<ReturnType<typeof resultOf>> {
  const { environment, signal, recorder } = stage;
  signal.throwIfAborted();
  recorder.lane(plan.name).emit({ type: 'lane.started', title: plan.title });
  const root = await realpath(await mkdtemp(join(environment.state, `${plan.name}-`)));
  environment.processes.discardAtEnd(root);
  let lane: Awaited<ReturnType<typeof openLane>> | undefined;
  try {
    lane = await openLane(stage, main, plan, root, carried);
    await lane.loop.trail.begin();
    return resultOf(plan, main.trail.tree, await lane.loop.run(plan.iterations), lane.loop);
  } catch (error) {
    // A spent budget or an interrupt stops every lane. Anything else is this lane's own end.
    signal.throwIfAborted();
    return resultOf(
      plan,
      main.trail.tree,
      { outcome: error instanceof RunStop ? error.outcome : 'failed', reason: explain(error, main.world.t) },
      lane?.loop,
    );
  } finally {
    await lane?.close();
    await removeAll(root).catch(() => {});
  }
}

export const laneRunner =
  (stage: Stage): RunLanes =>
  async (main, plans) => {
    const { settings, repository } = stage;
    const limit = pLimit(settings.jobs);
    let carried: Promise<string[]> | undefined;
    const work = (plan: LanePlan): ReturnType<typeof workInLane> => {
      if (!carried)
        main.world.notify('agents', (t) => t.modes.startingLanes(plans.length, Math.min(plans.length, settings.jobs)));
      carried ??= uncheckpointedPaths(repository, settings.setup === undefined);
      return workInLane(stage, main, plan, carried);
    };
    // Each is waited for even when one stops the run, so that all have saved their checkpoints by its end.
    const settled = await Promise.allSettled(
      plans.map((plan) => limit(() => main.world.step('lane.ended', plan.name, () => work(plan)))),
    );
    return settled.map((result) => {
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    });
  };
