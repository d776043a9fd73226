import { setMaxListeners } from 'node:events';
import { conclusionOf, RunStop } from '../errors.ts';
import type { ForgeEvent } from '../events.ts';
import { recordsFolder } from '../git/repository.ts';
import { catalogues } from '../i18n/index.ts';
import { saveAgentFiles } from '../journal/agent-files.ts';
import { recordExitTime } from '../journal/exit-time.ts';
import { secretsOf } from '../journal/secrets.ts';
import { RunStore } from '../journal/store.ts';
import type { LoopContext } from '../loop/context.ts';
import { confirmDone } from '../loop/evaluate.ts';
import { openQuestion } from '../loop/next.ts';
import { takeStep } from '../loop/take-step.ts';
import { worker } from '../roles/worker.ts';
import type { Conclusion, Head, Usage } from '../values.ts';
import { Budget } from './budget.ts';
import { RunControl } from './control.ts';
import { Copies } from './copies.ts';
import { finishRun } from './finish.ts';
import { guardHead } from './head-guard.ts';
import { type LaneHost, runLanes } from './lanes.ts';
import { type LaneParts, openLoopContext } from './loop-context.ts';
import type { RunOptions, RunResult } from './options.ts';
import { pageGate } from './page.ts';
import type { PreparedRun } from './prepare.ts';
import { openRecorder } from './recorder.ts';
import { next, type RunState } from './state.ts';

export interface RunRequest {
  /** As a new run begins, or as a stored one was left. */
  state: RunState;
  /** Where HEAD has to stay. */
  head: Head;
  /** What already counts toward the budgets. */
  spent: { usage: Usage; ms: number };
  /** Records how this attempt begins. */
  begin(context: LoopContext): Promise<void>;
}

async function runSteps(host: LaneHost, context: LoopContext): Promise<Conclusion> {
  for (;;) {
    const step = next(host.state);
    if (step.kind === 'run-lanes') await runLanes(host, step.plans);
    else if (step.kind !== 'end') await takeStep(context, step);
    else if (step.outcome !== 'done' || (await confirmDone(context))) return step;
  }
}

function announce({ emit, notify, settings }: LoopContext, { ready, assignments, environment }: PreparedRun): void {
  ready.forEach(emit);
  const { mode } = settings;
  if (mode !== 'forge') notify('agents', (t) => t.modes.plan[mode](settings));
  if (settings.noSandbox) notify('no-sandbox', (t) => t.notice.noSandbox);
  const payer = ready.find(({ role }) => role === worker.name)?.payer;
  if (!payer) return;
  for (const message of assignments.backendOf(worker).leftOut?.(environment, payer) ?? [])
    notify('mcp-left-out', message);
}

/** Takes step after step until the run ends or has to stop, and records how it ended. */
export async function executeRun(prepared: PreparedRun, request: RunRequest, options: RunOptions): Promise<RunResult> {
  const { repository, environment, settings, assignments, preview } = prepared;
  const { state } = request;
  const { run, interactions, writing } = state.start;
  const { inbox: control = new RunControl(), ask = async () => undefined } = options;
  const stopper = new AbortController();
  const { signal } = stopper;
  // Every turn and check of every lane listens to it.
  setMaxListeners(0, signal);
  const stop = (reason: unknown): void => stopper.abort(reason);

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
  const recorder = openRecorder({ state, store, env: repository.env, secrets, onEvent, onFault: stop });
  recordExitTime(store.folderOf(run), environment.processes);
  const budget = new Budget(settings, request.spent, stop);
  const headGuard = guardHead(repository, prepared.workspace, request.head, stop);
  const main: LaneParts = {
    ...prepared,
    workspace: headGuard.workspace,
    loop: state.main,
    secrets,
    copies: new Copies(prepared, state, signal),
    signal,
    steering: control,
    emit: recorder.emitFor(),
    waitForAnswer: (question) => control.waitForAnswer(question, ask, signal),
    page: preview && pageGate(preview, interactions, store.screenshotsOf(run), signal),
    isShared: !writing,
  };
  const context = openLoopContext(main);

  const stopOnRequest = (): void => control.stop();
  let detach: (() => void) | undefined;
  let conclusion: Conclusion;
  try {
    saveAgentFiles(store.folderOf(run), environment.agentFiles);
    await request.begin(context);
    detach = control.attach({
      emit: main.emit,
      openQuestion: () => openQuestion(state.main),
      stop: () => stop(new RunStop('interrupted', (t) => t.run.interrupted)),
    });
    options.signal?.addEventListener('abort', stopOnRequest);
    if (options.signal?.aborted) stopOnRequest();
    announce(context, prepared);
    conclusion = await runSteps({ state, recorder, main }, context);
  } catch (error) {
    conclusion = conclusionOf(error, catalogues[settings.lang]);
  }
  budget.close();
  headGuard.close();
  // Nothing may be editing while the final tree is read.
  await assignments.close();
  environment.confinement.endTurn();
  const text = await finishRun({ ...prepared, state, context }, conclusion);
  options.signal?.removeEventListener('abort', stopOnRequest);
  detach?.();
  recorder.close();
  // Events have keys concealed. The caller's own text comes back exactly as it was written.
  return { ...(result as RunResult), text };
}
