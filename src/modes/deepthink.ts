import { next } from '../loop/next.ts';
import { applyDeliberation, candidatePlans, type Deliberation, deliberate, newDeliberation } from './deliberation.ts';
import { isBeforeFirstIteration, type Mode } from './mode.ts';

/** Tries several approaches at once and keeps the best, which the ordinary loop then has to confirm in the user's tree. */
export const deepthink: Mode<Deliberation> = {
  initial: ({ hypotheses }) =>
    newDeliberation([
      ...(hypotheses > 0 ? (['analyse', 'investigate'] as const) : []),
      'propose',
      'prune',
      'run',
      'select',
    ]),
  apply: applyDeliberation,
  next: (run) => (isBeforeFirstIteration(run.main) ? deliberate(run) : undefined) ?? next(run.main, run.settings),
  lanePlans: candidatePlans,
};
