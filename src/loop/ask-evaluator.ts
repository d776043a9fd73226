import { UNCAUGHT } from '../preview/gate.ts';
import { followUpPrompt, pagePrompt } from '../roles/evaluator.ts';
import type { PageEvidence, Verdict } from '../values.ts';
import type { LoopContext } from './context.ts';
import type { LoopState } from './state.ts';
import { runTrials, type TrialEvent } from './trials.ts';

const INTERACTION_ROUNDS = 2;
const TRIAL_ROUNDS = 3;

/** What the Evaluator has asked to see on the way to one verdict. */
export interface Inquiry {
  visits: PageEvidence[];
  /** How the page threw during the steps that it asked for. */
  crashes: string[];
  trials: TrialEvent[];
  trialRounds: number;
  /** What was wrong with a DONE, once that has been pointed out. */
  flaws?: Flaws;
}

export const newInquiry = ({ current: { page } }: LoopState): Inquiry => ({
  visits: page ? [page] : [],
  crashes: [],
  trials: [],
  trialRounds: 0,
});

type Flaws = { leftOut: string; hasFindings: boolean };

/** A DONE that judges some criteria has to judge all, and to leave no finding open. One that judges none is a bare DONE. */
export function flawsOf({ task }: LoopState, { verdict, criteria, findings }: Verdict): Flaws | undefined {
  const judged = criteria.map(({ id }) => id.trim().toUpperCase());
  const leftOut = task.criteria.flatMap(({ id }) =>
    judged.length === 0 || judged.includes(id.toUpperCase()) ? [] : id,
  );
  const isFlawed = verdict === 'DONE' && criteria.every(({ met }) => met) && leftOut.length + findings.length > 0;
  return isFlawed ? { leftOut: leftOut.join(', '), hasFindings: findings.length > 0 } : undefined;
}

/** Asks until a verdict comes that wants nothing more played or run, or the rounds are used up. */
export async function askEvaluator(context: LoopContext, evidence: string, inquiry: Inquiry): Promise<Verdict> {
  const { loop, kind, agents, page, settings, emit } = context;
  const { visits, trials } = inquiry;
  for (;;) {
    const mayPlay = page !== undefined && visits.length > 0 && visits.length <= INTERACTION_ROUNDS;
    const mayRun = !loop.isText && inquiry.trialRounds < TRIAL_ROUNDS;
    const images = visits.flatMap(({ screenshots }) => screenshots.flatMap((name) => page?.screenshot(name) ?? []));
    const parts = [
      evidence,
      visits.length > 0 && pagePrompt(visits, mayPlay),
      followUpPrompt({ trials, mayRun, flaws: inquiry.flaws }),
    ];
    const { steps, run, ...verdict } = await agents.consult(
      kind.evaluator(settings),
      parts.filter(Boolean).join('\n\n'),
      images,
    );

    const plays = mayPlay && steps.length > 0;
    const untried = run.filter(
      ({ command, on }) => mayRun && !trials.some((trial) => trial.command === command && trial.on === on),
    );
    if (plays) {
      const seen = await page.play(loop.iteration, visits.length, steps);
      emit({ type: 'preview', iteration: loop.iteration, ...seen });
      visits.push(seen);
      if (seen.problem?.startsWith(UNCAUGHT)) inquiry.crashes.push([...seen.steps, seen.problem].join('\n'));
    }
    if (untried.length > 0) {
      trials.push(...(await runTrials(context, untried, trials.length)));
      inquiry.trialRounds++;
    }
    if (plays || untried.length > 0) continue;
    if (inquiry.flaws) return verdict;
    inquiry.flaws = flawsOf(loop, verdict);
    if (!inquiry.flaws) return verdict;
  }
}
