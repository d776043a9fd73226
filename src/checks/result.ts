import type { Differences } from '../copy/project-copy.ts';
import type { CheckResult, TestResults } from '../values.ts';
import { compareTests } from './compare.ts';
import { differencesText, type Failure, failureText } from './failure-text.ts';
import type { Settled } from './flaky.ts';
import { failsInNewWay, tailOf } from './output.ts';
import { couldNotStart, type Ran, ranATest } from './run.ts';
import { type Check, type CheckSuite, hasFailed, oldFailuresIn } from './suite.ts';

export interface Circumstances extends Pick<Failure, 'earlier' | 'saveOutput'> {
  suite: CheckSuite;
  isBaseline: boolean;
  differences: Differences;
}

/** An exit code of 0 does not outweigh a failed test, unless the command let that same test fail from the start. */
function statusOf(
  { tests: history }: Check,
  ran: Ran,
  tests: TestResults | undefined,
  isBaseline: boolean,
): CheckResult['status'] {
  const isTolerated = (name: string): boolean =>
    isBaseline || (history.start === 'passed' && history.failedAtStart.has(name));
  return ran.status === 'passed' && !(tests?.failing ?? []).every(isTolerated) ? 'failed' : ran.status;
}

function cannotBeOld({ oldFailure, tests: history }: Check, ran: Ran, earlier: string | undefined): boolean {
  if (ran.status === 'timed-out' || couldNotStart(ran)) return true;
  if ((ran.expectsTests || ran.tests.length > 0) && !ranATest(ran)) return true;
  if (oldFailure === undefined) return false;
  const brokeATest = history.ran.size > 0 && ran.tests.some(({ status }) => status === 'failed');
  return brokeATest || failsInNewWay(ran.output, earlier ?? oldFailure);
}

/** What a run of a check comes to, given all that the check has done before. */
export function resultOf(
  check: Check,
  { ran, flakyTests, wasFlaky }: Settled,
  circumstances: Circumstances,
): CheckResult {
  const { suite, isBaseline, differences, earlier } = circumstances;
  const { command, origin } = check;
  const tests = origin === 'repro' ? undefined : compareTests(check.tests, ran, flakyTests, isBaseline);
  const status = statusOf(check, ran, tests, isBaseline);
  const result: CheckResult = {
    command,
    origin,
    status,
    ms: ran.ms,
    output: tailOf(ran.output),
    tests,
    note: wasFlaky ? 'flaky' : undefined,
  };
  if (!hasFailed(result)) return result;

  const failedAtStart = isBaseline ? new Set(tests?.failing) : check.tests.failedAtStart;
  const failed = {
    ...result,
    mustFix: cannotBeOld(check, ran, earlier) || undefined,
    output: failureText({ ...circumstances, ran, failedAtStart }),
  };
  if (isBaseline || oldFailuresIn(suite, failed)) return failed;
  return {
    ...failed,
    tests: tests && { ...tests, missing: [] },
    output: `${failed.output}\n${differencesText(differences)}`.trim(),
  };
}
