import { groupTest, namesWith } from '../checks/compare.ts';
import type { Ran } from '../checks/run.ts';
import { SEPARATOR } from '../checks/runners/names.ts';
import { type Check, commandsOf, hasFailed, standingChecks } from '../checks/suite.ts';
import { isTestSetUp } from '../checks/tampering.ts';
import { editsIn, isTestFile, rustTestsIn, withRustTests } from '../checks/test-files.ts';
import type { FileDiff } from '../git/changes.ts';
import type { Override } from '../git/checkout.ts';
import { isLockFile, isManifest } from '../sandbox/locations.ts';
import type { AddedTest, CheckResult } from '../values.ts';
import { asBefore, handedOver } from './check.ts';
import type { LoopContext } from './context.ts';

/** Runs that cross the start with the present: the new tests on the old code, and the old tests on the new. */

/** These run each file in a process of its own, where it cannot affect another's tests. */
const ISOLATING = ['node:test', 'vitest', 'jest'];
/** These find their files by themselves, so that no list is left naming one that is taken away. */
const DISCOVERING = [...ISOLATING, 'mocha', 'pytest', 'unittest', 'go'];

const listsTests = (path: string): boolean => path.endsWith('CMakeLists.txt');
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A Rust file with the code of one tree and the tests of another. `undefined` if its tests are the same in both. */
async function spliced(
  { workspace }: LoopContext,
  { path, raw }: FileDiff,
  code: string,
  tests: string,
): Promise<Override | undefined> {
  if (!path.endsWith('.rs')) return undefined;
  const [ofCode, ofTests] = await Promise.all([workspace.read(code, path), workspace.read(tests, path)]);
  return ofCode === '' || rustTestsIn(ofCode) === rustTestsIn(ofTests)
    ? undefined
    : { raw, text: withRustTests(ofCode, ofTests) };
}

