import { hasFailed } from '../checks/suite.ts';
import type { EventOf } from '../events.ts';
import { UNCAUGHT } from '../preview/gate.ts';
import { evaluatorPrompt, pagePrompt } from '../roles/evaluator.ts';
import type { Finding, Verdict, Waiver } from '../values.ts';
import type { Loop } from './loop.ts';
import { totalScore } from './scores.ts';

const TEXT_BUDGET = 12_000;
const INTERACTION_ROUNDS = 2;

interface Hearing {
  verdict: Verdict & { total: number | undefined };
  /** The changed tests that need its approval. */
  suspects: string[];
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
  { world, trail }: Loop,
  { verdict, crashes }: Hearing,
  unapproved: string[],
): Promise<EventOf<'verdict'>['overruled']> {
  const waived = verdict.waivers.map(({ subject }) => subject);
  if (verdict.criteria.some(({ met }) => !met)) return 'unmet';
  if (trail.results.some((result) => hasFailed(result) && !waived.includes(result.command))) return 'checks';
  if (crashes.length > 0) return 'checks';
  if (unapproved.length > 0) return 'tests-changed';
  if ((verdict.total ?? 0) < (world.settings.targetScore ?? 0)) return 'score';
  if ((await world.workspace.snapshot()) !== trail.tree) return 'tree-changed';
  return world.inbox.pending ? 'steered' : undefined;
}

/** With a preview, the Evaluator also gets the page, and may have steps played on it before it decides. */
async function consultEvaluator(
  { world, trail, craft, iteration }: Loop,
  prompt: string,
): Promise<{ answer: Verdict; crashes: string[] }> {
  const { agents, page, settings, emit } = world;
  const visits = trail.page ? [trail.page] : [];
  const crashes: string[] = [];
  for (let round = 1; ; round++) {
    const mayAsk = page !== undefined && visits.length > 0 && round <= INTERACTION_ROUNDS;
    const images = visits.flatMap(({ screenshots }) => screenshots.flatMap((name) => page?.screenshot(name) ?? []));
    const withPage = visits.length > 0 ? `${prompt}\n\n${pagePrompt(visits, mayAsk)}` : prompt;
    const { steps, ...verdict } = await agents.consult(craft.evaluator(settings), withPage, images);
    if (!mayAsk || steps.length === 0) return { answer: verdict, crashes };
    const seen = await page.play(iteration, round, steps);
    emit({ type: 'preview', iteration, ...seen });
    visits.push(seen);
    if (seen.problem?.startsWith(UNCAUGHT)) crashes.push([...seen.steps, seen.problem].join('\n'));
  }
}

async function hearEvaluator(loop: Loop, reply: string | undefined): Promise<Hearing> {
  const { world, task, trail, ledger, craft } = loop;
  const { workspace, suite, handouts, settings } = world;
  const { work, suspects } = await craft.present(world, trail, ledger);
  const checks = trail.results.map((result) => ({
    ...result,
    oldFailure: suite.oldFailureOf(result.command)?.replace(/^$/, '(no output)'),
  }));
  const prompt = evaluatorPrompt({
    task,
    work,
    checks,
    target: settings.targetScore,
    needsApproval: handouts.fit('needs-approval.txt', suspects.join('\n'), TEXT_BUDGET),
    ledger: handouts.fit('earlier-verdicts.txt', ledger.record(), TEXT_BUDGET),
    reply: reply === undefined ? undefined : handouts.fit('worker-reply.txt', reply || '(empty)', 4 * TEXT_BUDGET),
  });
  const { answer, crashes } = await consultEvaluator(loop, prompt);

  const waivable = checks.flatMap(({ command, oldFailure }) => (oldFailure === undefined ? [] : command));
  const waivers = validWaivers(answer.waivers, [...suspects, ...waivable], workspace.dir);
  return { suspects, crashes, verdict: { ...answer, waivers, total: totalScore(answer.scores, settings.scores) } };
}

/** Shows the Evaluator the evidence, and holds its answer to the rules that code can enforce. `reply` is given only if the Worker changed nothing. */
export function judge(loop: Loop, reply: string | undefined): Promise<EventOf<'verdict'>> {
  const { world, iteration, scores } = loop;
  const { step, notify, settings, t } = world;
  return step('verdict', iteration, async () => {
    const hearing = await hearEvaluator(loop, reply);
    const { verdict, suspects, crashes } = hearing;
    const gain = scores.smallGain(verdict.total);
    if (gain && (verdict.total ?? 0) < (settings.targetScore ?? 0))
      notify('diminishing-returns', (t) => t.notice.diminishingReturns(gain));
    if (verdict.verdict !== 'DONE') return { iteration, ...verdict };

    const approved = new Set(verdict.waivers.map(({ subject }) => subject));
    const unapproved = suspects.filter((path) => !approved.has(path));
    const overruled = await objection(loop, hearing, unapproved);
    if (!overruled) return { iteration, ...verdict };
    const problems = [...unapproved.map((path) => t.run.unapprovedChange(path)), ...crashes];
    const findings: Finding[] = problems.map((problem) => ({ id: '', criterion: '', problem }));
    const reason = [t.run.overruled[overruled], overruled === 'score' && verdict.reason].filter(Boolean).join(' ');
    return {
      iteration,
      ...verdict,
      verdict: 'IMPROVE',
      overruled,
      reason,
      findings: [...verdict.findings, ...findings],
    };
  });
}
