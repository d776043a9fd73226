import { addChecks, addRepro, addResults, addWaivers, blocking, forgetAfter } from '../checks/suite.ts';
import { mayHoldTests } from '../checks/test-files.ts';
import type { Settings } from '../config/settings.ts';
import type { DurableEvent, EventOf } from '../events.ts';
import { catalogues } from '../i18n/index.ts';
import { pageAsCheck } from '../preview/gate.ts';
import { adviceIn } from '../roles/json-reply.ts';
import { digestText, memory } from '../roles/memory.ts';
import { strategist } from '../roles/strategist.ts';
import { caveatsIn, withCaveats } from '../roles/worker.ts';
import { applyOwnership, beginTurn } from './file-ownership.ts';
import { addDeadEnd, addEntry, addIteration, addReview, condense } from './reviews.ts';
import { addScore } from './scores.ts';
import { countFailures, countRedirect, countTree, countVerdict, resetStalls } from './stalls.ts';
import { type Brief, type LoopState, needsPreview } from './state.ts';

/** Adds to what the Worker hears, which also gives it a turn. */
export function tell({ worker }: LoopState, brief: Brief): void {
  worker.brief = { ...worker.brief, ...brief };
  if (brief.strategy !== undefined) [worker.strategy, worker.conversation] = [brief.strategy, undefined];
}

/** Ends the iteration. What went before says nothing of what comes, since the user has spoken or the task has changed. */
export function startAfresh(loop: LoopState): void {
  loop.phase = 'ready';
  loop.current.isDeadEnd = false;
  loop.scores = { sinceBest: 0 };
  resetStalls(loop.stalls);
}

function applyResume(loop: LoopState, { tree = loop.tree, at }: EventOf<'run.resumed'>): void {
  if (loop.phase === 'started') beginTurn(loop.files, at);
  if (loop.phase === 'new' || loop.phase === 'ready' || loop.phase === 'judged' || tree === loop.tree) return;
  // An unfinished iteration's results count only for the tree that they were found on.
  if (loop.phase === 'checked') [loop.phase, loop.current.page] = ['checkpointed', undefined];
  loop.tree = tree;
}

function applyCheckpoint(loop: LoopState, checkpoint: EventOf<'checkpoint'>): void {
  loop.tree = checkpoint.tree;
  loop.base ||= checkpoint.tree;
  loop.current.checkpoint = checkpoint;
  if (checkpoint.unfinished) return;
  loop.phase = 'checkpointed';
  if (checkpoint.iteration === 0) return;
  loop.worker.brief = { restored: checkpoint.restored };
  loop.lanes = { ended: [], landed: [], changed: [] };
  for (const path of checkpoint.changed) loop.reviews.recent.add(path);
  loop.suite.hasUntried ||= loop.suite.added.length > 0 && checkpoint.changed.some(mayHoldTests);
  countTree(loop.stalls, checkpoint.digest);
}

function applyReply(loop: LoopState, reply: string): void {
  const { worker } = loop;
  // A verdict has weighed what was left undone, and this turn has answered that verdict.
  const standing = worker.caveats?.filter(({ kind }) => kind === 'assumed' || !worker.brief?.reviewed);
  [loop.phase, loop.current.reply, worker.caveats] = ['worked', reply, withCaveats(standing, caveatsIn(reply))];
}

function applyChecks(loop: LoopState, { iteration, results, tree, revised = [] }: EventOf<'checks.ended'>): void {
  const { suite } = loop;
  for (const path of revised) suite.revised.set(path, suite.tree ?? loop.base);
  addResults(suite, results, [loop.tree, tree], iteration);
  [loop.phase, loop.tree, loop.results] = [iteration === 0 ? 'ready' : 'checked', tree, results];
  if (iteration > 0) countResults(loop);
}

/** A check that is dropped no longer counts, and a reproduction that was seen to fail counts at once. */
function applyToChecks(loop: LoopState, { verdict, waivers, findings, reproduced = [] }: EventOf<'verdict'>): void {
  const { suite, results } = loop;
  const known = [...suite.checks.keys()];
  addWaivers(suite, waivers, results, verdict === 'IMPROVE' || verdict === 'REDIRECT');
  for (const { command } of reproduced) addRepro(suite, command, findings.find(({ repro }) => repro === command)?.id);
  const dropped = known.filter((command) => !suite.checks.has(command));
  loop.results = [...results.filter(({ command }) => !dropped.includes(command)), ...reproduced];
}

/** Once the checks and any preview are over. */
function countResults(loop: LoopState): void {
  if (needsPreview(loop)) return;
  loop.unjudged++;
  countFailures(loop.stalls, blocking(loop.suite, loop.results));
  addIteration(loop.reviews, loop.iteration, loop.current.checkpoint?.changed ?? [], loop.results);
}

function markDeadEnd(loop: LoopState, why: string): void {
  Object.assign(loop.current, { isDeadEnd: true, needsPlan: why });
  addDeadEnd(loop.reviews, loop.iteration, why);
}

