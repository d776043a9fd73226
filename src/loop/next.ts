import { blocking } from '../checks/suite.ts';
import type { Settings } from '../config/settings.ts';
import { catalogues } from '../i18n/index.ts';
import { digestText, memory } from '../roles/memory.ts';
import { blockingQuestion } from '../roles/worker.ts';
import { timelineText } from './reviews.ts';
import { RULES } from './rules.ts';
import { stallCause } from './stalls.ts';
import { hasUnread, type LoopState, needsPreview } from './state.ts';
import { consult, type Ending, type LoopStep } from './steps.ts';

/**
 * Worker turn → checkpoint → checks → Evaluator, until DONE.
 * What to do now, by today's rules and the state alone. A mode can lower `lastIteration` for a while.
 */
export function next(loop: LoopState, settings: Settings, lastIteration = settings.maxIterations): LoopStep {
  const { phase, current, worker, unread } = loop;
  const question = openQuestion(loop);
  if (question !== undefined) return { kind: 'ask', question };
  switch (phase) {
    case 'started':
      if (hasUnread(loop)) return { kind: 'record', event: { type: 'amendment', ...unread } };
      return { kind: worker.brief ? 'work' : 'checkpoint' };
    case 'new':
    case 'worked':
      return { kind: 'checkpoint' };
    case 'checkpointed':
      return { kind: 'check' };
    case 'checked':
      if (needsPreview(loop)) return { kind: 'preview' };
      if (loop.suite.hasUntried && blocking(loop.suite, loop.results).length === 0) return { kind: 'try-new-tests' };
      if (needsVerdict(loop)) return { kind: 'evaluate' };
      return ifStuck(loop, settings) ?? nextIteration(loop, settings, lastIteration);
    case 'judged':
      if (current.verdict?.verdict === 'DONE') return { kind: 'end', outcome: 'done', reason: current.verdict.reason };
      return ifStuck(loop, settings) ?? nextIteration(loop, settings, lastIteration);
    case 'ready':
      return nextIteration(loop, settings, lastIteration);
  }
}

/** What the Worker or the Evaluator has asked, for as long as the loop waits for the answer. */
export function openQuestion({ phase, current: { reply = '', verdict } }: LoopState): string | undefined {
  if (phase === 'checkpointed') return blockingQuestion(reply);
  return phase === 'judged' && verdict?.verdict === 'BLOCKED' ? verdict.reason : undefined;
}

export const atLimit = ({ lang, maxIterations }: Settings): Ending => ({
  kind: 'end',
  outcome: 'limit',
  reason: catalogues[lang].run.iterationLimit(maxIterations),
});

/** Red checks go straight back to the Worker, unless only the Evaluator can tell whether the work is moving. */
const needsVerdict = ({ suite, results, current, unjudged, stalls }: LoopState): boolean =>
  blocking(suite, results).length === 0 ||
  current.checkpoint?.changed.length === 0 ||
  unjudged >= RULES.lookInEvery ||
  stalls.sameOutput >= RULES.repeatLimit;

/** Records a stall, and gives up once changing course has stopped helping. */
function ifStuck(loop: LoopState, { lang, targetScore, patience }: Settings): LoopStep | undefined {
  const { iteration, current, stalls, scores, worker } = loop;
  const cause = stallCause(stalls);
  if (cause && !current.stalled) return { kind: 'record', event: { type: 'stall', iteration, cause } };

  const outOfPatience = targetScore !== undefined && scores.sinceBest >= patience && worker.brief !== undefined;
  const outOfRedirects = current.isDeadEnd && stalls.fruitlessRedirects >= RULES.fruitlessRedirectLimit;
  if (!outOfPatience && !outOfRedirects) return undefined;
  const why = current.needsPlan ?? current.verdict?.reason ?? '';
  // Only a word from the user, which may come with `resume`, is worth another try.
  if (hasUnread(loop)) return { kind: 'record', event: { type: 'answer', question: why, answer: '' } };
  const { run } = catalogues[lang];
  return {
    kind: 'end',
    outcome: 'stalled',
    reason: `${outOfPatience ? run.outOfPatience(patience) : run.stalled} ${why}`,
  };
}

function nextIteration(loop: LoopState, settings: Settings, lastIteration: number): LoopStep {
  const { needsPlan, goBackTo, condensed } = loop.current;
  if (loop.iteration >= Math.min(lastIteration, loop.maxIterations)) return atLimit(settings);
  if (!condensed && timelineText(loop.reviews).length > RULES.historyBudget)
    return consult({ adviser: memory, shown: 'history', describe: digestText });
  if (needsPlan !== undefined) return { kind: 'replan', why: needsPlan };
  return goBackTo === undefined ? { kind: 'start-iteration' } : { kind: 'go-back', checkpoint: goBackTo };
}
