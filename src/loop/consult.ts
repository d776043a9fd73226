import pLimit from 'p-limit';
import { hasFailed } from '../checks/suite.ts';
import { explain, RunStop, UsageError } from '../errors.ts';
import type { LaneResult } from '../events.ts';
import { presentDiff } from '../roles/diff-evidence.ts';
import { situationPrompt } from '../roles/situation.ts';
import { strategist } from '../roles/strategist.ts';
import type { LoopContext } from './context.ts';
import { lastReviewText, timelineText } from './reviews.ts';
import type { Consultation } from './steps.ts';

const REVIEW_BUDGET = 6000;

/** A number and a diff, and nothing that tells who wrote it. */
async function candidateSection(
  { loop, workspace, overflow }: LoopContext,
  { base, tree, paths, met }: LaneResult,
  number: number,
): Promise<[string, string]> {
  const diff = (await workspace.diff(base, tree)).filter(({ path }) => paths.includes(path));
  const focus = { suspects: [], recent: new Set<string>(), generated: new Set<string>() };
  const patch = presentDiff(diff, focus, overflow.under(`candidate-${number}`));
  return [`candidate_${number}`, `An Evaluator found ${met} of ${loop.task.criteria.length} criteria met.\n${patch}`];
}

async function promptFor(context: LoopContext, { shown, sections, candidates = [] }: Consultation): Promise<string> {
  const { task, reviews, results } = context.loop;
  const diffs = await Promise.all(candidates.map((lane, index) => candidateSection(context, lane, index + 1)));
  if (shown === 'task') return situationPrompt({ task }, { ...sections, ...Object.fromEntries(diffs) });
  const history = timelineText(reviews);
  if (shown === 'history') return situationPrompt({ task, history }, sections);
  const review = context.overflow.fit('review.txt', lastReviewText(reviews), REVIEW_BUDGET);
  const work = shown === 'work' ? (await context.kind.evidence(context)).work : undefined;
  return situationPrompt(
    { task, history, failures: results.filter(hasFailed), review },
    { work_so_far: work, ...sections },
  );
}

/** If the role fails, the user is told and the run goes on without its advice. */
async function consultOne(context: LoopContext, consultation: Consultation): Promise<void> {
  const { agents, emit, notify, signal } = context;
  const { adviser, about, describe } = consultation;
  const advice = { type: 'advice', role: adviser.name, topic: adviser.topic, about } as const;
  try {
    const value = await agents.consult(adviser, await promptFor(context, consultation));
    emit({ ...advice, value, text: describe(value) });
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof RunStop || error instanceof UsageError)) throw error;
    notify('adviser-failed', (t) => t.notice.adviserFailed(adviser.name, explain(error, t)));
    emit({ ...advice, text: '' });
  }
}

export async function consultAll(context: LoopContext, consultations: Consultation[]): Promise<void> {
  const limit = pLimit(context.settings.jobs);
  await Promise.all(consultations.map((consultation) => limit(consultOne, context, consultation)));
}

/** Has the Strategist write the next plan. */
export const replan = (context: LoopContext, why: string): Promise<void> =>
  consultOne(context, {
    adviser: strategist,
    shown: 'work',
    sections: { why_you_are_asked: why },
    describe: ({ plan }: { plan: string }) => plan,
  });
