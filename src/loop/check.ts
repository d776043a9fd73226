import { createHash } from 'node:crypto';
import { runUntilSettled, type Settled } from '../checks/flaky.ts';
import { resultOf } from '../checks/result.ts';
import { couldNotStart, foundNoTests } from '../checks/run.ts';
import type { Pass } from '../checks/runner.ts';
import { blocking, type Check, hasFailed, latestResult, newCheck, resultOn } from '../checks/suite.ts';
import type { EventOf } from '../events.ts';
import { isManifest } from '../sandbox/locations.ts';
import type { CheckResult } from '../values.ts';
import type { LoopContext } from './context.ts';
import { handedOver } from './overrides.ts';
import { revisedTestFiles } from './suspects.ts';

interface Checked {
  found: Pick<EventOf<'checks.ended'>, 'results' | 'created' | 'rewritten'>;
  /** The tree that was checked, and the real files afterwards. */
  tree: string;
  now: string;
}

export function toResult(context: LoopContext, check: Check, settled: Settled, differences: Pass): CheckResult {
  const { loop, overflow, baselines } = context;
  const name = `check-${createHash('sha1').update(check.command).digest('hex').slice(0, 8)}.log`;
  const isBaseline = loop.iteration === 0;
  const earlier = isBaseline || !hasFailed(settled.ran) ? undefined : baselines.read(name);
  if (isBaseline) baselines.write(name, settled.ran.output);
  const saveOutput = (): string => overflow.write(name, settled.ran.output);
  return resultOf(check, settled, { suite: loop.suite, isBaseline, differences, earlier, saveOutput });
}

function checksToRun({ loop: { suite }, findChecks }: LoopContext): Check[] {
  const known = [...suite.checks.values()];
  const searches = suite.finds && !known.some(({ origin }) => origin === 'found');
  const found = searches ? findChecks().filter((command) => !suite.checks.has(command)) : [];
  const checks = [...known, ...found.map((command) => newCheck(command, 'found'))];
  // A reproduction may need what a check builds, and must not change what one sees.
  return checks.sort((a, b) => Number(a.origin === 'repro') - Number(b.origin === 'repro'));
}

async function runChecks(
  context: LoopContext,
  checks: Check[],
  tree: string,
  watched: string[],
): Promise<CheckResult[]> {
  const { loop, notify } = context;
  const { suite, iteration } = loop;
  const files = await handedOver(context, tree);
  const subjects = checks.map((check) => ({
    check,
    previous: latestResult(loop.results, check),
  }));
  const { pass, settled } = await runUntilSettled(subjects, iteration === 0, (commands) =>
    context.checks.run(files, commands, watched),
  );

  const results = checks.flatMap((check, index): CheckResult[] => {
    const [{ command }, outcome] = [check, settled[index] as Settled];
    const isNew = !suite.checks.has(command);
    if (isNew && foundNoTests(outcome.ran)) return [];
    if (isNew) notify('check-found', (t) => t.notice.checkFound(command), command);
    if (isNew && couldNotStart(outcome.ran)) notify('check-cannot-start', (t) => t.proof.cannotStart(command), command);
    const [result, earlier] = [toResult(context, check, outcome, pass), resultOn(suite, tree, command)];
    return [earlier && hasFailed(earlier) && !hasFailed(result) ? { ...result, note: 'flaky' } : result];
  });
  const { leftOut, failedInstall } = pass;
  if (leftOut.length > 0 && blocking(suite, results).length > 0)
    notify('ignored-left-out', (t) => t.proof.leftOut(leftOut), '');
  if (failedInstall)
    notify('install-failed', (t) => t.proof.installFailed(failedInstall.command), failedInstall.command);
  return results;
}

/** Also learns which files are the checks' own, and takes the lock files that they refreshed for the Worker's manifests. */
async function checkTree(context: LoopContext, tree: string): Promise<Checked> {
  const { loop, workspace } = context;
  const { suite, files } = loop;
  const checks = checksToRun(context);
  const stored = checks.flatMap(({ command }) => resultOn(suite, tree, command) ?? []);
  if (stored.length === checks.length && !stored.some(hasFailed)) {
    const results = stored.map((result) => ({ ...result, ms: 0, note: result.note ?? 'unchanged' }));
    return { found: { results, created: [] }, tree, now: tree };
  }

  const provisional = loop.current.checkpoint?.provisional ?? [];
  const taken = [...files.everGenerated].filter((path) => files.worker.has(path));
  const results = await runChecks(context, checks, tree, [...provisional, ...taken]);
  const [{ made, rewritten, lockFiles }, now] = await Promise.all([context.checks.written(), workspace.snapshot()]);
  const created = [
    ...made.filter((path) => !files.generated.has(path)),
    ...provisional.filter((path) => rewritten.includes(path)),
  ];
  const takesLocks =
    now === tree && [...files.worker].some(isManifest) && (await context.checks.returnLockFiles(lockFiles));
  const withLocks = takesLocks ? await workspace.snapshot() : undefined;
  return { found: { results, created, rewritten }, tree: withLocks ?? tree, now: withLocks ?? now };
}

export async function check(context: LoopContext): Promise<void> {
  const { loop, workspace, emit } = context;
  const { iteration, suite, files } = loop;
  if (iteration === 0 && !loop.isText) await context.saveIgnoredFiles();
  const event = { type: 'checks.ended', iteration, revised: await revisedTestFiles(context) } as const;
  const changedDuring = async ({ tree, now }: Checked): Promise<string[]> =>
    (await workspace.changes(tree, now)).flatMap(({ path }) => (files.rewritten.has(path) ? [] : path));

  const first = await checkTree(context, loop.tree);
  const saved = await changedDuring(first);
  if (saved.length === 0) return emit({ ...event, ...first.found, tree: first.now });
  if (iteration === 0 || blocking(suite, first.found.results).length > 0)
    return emit({ ...event, ...first.found, tree: first.tree });

  // The user may have saved a file meanwhile, so that pass says nothing of the files that the Evaluator would read.
  const second = await checkTree(context, first.now);
  // What changes again is a check's own doing, in a folder that was opened to it.
  const again = await changedDuring(second);
  const rewritten = [...(second.found.rewritten ?? []), ...again.filter((path) => saved.includes(path))];
  const tree = again.every((path) => saved.includes(path)) ? second.now : second.tree;
  emit({ ...event, ...second.found, rewritten, tree, edited: saved });
}
