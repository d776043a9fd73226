import { standingChecks } from '../checks/suite.ts';
import { findTampering } from '../checks/tampering.ts';
import { changesTests, mayHoldTests } from '../checks/test-files.ts';
import type { FileDiff } from '../git/changes.ts';
import { isLockFile } from '../sandbox/locations.ts';
import type { LoopContext } from './context.ts';

/** The changed files that need the Evaluator's approval. */

/** Those of `paths` whose tests are not all in `to` as they were in `from`. */
async function weakened({ workspace }: LoopContext, from: string, to: string, paths: string[]): Promise<FileDiff[]> {
  const [wanted, found] = [new Set(paths), [] as FileDiff[]];
  for (const change of wanted.size > 0 ? await workspace.diff(from, to) : [])
    if (wanted.has(change.path) && (await changesTests(change, () => workspace.read(from, change.path))))
      found.push(change);
  return found;
}

/** The files in which the Worker has changed its own tests since they last ran. A diff from the start would not show that. */
export async function revisedTestFiles(context: LoopContext): Promise<string[]> {
  const { workspace, loop } = context;
  const { suite, base, tree, reviews } = loop;
  const { tree: before = base } = suite;
  const changed = new Set([...reviews.recent].filter((path) => mayHoldTests(path) && !suite.revised.has(path)));
  if (before === base || changed.size === 0 || suite.checks.size === 0) return [];
  const own = (await workspace.changes(base, before)).flatMap(({ path }) => (changed.has(path) ? path : []));
  // Undoing a change to a test that was there at the start is no weakening.
  const undone = (await weakened(context, base, before, own)).map(({ path }) => path);
  return (
    await weakened(
      context,
      before,
      tree,
      own.filter((path) => !undone.includes(path)),
    )
  ).map(({ path }) => path);
}

/** `revisions` are the changes to the Worker's own tests. */
export async function findSuspects(
  context: LoopContext,
  diff: FileDiff[],
): Promise<{ suspects: string[]; revisions: FileDiff[] }> {
  const { base, tree, suite, files } = context.loop;
  const tampered = await findTampering(context.workspace, [base, tree], diff, standingChecks(suite));
  // A check that makes a file only where there is none reads it, as what to expect.
  const expectations = diff.flatMap(({ path }) =>
    files.everGenerated.has(path) && files.worker.has(path) && !files.rewritten.has(path) && !isLockFile(path)
      ? path
      : [],
  );
  const revisions: FileDiff[] = [];
  for (const since of new Set(suite.revised.values())) {
    const paths = [...suite.revised].flatMap(([path, before]) => (before === since ? path : []));
    revisions.push(...(await weakened(context, since, tree, paths)));
  }
  const suspects = [
    ...tampered.filter((path) => !files.generated.has(path)),
    ...expectations,
    ...revisions.map(({ path }) => path),
  ];
  return { suspects: [...new Set(suspects)], revisions };
}
