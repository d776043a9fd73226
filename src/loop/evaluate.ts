import { hasFailed, oldFailureOf } from '../checks/suite.ts';
import type { EventOf } from '../events.ts';
import { catalogues } from '../i18n/index.ts';
import { UNCAUGHT } from '../preview/gate.ts';
import { evaluatorPrompt, pagePrompt } from '../roles/evaluator.ts';
import type { Verdict, Waiver } from '../values.ts';
import type { LoopContext } from './context.ts';
import { earlierVerdictsText } from './reviews.ts';
import { smallGain, totalScore } from './scores.ts';
import { hasUnread } from './state.ts';

const TEXT_BUDGET = 12_000;
const INTERACTION_ROUNDS = 2;

interface Evaluation {
  verdict: Verdict & { total: number | undefined };
  /** The changed tests that it did not approve. */
  unapproved: string[];
  /** How the page threw during the steps that it asked for. */
  crashes: string[];
}

/** The waivers that name something that could be waived, spelled as we spell it. */
function validWaivers(waivers: Waiver[], subjects: string[], dir: string): Waiver[] {
  const bare = (subject: string): string =>
    subject.trim().replace(/^`|`$/g, '').replace(`${dir}/`, '').replace(/^\.\//, '');
  const reasons = new Map(waivers.map(({ subject, why }) => [bare(subject), why]));
  return subjects.flatMap((subject) =>
    reasons.has(bare(subject)) ? { subject, why: reasons.get(bare(subject)) ?? '' } : [],
  );
}

/** Why a DONE does not count, if it does not. */
async function objection(
  { loop, settings, workspace }: LoopContext,
  { verdict, unapproved, crashes }: Evaluation,
): Promise<EventOf<'verdict'>['overruled']> {
  const waived = verdict.waivers.map(({ subject }) => subject);
  if (verdict.criteria.some(({ met }) => !met)) return 'unmet';
  if (loop.results.some((result) => hasFailed(result) && !waived.includes(result.command))) return 'checks';
  if (crashes.length > 0) return 'checks';
  if (unapproved.length > 0) return 'tests-changed';
  if ((verdict.total ?? 0) < (settings.targetScore ?? 0)) return 'score';
  if ((await workspace.snapshot()) !== loop.tree) return 'tree-changed';
  return hasUnread(loop) ? 'steered' : undefined;
}

/** With a preview, the Evaluator also gets the page, and may have steps played on it before it decides. */
async function consultEvaluator(context: LoopContext, prompt: string): Promise<{ answer: Verdict; crashes: string[] }> {
  const { loop, kind, agents, page, settings, emit } = context;
  const { iteration, current } = loop;
  const visits = current.page ? [current.page] : [];
  const crashes: string[] = [];
  for (let round = 1; ; round++) {
    const mayAsk = page !== undefined && visits.length > 0 && round <= INTERACTION_ROUNDS;
    const images = visits.flatMap(({ screenshots }) => screenshots.flatMap((name) => page?.screenshot(name) ?? []));
    const withPage = visits.length > 0 ? `${prompt}\n\n${pagePrompt(visits, mayAsk)}` : prompt;
    const { steps, ...verdict } = await agents.consult(kind.evaluator(settings), withPage, images);
    if (!mayAsk || steps.length === 0) return { answer: verdict, crashes };
    const seen = await page.play(iteration, round, steps);
    emit({ type: 'preview', iteration, ...seen });
    visits.push(seen);
    if (seen.problem?.startsWith(UNCAUGHT)) crashes.push([...seen.steps, seen.problem].join('\n'));
  }
}

async function askEvaluator(context: LoopContext): Promise<Evaluation> {
  const { loop, kind, workspace, overflow, settings } = context;
  const { work, suspects } = await kind.evidence(context);
  const checks = loop.results.map((result) => ({
    ...result,
    oldFailure: oldFailureOf(loop.suite, result.command)?.replace(/^$/, '(no output)'),
  }));
  // It hears the Worker only when there is nothing else to judge.
  const reply = loop.current.checkpoint?.changed.length === 0 ? loop.current.reply : undefined;
  const prompt = evaluatorPrompt({
    task: loop.task,
    work,
    checks,
    target: settings.targetScore,
    needsApproval: overflow.fit('needs-approval.txt', suspects.join('\n'), TEXT_BUDGET),
    earlierVerdicts: overflow.fit('earlier-verdicts.txt', earlierVerdictsText(loop.reviews), TEXT_BUDGET),
    reply: reply === undefined ? undefined : overflow.fit('worker-reply.txt', reply || '(empty)', 4 * TEXT_BUDGET),
  });
  const { answer, crashes } = await consultEvaluator(context, prompt);

  const waivable = checks.flatMap(({ command, oldFailure }) => (oldFailure === undefined ? [] : command));
  const waivers = validWaivers(answer.waivers, [...suspects, ...waivable], workspace.dir);
  const unapproved = suspects.filter((path) => !waivers.some(({ subject }) => subject === path));
  return { unapproved, crashes, verdict: { ...answer, waivers, total: totalScore(answer.scores, settings.scores) } };
}

/** Shows the Evaluator the evidence, and holds its answer to the rules that code can enforce. */
export async function evaluate(context: LoopContext): Promise<void> {
  const { loop, settings, emit, notify } = context;
  const evaluation = await askEvaluator(context);
  const { verdict, unapproved, crashes } = evaluation;
  const gain = smallGain(loop.scores, verdict.total);
  if (gain && (verdict.total ?? 0) < (settings.targetScore ?? 0))
    notify('diminishing-returns', (t) => t.notice.diminishingReturns(gain));
  const event = { type: 'verdict', iteration: loop.iteration, ...verdict } as const;
  const overruled = verdict.verdict === 'DONE' ? await objection(context, evaluation) : undefined;
  if (!overruled) return emit(event);

  const { run } = catalogues[settings.lang];
  const problems = [...unapproved.map((path) => run.unapprovedChange(path)), ...crashes];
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