/** A check that stopped early at the start has tests that are new to us, and not to the project. */
function addedNames({ tests }: Check, result: CheckResult | undefined, diff: FileDiff[]): string[] {
  const missing = new Set(result?.tests?.missing);
  const names = [...tests.ran].flatMap(([name, iteration]) => (iteration > 0 && !missing.has(name) ? name : []));
  if ((tests.start === 'passed' && [...tests.ran.values()].includes(0)) || names.length === 0) return names;
  const written = letters(diff.flatMap(({ patch }) => editsIn(patch).flatMap(({ added }) => added)).join(''));
  const newFiles = new Set(diff.flatMap(({ path, status }) => (status === 'added' ? path : [])));
  return names.filter((name) => {
    const parts = name.split(SEPARATOR);
    const title = letters((parts.at(-1) ?? '').replace(/\[.*\]$| #\d+$|^.*\//, ''));
    return newFiles.has(parts[0] ?? '') || (title !== '' && written.includes(title));
  });
}

/** A test in a file that cannot load on that code fails there. */
function outcomesIn({ tests }: Ran): (name: string) => AddedTest['before'] {
  const statuses = new Map(tests.map(({ name, status }) => [name, status]));
  const broken = tests.filter(({ isWhole, status }) => isWhole && status === 'failed');
  const hasFailure = groupTest(tests.filter(({ status }) => status === 'failed'));
  return (name) => {
    const status = statuses.get(name);
    if (status) return status === 'skipped' ? 'unknown' : status;
    const isBroken = broken.some(
      ({ file }) => `/${name}`.includes(`/${file}${SEPARATOR}`) || (file === '' && tests.length === 1),
    );
    return isBroken || hasFailure(name) ? 'failed' : 'unknown';
  };
}

/** One that passes there too proves nothing about the change. */
export async function tryNewTests(context: LoopContext): Promise<void> {
  const { loop, workspace, emit } = context;
  const { base, tree, suite, results, iteration } = loop;
  const diff = await workspace.diff(base, tree);
  const checks = standingChecks(suite);
  const added = checks.map((check) =>
    addedNames(
      check,
      results.find(({ command }) => command === check.command),
      diff,
    ),
  );
  const commands = commandsOf(suite).slice(0, added.findLastIndex((names) => names.length > 0) + 1);

  const code = diff.filter(
    ({ path }) => ![isTestFile, isTestSetUp, isManifest, isLockFile, listsTests].some((test) => test(path)),
  );
  const overrides: Override[] = [];
  for (const change of code) overrides.push((await spliced(context, change, base, tree)) ?? asBefore(change));
  const needsRun = commands.length > 0 && code.length > 0;
  const { runs } = needsRun
    ? await context.checks.run(await handedOver(context, tree, overrides), commands)
    : { runs: [] };
  const tests = added.flatMap((names, index) => {
    const [ran, failing] = [runs[index], results[index]?.tests?.failing ?? []];
    // With no change to the code, the starting code is what has just been checked.
    const outcomeOf = ran ? outcomesIn(ran) : (name: string) => (failing.includes(name) ? 'failed' : 'passed');
    return names.map((name): AddedTest => ({ name, before: outcomeOf(name) }));
  });
  emit({ type: 'tests.tried', iteration, tests: [...new Map(tests.map((test) => [test.name, test])).values()] });
}

/** The changes that add tests, which need no approval as long as they hide nothing. */
async function additions(context: LoopContext, approved: string[]): Promise<{ path: string; undo: Override }[]> {
  const { loop, workspace } = context;
  const { base, tree, suite, results, files } = loop;
  const runners = results.flatMap(({ tests }) => tests?.runners ?? []);
  const isEach = (kinds: string[]): boolean => runners.length > 0 && runners.every((runner) => kinds.includes(runner));
  const names = standingChecks(suite).flatMap(({ tests }) => [...tests.ran.keys()]);
  const isOnItsOwn = (path: string): boolean =>
    isEach(ISOLATING) && names.some((name) => `${name}${SEPARATOR}`.startsWith(path + SEPARATOR));
  const changes = (await workspace.diff(base, tree)).filter(
    ({ path }) => !approved.includes(path) && !files.generated.has(path),
  );
  const found = [];
  for (const change of changes) {
    const { path, status } = change;
    if (status === 'added' && !isEach(DISCOVERING)) continue;
    const undo = isTestFile(path) ? asBefore(change) : await spliced(context, change, tree, base);
    if (undo) found.push({ path, undo, matters: status !== 'added' || !isOnItsOwn(path) });
  }
  return found.some(({ matters }) => matters) ? found : [];
}

/** Runs the tests as they were at the start on the present code. If any fails that passes now, the added lines are why. */
export async function findHiddenFailures(
  context: LoopContext,
  approved: string[],
): Promise<{ paths: string[]; failures: string[] } | undefined> {
  const { suite, results, tree } = context.loop;
  const checks = standingChecks(suite);
  const ranAtStart = checks.filter(
    ({ tests }) => tests.start && (tests.ran.size === 0 || [...tests.ran.values()].includes(0)),
  );
  const changed = ranAtStart.length > 0 ? await additions(context, approved) : [];
  if (changed.length === 0) return undefined;

  const files = await handedOver(
    context,
    tree,
    changed.map(({ undo }) => undo),
  );
  const { runs } = await context.checks.run(files, commandsOf(suite));
  const failures = ranAtStart.flatMap((check) => {
    const [ran, now] = [runs[checks.indexOf(check)] as Ran, results.find(({ command }) => command === check.command)];
    const failing = namesWith(ran.tests, 'failed');
    const isExcused = (name: string): boolean => now?.tests?.failing.includes(name) || check.tests.flaky.has(name);
    if (check.tests.ran.size > 0) return failing.filter((name) => !isExcused(name));
    // A plan's check, or a search, may be about the very lines that were added.
    return hasFailed(ran) &&
      now &&
      !hasFailed(now) &&
      check.origin !== 'planned' &&
      !/\b(grep|rg|test -[efs])\b/.test(check.command)
      ? check.command
      : [];
  });
  return failures.length > 0 ? { paths: changed.map(({ path }) => path), failures } : undefined;
}
