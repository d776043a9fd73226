import { setMaxListeners } from 'node:events';
import type { Preview } from '../checks/preview/preview.ts';
import type { ForgeEvent } from '../events.ts';
import { fileTimes } from '../git/file-times.ts';
import { recordsFolder } from '../git/repository.ts';
import { explain, RunStop } from '../i18n/errors.ts';
import type { Craft } from '../loop/craft.ts';
import { Inbox } from '../loop/inbox.ts';
import { Loop } from '../loop/loop.ts';
import type { World } from '../loop/world.ts';
import { MODES } from '../modes/index.ts';
import { worker } from '../roles/worker.ts';
import { Budget, spentOn } from '../runs/budget.ts';
import { recordExitTime } from '../runs/exit-time.ts';
import { Recorder } from '../runs/recorder.ts';
import { SealedInput } from '../runs/sealed-input.ts';
import { secretsOf } from '../runs/secrets.ts';
import { RunStore } from '../runs/store.ts';
import type { Cast } from './audition.ts';
import { type Conclusion, conclude } from './conclude.ts';
import type { Undertaking } from './conduct.ts';
import { guardHead } from './expected-head.ts';
import { laneWorld } from './lane-world.ts';
import { laneRunner } from './lanes.ts';
import type { RunOptions, RunResult } from './options.ts';
import { pageGate } from './page-gate.ts';
import type { Site } from './site.ts';

interface Preparations {
  site: Site;
  workspace: World['workspace'];
  cast: Cast;
  craft: Craft;
  preview: Preview | undefined;
}

/** Runs the loop in a place that is ready, and records how it ends. */
export async function perform(
  { repository, start, history, head, planning = [], open }: Undertaking,
  options: RunOptions,
  { site, workspace: unguarded, cast, craft, preview }: Preparations,
): Promise<RunResult> {
  const { settings, casting } = cast;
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
  recordExitTime(store.folderOf(start.run), site.processes);
  const before = history.length > 0 ? recorder.tally : spentOn(planning);
  const budget = new Budget(settings, before, stop);
  const headGuard = guardHead(repository, unguarded, head, stop);
  const { inbox = new Inbox(), ask = async () => undefined } = options;
  const [{ workspace }, times] = [headGuard, fileTimes(repository)];
  const inUsersFiles = !start.writing;
  const parts = {
    inUsersFiles,
    settings,
    site,
    workspace,
    times,
    casting,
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
  await casting.close();
  const text = await conclude({ world, repository, start, site, tally: recorder.tally }, conclusion);
  options.signal?.removeEventListener('abort', interrupt);
  detachInbox?.();
  recorder.close();
  // Events have keys concealed. The caller's own text comes back exactly as it was written.
  return { ...(result as RunResult), text };
}

async function announce({ emit, notify, settings, workspace }: World, { ready, casting }: Cast): Promise<void> {
  for (const event of ready) emit(event);
  const { mode } = settings;
  if (mode !== 'forge') notify('agents', (t) => t.modes.plan[mode](settings));
  if (settings.noSandbox) notify('no-sandbox', (t) => t.notice.noSandbox);
  const servers = (await casting.backendOf(worker).projectServers?.(workspace.dir)) ?? [];
  if (servers.length > 0) notify('mcp-left-out', (t) => t.notice.serversLeftOut(servers));
}
