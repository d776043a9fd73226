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

type Checked = Pick<EventOf<'checks.ended'>, 'results' | 'tree' | 'edited' | 'created' | 'rewritten'>;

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
async function checkTree(context: LoopContext, tree: string): Promise<Checked & { now: string }> {
  const { loop, workspace } = context;
  const { suite, files } = loop;
  const checks = checksToRun(context);
  const stored = checks.flatMap(({ command }) => resultOn(suite, tree, command) ?? []);
  if (stored.length === checks.length && !stored.some(hasFailed))
    return {
      tree,
      now: tree,
      created: [],
      results: stored.map((result) => ({ ...result, ms: 0, note: result.note ?? 'unchanged' })),
    };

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
  return { results, created, rewritten, tree: withLocks ?? tree, now: withLocks ?? now };
}

export async function check(context: LoopContext): Promise<void> {
  const { loop, workspace, emit } = context;
  const { iteration, suite } = loop;
  if (iteration === 0 && !loop.isText) await context.saveIgnoredFiles();
  const revised = await revisedTestFiles(context);
  const { now, ...first } = await checkTree(context, loop.tree);
  if (now === first.tree || iteration === 0 || blocking(suite, first.results).length > 0)
    return emit({ type: 'checks.ended', iteration, revised, ...first });

  // The user has saved a file meanwhile, so that pass says nothing of the files that the Evaluator would read.
  const edited = (await workspace.changes(first.tree, now)).map(({ path }) => path);
  const { now: _, ...second } = await checkTree(context, now);
  emit({ type: 'checks.ended', iteration, revised, edited, ...second });
}
