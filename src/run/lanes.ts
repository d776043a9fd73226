import pLimit from 'p-limit';
import { blocking } from '../checks/suite.ts';
import { conclusionOf } from '../errors.ts';
import type { LaneResult, Unstamped } from '../events.ts';
import { catalogues } from '../i18n/index.ts';
import { isWorkersAlone } from '../loop/file-ownership.ts';
import { next } from '../loop/next.ts';
import type { LoopState } from '../loop/state.ts';
import { takeStep } from '../loop/take-step.ts';
import type { LanePlan } from '../modes/mode.ts';
import type { Conclusion } from '../values.ts';
import type { WorkFolder } from './copies.ts';
import { withCopy } from './lane-copy.ts';
import { type LaneParts, openLoopContext } from './loop-context.ts';
import type { Recorder } from './recorder.ts';
import type { RunState } from './state.ts';

/** What lanes need of the run that they belong to. */
export interface LaneHost {
  state: RunState;
  recorder: Recorder;
  main: LaneParts;
}

async function runLoop(
  { recorder, main }: LaneHost,
  name: string,
  loop: LoopState,
  copy: WorkFolder,
): Promise<Conclusion> {
  const assignments = main.assignments.at(copy.environment);
  // A preview's port can serve only one tree, so the page is looked at once the work has landed.
  const settings = { ...main.settings, preview: undefined };
  const context = openLoopContext({
    ...main,
    ...copy,
    loop,
    assignments,
    settings,
    page: undefined,
    isShared: false,
    emit: recorder.emitFor(name),
    waitForAnswer: async () => false,
  });
  try {
    for (let step = next(loop, settings); ; step = next(loop, settings)) {
      if (step.kind === 'end') return step;
      await takeStep(context, step);
    }
  } finally {
    await Promise.all([assignments.close(), context.checks.close()]);
  }
}

function resultOf(
  { name, title }: LanePlan,
  loop: LoopState,
  base: string,
  { outcome, reason }: Conclusion,
): Unstamped<LaneResult> {
  const { iteration, tree, files, suite, results, reviews } = loop;
  return {
    type: 'lane.ended',
    name,
    title,
    outcome,
    reason,
    base,
    tree: tree || base,
    iterations: iteration,
    paths: [...files.worker].filter((path) => isWorkersAlone(files, path)),
    passed: iteration > 0 && outcome !== 'failed' && outcome !== 'blocked' && blocking(suite, results).length === 0,
    checksPassed: results.filter(({ status }) => status === 'passed').length,
    met: reviews.last?.criteria.filter(({ met }) => met).length ?? 0,
    total: reviews.last?.total,
    caveats: loop.worker.caveats,
  };
}

/** After a resume, a lane goes on in a new copy of its last tree. */
async function runLane(host: LaneHost, plan: LanePlan): Promise<void> {
  const { state, recorder, main } = host;
  const { settings, signal } = main;
  const { name, title } = plan;
  signal.throwIfAborted();
  recorder.emitFor(name)({ type: 'lane.started', title });
  const loop = state.lanes.get(name) as LoopState;
  const base = loop.base || state.main.tree;
  const request = { project: main, start: state.start, settings, signal, name, base, tree: loop.tree || base };
  const conclusion = await withCopy(request, (copy) => runLoop(host, name, loop, copy)).catch((error: unknown) => {
    // A spent budget or an interrupt stops every lane. Anything else is this lane's own end.
    signal.throwIfAborted();
    return conclusionOf(error, catalogues[settings.lang]);
  });
  main.emit(resultOf(plan, loop, base, conclusion));
}

export async function runLanes(host: LaneHost, plans: LanePlan[]): Promise<void> {
  const { jobs, lang } = host.main.settings;
  const text = catalogues[lang].modes.startingLanes(plans.length, Math.min(plans.length, jobs));
  host.main.emit({ type: 'notice', code: 'agents', text });
  const limit = pLimit(jobs);
  // Each is waited for even when one stops the run, so that all have saved their checkpoints by its end.
  const results = await Promise.allSettled(plans.map((plan) => limit(() => runLane(host, plan))));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