function applyVerdict(loop: LoopState, verdict: EventOf<'verdict'>): void {
  const { current, reviews, suite, results } = loop;
  [loop.phase, loop.unjudged, current.verdict] = ['judged', 0, verdict];
  addIteration(reviews, loop.iteration, current.checkpoint?.changed ?? [], results, verdict);
  addReview(reviews, verdict);
  countVerdict(loop.stalls, verdict);
  if (blocking(suite, results).length === 0) addScore(loop.scores, verdict.total);
  applyToChecks(loop, verdict);
  if (verdict.verdict === 'DONE' || verdict.verdict === 'BLOCKED') return;

  if (verdict.overruled === 'tree-changed') loop.worker.brief = undefined;
  else tell(loop, { reviewed: true });
  if (verdict.verdict === 'REDIRECT') markDeadEnd(loop, verdict.reason);
  // A text gains from a plan in every round.
  else if (loop.isText) current.needsPlan = verdict.reason;
}

function applyAdvice(loop: LoopState, event: EventOf<'advice'>): void {
  const { current, reviews } = loop;
  if (event.topic === 'draft') [loop.phase, loop.worker.failedEdits] = ['worked', event.value];
  if (event.topic === memory.topic) {
    const digest = adviceIn(event, memory);
    condense(reviews, digest && digestText(digest));
    current.condensed = true;
  }
  if (event.topic !== strategist.topic) return;
  const advice = adviceIn(event, strategist);
  const checkpoint = advice?.checkpoint ?? loop.iteration;
  if (Number.isInteger(checkpoint) && checkpoint >= 0 && checkpoint < loop.iteration) current.goBackTo = checkpoint;
  if (advice) addEntry(reviews, `New plan: ${advice.plan}`);
  tell(loop, { strategy: advice?.plan ?? (current.needsPlan || 'Take a different approach.') });
  [loop.phase, current.needsPlan] = ['ready', undefined];
}

/** The Worker has a turn before the merged files are judged only if something collided. */
function applyLanding(loop: LoopState, { name, tree, changed, unmerged }: EventOf<'landed'>): void {
  const { lanes, worker } = loop;
  const collided = (lanes.landed.length > 0 ? (worker.brief?.unmerged ?? '') : '') + unmerged;
  worker.brief = collided === '' ? undefined : { unmerged: collided };
  [lanes.landed, lanes.changed] = [[...lanes.landed, name], lanes.changed.concat(changed)];
  [loop.phase, loop.tree, loop.current.needsPlan] = ['ready', tree, undefined];
  const lane = lanes.ended.find((ended) => ended.name === name);
  worker.caveats = withCaveats(worker.caveats, lane?.caveats ?? []);
  addEntry(loop.reviews, `${lane?.title} was merged in; it had ended as ${lane?.outcome}: ${lane?.reason}`);
}

/** Takes in what has happened, whichever rules led to it. It decides nothing, and has no effect beyond `loop`. */
export function apply(loop: LoopState, event: DurableEvent, { lang }: Settings): void {
  const { current, worker, task } = loop;
  applyOwnership(loop.files, event);
  switch (event.type) {
    case 'run.resumed':
      applyResume(loop, event);
      break;
    case 'message':
      loop.unread = { notes: [...loop.unread.notes, ...event.notes], checks: [...loop.unread.checks, ...event.checks] };
      break;
    case 'amendment':
      loop.task = { ...task, notes: [...task.notes, ...event.notes] };
      loop.unread = { notes: [], checks: [] };
      addChecks(loop.suite, event.checks);
      break;
    case 'iteration.started':
      if (current.isDeadEnd) countRedirect(loop.stalls);
      beginTurn(loop.files, event.at);
      Object.assign(loop, { iteration: event.iteration, phase: 'started', tree: event.tree, current: {} });
      break;
    case 'turn.ended':
    case 'turn.failed':
      if (event.role !== 'worker' || loop.isText) break;
      worker.conversation = event.conversation || undefined;
      if (event.type === 'turn.failed' || event.cutShort) current.wasCutOff = true;
      else applyReply(loop, event.reply);
      break;
    case 'checkpoint':
      applyCheckpoint(loop, event);
      break;
    case 'checks.ended':
      applyChecks(loop, event);
      break;
    case 'tests.tried':
      [loop.suite.added, loop.suite.hasUntried] = [event.tests, false];
      break;
    case 'preview':
      // Steps that the Evaluator asked for are part of its verdict.
      if (event.tree === undefined) break;
      [loop.tree, loop.results, current.page] = [event.tree, [...loop.results, pageAsCheck(event)], event];
      countResults(loop);
      break;
    case 'verdict':
      applyVerdict(loop, event);
      break;
    case 'done.revoked':
      [loop.phase, worker.brief] = ['ready', event.cause === 'steered' ? {} : undefined];
      break;
    case 'stall':
      current.stalled = true;
      markDeadEnd(loop, [catalogues[lang].run.stall[event.cause], current.verdict?.reason].filter(Boolean).join(' '));
      break;
    case 'answer':
      if (event.answer)
        loop.task = {
          ...task,
          notes: [...task.notes, `Asked "${event.question}", the user answered: ${event.answer}`],
        };
      startAfresh(loop);
      break;
    case 'advice':
      applyAdvice(loop, event);
      break;
    case 'restored':
      [loop.tree, current.goBackTo] = [event.tree, undefined];
      forgetAfter(loop.suite, event.checkpoint, event.tree);
      addEntry(loop.reviews, `The files were put back to checkpoint ${event.checkpoint}.`);
      break;
    case 'lane.ended':
      loop.lanes.ended.push(event);
      if (event.outcome === 'blocked') addEntry(loop.reviews, `${event.title} stopped to ask: ${event.reason}`);
      break;
    case 'landed':
      applyLanding(loop, event);
      break;
  }
}
