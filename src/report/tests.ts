import type { EventOf } from '../events.ts';
import type { Catalogue } from '../i18n/index.ts';
import type { AddedTest, CheckResult, Trial } from '../values.ts';

/** What was proven, in words. */

const ifAny = (names: string[] | undefined, say: (names: string[]) => string): string[] =>
  names?.length ? [say(names)] : [];

export const addedLines = (tests: AddedTest[], t: Catalogue): string[] =>
  (['failed', 'passed', 'unknown'] as const).flatMap((wanted) =>
    ifAny(
      tests.flatMap(({ name, before }) => (before === wanted ? name : [])),
      t.proof.added[wanted],
    ),
  );

export const trialText = ({ command, on, status }: Trial, t: Catalogue): string =>
  t.proof.trial(command, on === 'start', t.run.checkStatus[status]);

/** What one check's tests did. */
export const testLines = ({ tests }: CheckResult, t: Catalogue): string[] => [
  ...(tests?.runners.length ? [t.proof.counts(tests.passed, tests.failing.length, tests.skipped)] : []),
  ...ifAny(tests?.failing, t.proof.failing),
  ...ifAny(tests?.missing, t.proof.missing),
  ...ifAny(tests?.flaky, t.proof.flaky),
];

export const proofLines = ({ tests, byExitCode }: EventOf<'run.ended'>, t: Catalogue): string[] => [
  ...(tests ? [t.proof.counts(tests.passed, tests.failed, tests.skipped)] : []),
  ...ifAny(tests?.fixed, t.proof.fixed),
  ...addedLines(tests?.added ?? [], t),
  ...ifAny(tests?.flaky, t.proof.flaky),
  ...ifAny(byExitCode, t.proof.byExitCode),
];
