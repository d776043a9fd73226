import { groupTest } from '../checks/compare.ts';
import { type NamedTest, SEPARATOR } from '../checks/runners/names.ts';
import { type Check, commandsOf, latestResult, standingChecks } from '../checks/suite.ts';
import { isTestSetUp } from '../checks/tampering.ts';
import { editsIn, isTestFile } from '../checks/test-files.ts';
import type { FileDiff } from '../git/changes.ts';
import type { Override } from '../git/checkout.ts';
import { isLockFile, isManifest } from '../sandbox/locations.ts';
import type { AddedTest, CheckResult } from '../values.ts';
import type { LoopContext } from './context.ts';
import { asBefore, handedOver, spliced } from './overrides.ts';

/** New tests may need these as they are now, in order to be found and to load. */
const servesTests = (path: string): boolean =>
  isTestSetUp(path) || isManifest(path) || isLockFile(path) || path.endsWith('CMakeLists.txt');
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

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
function outcomesIn(tests: NamedTest[]): (name: string) => AddedTest['before'] {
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

/** Runs the tests that the run has added on the starting code. One that passes there too proves nothing about the change. */
export async function tryNewTests(context: LoopContext): Promise<void> {
  const { loop, workspace, emit } = context;
  const { base, tree, suite, results, iteration } = loop;
  const diff = await workspace.diff(base, tree);
  const added = standingChecks(suite).map((check) => addedNames(check, latestResult(results, check), diff));
  const commands = commandsOf(suite).slice(0, added.findLastIndex((names) => names.length > 0) + 1);

  const others = diff.filter(({ path }) => !isTestFile(path));
  const code = others.filter(({ path }) => !servesTests(path));
  const overrides: Override[] = [];
  for (const change of code) overrides.push((await spliced(context, change, base, tree)) ?? asBefore(change));
  // Where set-up is all that changed, as with a new version of a dependency, the start cannot be told from it.
  const canTell = commands.length > 0 && (code.length > 0 || others.length === 0);
  const { runs } = canTell
    ? await context.checks.run(await handedOver(context, tree, overrides), commands)
    : { runs: [] };
  const tests = added.flatMap((names, index) => {
    const outcomeOf = outcomesIn(runs[index]?.tests ?? []);
    return names.map((name): AddedTest => ({ name, before: outcomeOf(name) }));
  });
  emit({ type: 'tests.tried', iteration, tests: [...new Map(tests.map((test) => [test.name, test])).values()] });
}
