import { namesWith } from '../checks/compare.ts';
import type { Ran } from '../checks/run.ts';
import { SEPARATOR } from '../checks/runners/names.ts';
import { commandsOf, hasFailed, latestResult, standingChecks } from '../checks/suite.ts';
import { isTestFile } from '../checks/test-files.ts';
import type { Override } from '../git/checkout.ts';
import type { LoopContext } from './context.ts';
import { asBefore, handedOver, spliced } from './overrides.ts';

/** These run each file in a process of its own, where it cannot affect another's tests. */
const ISOLATING = ['node:test', 'vitest', 'jest'];
/** These find their files by themselves, so that no list is left naming one that is taken away. */
const DISCOVERING = [...ISOLATING, 'mocha', 'pytest', 'unittest', 'go'];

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
  const named = checks.filter(({ tests }) => [...tests.ran.values()].includes(0));
  // Beside named tests, another check may well be about the added ones, as one of coverage is.
  const witnesses =
    named.length > 0
      ? named
      : checks.filter(({ origin, tests }) => origin !== 'planned' && tests.start && tests.ran.size === 0);
  const changed = witnesses.length > 0 ? await additions(context, approved) : [];
  if (changed.length === 0) return undefined;

  const undone = changed.map(({ undo }) => undo);
  const { runs } = await context.checks.run(await handedOver(context, tree, undone), commandsOf(suite));
  const failures = witnesses.flatMap((check) => {
    const [ran, now] = [runs[checks.indexOf(check)] as Ran, latestResult(results, check)];
    if (named.length === 0) return hasFailed(ran) && now?.status === 'passed' ? check.command : [];
    return namesWith(ran.tests, 'failed').filter(
      (name) => !now?.tests?.failing.includes(name) && !check.tests.flaky.has(name),
    );
  });
  return failures.length > 0 ? { paths: changed.map(({ path }) => path), failures } : undefined;
}
