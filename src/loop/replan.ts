import { hasFailed } from '../checks/suite.ts';
import { digestText, memory } from '../roles/memory.ts';
import { situationPrompt } from '../roles/situation.ts';
import { strategist } from '../roles/strategist.ts';
import { advise } from './consult.ts';
import type { Loop } from './loop.ts';

const REVIEW_BUDGET = 6000;

/** The run as it stands, for an advisory role, with whatever else that role needs. */
export function briefing({ task, ledger, trail, world }: Loop, extras?: Record<string, string | undefined>): string {
  const review = world.handouts.fit('review.txt', ledger.review(), REVIEW_BUDGET);
  return situationPrompt(
    { task, history: ledger.timeline.text, failures: trail.results.filter(hasFailed), review },
    extras,
  );
}

/** Has the Strategist write the next plan, and goes back to the checkpoint that it names. */
export async function askStrategist(loop: Loop, why: string, key: string | number = loop.iteration): Promise<void> {
  const { world, iteration, ledger } = loop;
  const advice = await advise(world, strategist, {
    key,
    prompt: async () => briefing(loop, { work_so_far: await loop.showWork(), why_you_are_asked: why }),
    describe: ({ plan }) => plan,
  });
  const checkpoint = advice?.checkpoint ?? iteration;
  const goesBack = Number.isInteger(checkpoint) && checkpoint >= 0 && checkpoint < iteration;
  if (goesBack) await loop.goBackTo(checkpoint);
  if (advice) ledger.timeline.add(`New plan: ${advice.plan}`);
  loop.tell({ strategy: advice?.plan ?? (why || 'Take a different approach.') });
}

/** Has the Memory condense a history that has outgrown its budget. */
export async function condenseHistory({ world, iteration, task, ledger: { timeline } }: Loop): Promise<void> {
  const digest = await advise(world, memory, {
    key: iteration,
    prompt: () => situationPrompt({ task, history: timeline.text }),
    describe: digestText,
  });
  timeline.condense(digest && digestText(digest));
}
