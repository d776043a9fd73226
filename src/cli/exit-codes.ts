import type { Outcome } from '../values.ts';

export const EXIT_CODES: Record<Outcome | 'usage' | 'notCommitted', number> = {
  done: 0,
  failed: 1,
  usage: 2,
  limit: 3,
  budget: 3,
  stalled: 3,
  blocked: 4,
  notCommitted: 5,
  interrupted: 130,
};
