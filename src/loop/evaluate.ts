import { covers, validWaivers } from '../checks/subjects.ts';
import { hasFailed, isDroppable, oldFailuresIn } from '../checks/suite.ts';
import type { EventOf } from '../events.ts';
import { catalogues } from '../i18n/index.ts';
import type { CheckResult, Verdict, Waiver } from '../values.ts';
import { askEvaluator, flawsOf, type Inquiry, newInquiry } from './ask-evaluator.ts';
import type { LoopContext } from './context.ts';
import { evidencePrompt, type Subjects, subjectsOf } from './evidence.ts';
import { findHiddenFailures } from './old-tests.ts';
import { smallGain, totalScore } from './scores.ts';
import { hasUnread } from './state.ts';
import { reproduce } from './trials.ts';

type Overruling = EventOf<'verdict'>['overruled'];

interface Evaluation {
  verdict: Verdict & { total: number | undefined };
  /** What needed its approval, and did not get it. */
  unapproved: Pick<Subjects, 'files' | 'tests'>;
  /** Why its DONE does not count. */
  overruled: Overruling;
}

/** Dropping a check takes a reason. A reproduction can be named by its finding. */
function waiversIn({ loop, workspace }: LoopContext, given: Waiver[], { droppable, ...others }: Subjects): Waiver[] {
  const commandOf = (subject: string): string | undefined =>
    droppable.find((command) => loop.suite.checks.get(command)?.finding === subject.trim());
  const reasoned = given.flatMap(({ subject, why }) =>
    why.trim() ? { subject: commandOf(subject) ?? subject, why } : [],
  );
  return [
    ...validWaivers(given, Object.values(others).flat(), workspace.dir),
    ...validWaivers(reasoned, droppable, workspace.dir),
  ];
}

async function objection(
  { loop, settings, workspace }: LoopContext,
  { verdict, unapproved }: Omit<Evaluation, 'overruled'>,
  { crashes }: Inquiry,
): Promise<Overruling> {
  const isWaived = (name: string): boolean => verdict.waivers.some(({ subject }) => covers(subject, name));
  const isLifted = (result: CheckResult): boolean =>
    oldFailuresIn(loop.suite, result)?.every(isWaived) ?? (isDroppable(loop.suite, result) && isWaived(result.command));
  if (verdict.criteria.some(({ met }) => !met)) return 'unmet';
  if (!loop.results.filter(hasFailed).every(isLifted) || crashes.length > 0) return 'checks';
  if (unapproved.files.length + unapproved.tests.length > 0) return 'tests-changed';
  if (flawsOf(loop, verdict)) return 'incomplete';
  if ((verdict.total ?? 0) < (settings.targetScore ?? 0)) return 'score';
  if ((await workspace.snapshot()) !== loop.tree) return 'tree-changed';
  return hasUnread(loop) ? 'steered' : undefined;
}

async function hear(
  context: LoopContext,
  inquiry: Inquiry,
  work: string,
  files: string[],
  hidden: string[] = [],
): Promise<Evaluation> {
  const subjects = subjectsOf(context.loop, files);
  const answer = await askEvaluator(context, evidencePrompt(context, work, subjects, hidden), inquiry);
  const waivers = waiversIn(context, answer.waivers, subjects);
  const isUnapproved = (name: string): boolean => !waivers.some(({ subject }) => subject === name);
  const evaluation = {
    verdict: { ...answer, waivers, total: totalScore(answer.scores, context.settings.scores) },
    unapproved: { files: subjects.files.filter(isUnapproved), tests: subjects.tests.filter(isUnapproved) },
  };
  return {
    ...evaluation,
    overruled: answer.verdict === 'DONE' ? await objection(context, evaluation, inquiry) : undefined,
  };
}

/** The old tests are run without the Worker's additions only once nothing else stands in the way of DONE. */
async function decide(context: LoopContext, inquiry: Inquiry): Promise<Evaluation> {
  const { work, suspects } = await context.kind.evidence(context);
  const first = await hear(context, inquiry, work, suspects);
  const hidden = first.verdict.verdict === 'DONE' && !first.overruled && (await findHiddenFailures(context, suspects));
  return hidden ? hear(context, inquiry, work, [...suspects, ...hidden.paths], hidden.failures) : first;
}

/** Shows the Evaluator the evidence, and holds its answer to the rules that code can enforce. */
export async function evaluate(context: LoopContext): Promise<void> {
  const { loop, settings, emit, notify } = context;
  const inquiry = newInquiry(loop);
  const { verdict, unapproved, overruled } = await decide(context, inquiry);
  const gain = smallGain(loop.scores, verdict.total);
  if (gain && (verdict.total ?? 0) < (settings.targetScore ?? 0))
    notify('diminishing-returns', (t) => t.notice.diminishingReturns(gain));
  const reproduced = await reproduce(
    context,
    verdict.findings,
    verdict.waivers.map(({ subject }) => subject),
  );
  const event = {
    type: 'verdict',
    iteration: loop.iteration,
    ...verdict,
    ...(reproduced.length > 0 && { reproduced }),
  } as const;
  if (!overruled) return emit(event);

  const { run, proof } = catalogues[settings.lang];
  const problems = [
    ...unapproved.files.map(run.unapprovedChange),
    ...unapproved.tests.map(proof.unapprovedLoss),
    ...inquiry.crashes,
  ];
  emit({
    ...event,
    verdict: 'IMPROVE',
    overruled,
    reason: [run.overruled[overruled], overruled === 'score' && verdict.reason].filter(Boolean).join(' '),
    findings: [...verdict.findings, ...problems.map((problem) => ({ id: '', criterion: '', problem }))],
  });
}

/** Lets a DONE stand only if the files are still those that were judged, and the user has added nothing since. */
export async function confirmDone({ loop, workspace, emit }: LoopContext): Promise<boolean> {
  const moved = (await workspace.snapshot()) !== loop.tree;
  const cause = hasUnread(loop) ? 'steered' : moved && 'tree-changed';
  if (cause) emit({ type: 'done.revoked', iteration: loop.iteration, cause });
  return !cause;
}
