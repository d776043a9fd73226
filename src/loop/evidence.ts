import { subjectsFor } from '../checks/subjects.ts';
import { hasFailed, isDroppable, oldFailuresIn } from '../checks/suite.ts';
import { formatList } from '../i18n/format.ts';
import { evaluatorPrompt } from '../roles/evaluator.ts';
import { caveatLines } from '../roles/worker.ts';
import type { AddedTest, CheckResult } from '../values.ts';
import type { LoopContext } from './context.ts';
import { earlierVerdictsText } from './reviews.ts';
import type { LoopState } from './state.ts';

const TEXT_BUDGET = 12_000;
const MAX_NEW_TESTS = 20;

/** What the Evaluator is asked about, besides the criteria. */
export interface Subjects {
  /** Changed files, and tests that are skipped or gone. DONE needs a waiver of each. */
  files: string[];
  tests: string[];
  /** DONE needs a waiver of each of these too. */
  oldFailures: string[];
  /** The commands that it may drop. */
  droppable: string[];
}

export function subjectsOf({ suite, results }: LoopState, files: string[]): Subjects {
  return {
    files,
    tests: subjectsFor([...new Set(results.flatMap(({ tests }) => tests?.missing ?? []))]),
    oldFailures: subjectsFor(results.filter(hasFailed).flatMap((result) => oldFailuresIn(suite, result) ?? [])),
    droppable: results.flatMap((result) => (isDroppable(suite, result) && hasFailed(result) ? result.command : [])),
  };
}

function countsOf({ tests }: CheckResult): string | undefined {
  if (!tests?.runners.length) return undefined;
  const counts = { passed: tests.passed, failed: tests.failing.length, skipped: tests.skipped };
  const flaky = tests.flaky.length > 0 ? `; flaky: ${formatList(tests.flaky)}` : '';
  return (
    Object.entries(counts)
      .flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
      .join(', ') + flaky
  );
}

/** `hidden` are the old tests that fail without the Worker's additions to the test files. */
export function evidencePrompt(
  { loop, overflow, settings }: LoopContext,
  work: string,
  subjects: Subjects,
  hidden: string[],
): string {
  const { suite, results, current } = loop;
  const fit = (name: string, lines: string[]): string => overflow.fit(`${name}.txt`, lines.join('\n'), TEXT_BUDGET);
  const added = (wanted: AddedTest['before']): string =>
    formatList(
      suite.added.flatMap(({ name, before }) => (before === wanted ? name : [])),
      MAX_NEW_TESTS,
    );
  // It hears the Worker's whole reply only when there is nothing else to judge.
  const reply = current.checkpoint?.changed.length === 0 ? current.reply : undefined;
  return evaluatorPrompt({
    task: loop.task,
    work,
    target: settings.targetScore,
    needsApproval: fit('needs-approval', [...subjects.files, ...subjects.tests]),
    hasMissingTests: subjects.tests.length > 0,
    hidden: formatList(hidden, MAX_NEW_TESTS),
    checks: results.map((result) => ({
      ...result,
      counts: countsOf(result),
      oldFailure: hasFailed(result)
        ? suite.checks.get(result.command)?.oldFailure?.replace(/^$/, '(no output)')
        : undefined,
      mayDrop: subjects.droppable.includes(result.command),
    })),
    oldFailures: fit('old-failures', subjects.oldFailures),
    newTests: suite.added.length > 0 && { failed: added('failed'), passed: added('passed'), unknown: added('unknown') },
    caveats: caveatLines(loop.worker.caveats),
    earlierVerdicts: fit('earlier-verdicts', [earlierVerdictsText(loop.reviews)]),
    reply: reply === undefined ? undefined : overflow.fit('worker-reply.txt', reply || '(empty)', 4 * TEXT_BUDGET),
  });
}
