import { setMaxListeners } from 'node:events';
import type { AgentEnvironment } from '../agents/environment.ts';
import type { VerifiedBackends } from '../agents/verify.ts';
import { explain, RunStop } from '../errors.ts';
import type { ForgeEvent } from '../events.ts';
import { fileTimes } from '../git/file-times.ts';
import { recordsFolder } from '../git/repository.ts';
import { recordExitTime } from '../journal/exit-time.ts';
import { SealedInput } from '../journal/sealed-input.ts';
import { secretsOf } from '../journal/secrets.ts';
import { RunStore } from '../journal/store.ts';
import type { LoopContext } from '../loop/context.ts';
import { Loop } from '../loop/loop.ts';
import type { TaskKind } from '../loop/task-kind.ts';
import { MODES } from '../modes/index.ts';
import type { Preview } from '../preview/preview.ts';
import { worker } from '../roles/worker.ts';
import { Budget, spentOn } from './budget.ts';
import { Inbox } from './control.ts';
import { type Conclusion, conclude } from './finish.ts';
import { guardHead } from './head-guard.ts';
import { laneRunner } from './lanes.ts';
import { laneWorld } from './loop-context.ts';
import type { RunOptions, RunResult } from './options.ts';
import { pageGate } from './page.ts';
import type { RunRequest } from './prepare.ts';
import { Recorder } from './recorder.ts';

interface Preparations {
  environment: AgentEnvironment;
  workspace: LoopContext['workspace'];
  cast: VerifiedBackends;
  craft: TaskKind;
  preview: Preview | undefined;
}

/** Runs the loop in a place that is ready, and records how it ends. */
export async function perform(
  { repository, start, history, head, planning = [], open }: RunRequest,
  options: RunOptions,
  { environment, workspace: unguarded, cast, craft, preview }: Preparations,
): Promise<RunResult> {
  const { settings, assignments } = cast;
  const stopper = new AbortController();
  // Every turn and check of every lane listens to it.
  setMaxListeners(0, stopper.signal);
  const stop = (reason: unknown): void => stopper.abort(reason);
  const interrupt = (): void => stop(new RunStop('interrupted', (t) => t.run.interrupted));
  let result: RunResult | undefined;
  const onEvent = (event: ForgeEvent): void => {
    if (event.type === 'run.ended') result = event;
    budget.observe(event);
    try {
      options.onEvent?.(event);
    } catch (error) {
      stop(error);
    }
  };

  const secrets = secretsOf(repository.env, settings);
  const store = new RunStore(recordsFolder(repository));
  const sealed = new SealedInput(store.folderOf(start.run), repository.env);
  const recorder = new Recorder({ store, run: start.run, history, secrets, sealed, onEvent, onFault: stop });
  recordExitTime(store.folderOf(start.run), environment.processes);
  const before = history.length > 0 ? recorder.tally : spentOn(planning);
  const budget = new Budget(settings, before, stop);
  const headGuard = guardHead(repository, unguarded, head, stop);
  const { inbox = new Inbox(), ask = async () => undefined } = options;
  const [{ workspace }, times] = [headGuard, fileTimes(repository)];
  const inUsersFiles = !start.writing;
  const parts = {
    inUsersFiles,
    settings,
    environment,
    workspace,
    times,
    assignments,
    secrets,
    inbox,
    ask,
    signal: stopper.signal,
  };
  const page = preview && pageGate(preview, start.interactions, store.screenshotsOf(start.run), stopper.signal);
  const world = { ...laneWorld({ ...parts, lane: recorder.lane() }), page };
  options.signal?.addEventListener('abort', interrupt);
  if (options.signal?.aborted) interrupt();

  let conclusion: Conclusion;
  let detachInbox: (() => void) | undefined;
  try {
    await open(world);
    planning.forEach(world.emit);
    detachInbox = inbox.attach(recorder.tally.unread, (message) => world.emit({ type: 'message', ...message }));
    await announce(world, cast);
    world.suite.add(start.checks);
    const loop = new Loop(world, { criteria: start.criteria, context: start.context, notes: [] }, craft);
    if (start.writing?.fromDraft) loop.news = undefined;
    await loop.trail.begin();
    const ending = await MODES[settings.mode](
      loop,
      laneRunner({ ...parts, run: start.run, ignored: start.ignored, repository, recorder }),
    );
    conclusion = await loop.confirm(ending);
  } catch (error) {
    conclusion = { outcome: error instanceof RunStop ? error.outcome : 'failed', reason: explain(error, world.t) };
  }
  budget.close();
  headGuard.close();
  // Nothing may be editing while the final tree is read.
  await assignments.close();
  const text = await conclude({ world, repository, start, environment, tally: recorder.tally }, conclusion);
  options.signal?.removeEventListener('abort', interrupt);
  detachInbox?.();
  recorder.close();
  // Events have keys concealed. The caller's own text comes back exactly as it was written.
  return { ...(result as RunResult), text };
}

async function announce(
  { emit, notify, settings, workspace }: LoopContext,
  { ready, assignments }: VerifiedBackends,
): Promise<void> {
  for (const event of ready) emit(event);
  const { mode } = settings;
  if (mode !== 'forge') notify('agents', (t) => t.modes.plan[mode](settings));
  if (settings.noSandbox) notify('no-sandbox', (t) => t.notice.noSandbox);
  const servers = (await assignments.backendOf(worker).projectServers?.(workspace.dir)) ?? [];
  if (servers.length > 0) notify('mcp-left-out', (t) => t.notice.serversLeftOut(servers));
}
