import type { TestResults } from '../values.ts';
import { type Ran, ranATest } from './run.ts';
import { CUT_SHORT, type NamedTest, SEPARATOR } from './runners/names.ts';
import type { TestHistory } from './suite.ts';

/** Compares a run's tests with those that the same check has run before. */

/** Stands for the tests of a runner that failed at the start before it could name any. */
const UNNAMED = '(all tests)';
/** A failed hook is reported as a test, and one that works is not. */
const HOOK = /"(before|after) (all|each)" hook|(^| > )(setUp|tearDown)(Class|Module) \(/;

/** Some names hold a port, a date or a random id. */
const withoutNumbers = (name: string): string => name.replace(/[\da-f]*\d[\da-f]*/gi, '0');
const withoutFile = (name: string): string => name.slice(name.indexOf(SEPARATOR) + 1);

export const namesWith = (tests: NamedTest[], wanted: NamedTest['status']): string[] =>
  tests.flatMap(({ name, status }) => (status === wanted ? name : []));

/** A test of whether a name stands for a runner, file or suite that has some of these tests. */
export function groupTest(tests: NamedTest[]): (name: string) => boolean {
  const groups = new Set<string>();
  for (const { name, file } of tests) {
    for (const { index } of name.matchAll(/ > |\//g)) groups.add(name.slice(0, index));
    // unittest names a module that it cannot import from its start folder.
    for (const { index } of file.matchAll(/\//g)) groups.add(file.slice(index + 1));
  }
  return (name) => groups.has(name) || (/^\(.*\)$/.test(name) && tests.length > 0);
}

/** Takes out each pair of a test that is gone and one that is new, which are the same under another name. */
function withoutRenamed(gone: string[], fresh: string[], keyOf: (name: string) => string): [string[], string[]] {
  const byKey = new Map<string, string[]>();
  for (const name of gone.length > 0 ? fresh : []) {
    const alike = byKey.get(keyOf(name)) ?? [];
    byKey.set(keyOf(name), alike);
    alike.push(name);
  }
  const unpaired = gone.filter((name) => byKey.get(keyOf(name))?.pop() === undefined);
  return gone.length > 0 ? [unpaired, [...byKey.values()].flat()] : [gone, fresh];
}

export function compareTests(
  history: TestHistory,
  ran: Ran,
  flaky: string[],
  isBaseline: boolean,
): TestResults | undefined {
  // A runner that was ended with a 0 has not failed. Its tests are gone, known by name or not.
  const isCutShort = ({ name }: NamedTest): boolean => ran.status === 'passed' && name.endsWith(CUT_SHORT);
  const tests = ran.tests.filter((test) => !isCutShort(test));
  const cutShort = ran.tests.flatMap((test) => (isCutShort(test) && !history.ran.has(test.name) ? test.name : []));
  const isUnnamed = isBaseline && ran.expectsTests && ran.status !== 'passed' && !ranATest(ran);
  if (ran.tests.length === 0 && history.ran.size === 0 && !isUnnamed) return undefined;

  const [passed, skipped] = [new Set(namesWith(tests, 'passed')), new Set(namesWith(tests, 'skipped'))];
  const active = tests.filter(({ status }) => status !== 'skipped');
  const [activeNames, isGroup] = [new Set(active.map(({ name }) => name)), groupTest(active)];
  const absent = [...history.ran.keys()].filter((name) => !activeNames.has(name));
  const gone = absent.filter((name) => !skipped.has(name) && !isGroup(name) && !name.endsWith(CUT_SHORT));
  const fresh = active
    .filter(
      ({ name, isWhole, status }) =>
        !history.ran.has(name) && !HOOK.test(name) && (isBaseline || !isWhole || status === 'passed'),
    )
    .map(({ name }) => name);
  const [lost, first] = withoutRenamed(...withoutRenamed(gone, fresh, withoutNumbers), withoutFile);

  const missing = [...absent.filter((name) => skipped.has(name)), ...lost];
  const failing = namesWith(tests, 'failed');
  const hasFailure = groupTest(tests.filter(({ status }) => status === 'failed'));
  const isFixed = (name: string): boolean =>
    passed.has(name) || (!activeNames.has(name) && isGroup(name) && !hasFailure(name));
  return {
    runners: [...new Set(tests.map(({ runner }) => runner))],
    passed: passed.size,
    skipped: skipped.size,
    failing,
    first: isUnnamed && first.length === 0 ? [UNNAMED] : [...first, ...(isBaseline ? cutShort : [])],
    missing: missing.length > 0 || isBaseline ? missing : cutShort,
    fixed: [...history.failedAtStart].filter(isFixed),
    flaky,
  };
}
