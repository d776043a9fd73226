import { posix, relative } from 'node:path';
import { namesWith } from '../checks/compare.ts';
import { hasFailed, latestResult } from '../checks/suite.ts';
import { RunStop } from '../errors.ts';
import type { Change } from '../git/changes.ts';
import { commitPaths, isInNestedRepository, uncommittedPaths } from '../git/commit.ts';
import { fileTimes } from '../git/file-times.ts';
import { toRaw } from '../git/git.ts';
import { type ConfinedHooks, confineHooks } from '../git/hooks/confine.ts';
import { emptyTreeOf } from '../git/objects.ts';
import type { FileOwnership } from '../loop/file-ownership.ts';
import { asBefore } from '../loop/overrides.ts';
import { isLockFile, isManifest } from '../sandbox/locations.ts';
import type { EndingRun } from './loop-context.ts';

const MAX_SUBJECT_CHARS = 72;

type File = Pick<Change, 'path' | 'raw' | 'status'>;

function commitMessage(goal: string, summary: string): string {
  const subject = [...(goal.split('\n')[0] ?? '')];
  const shortened = subject.length > MAX_SUBJECT_CHARS ? [...subject.slice(0, MAX_SUBJECT_CHARS - 1), '…'] : subject;
  return `${shortened.join('')}\n\n${summary}`;
}

/** In a monorepo, the lock files above the run's folder that were written during the run. No checkpoint holds them. */
async function lockFilesAbove({ repository, state }: EndingRun, hooks?: ConfinedHooks): Promise<File[]> {
  const { dir, root, prefix } = repository;
  const { changedAt } = fileTimes(repository);
  return (prefix === '' ? [] : await uncommittedPaths(repository, hooks))
    .filter((path) => path.startsWith('../') && changedAt(path).at >= state.start.at)
    .map((path) => ({ path, raw: toRaw(relative(root, `${dir}/${path}`)), status: 'changed' }));
}

/** The Worker's files, and the lock files that have to go with them, whoever refreshed those. */
function filesToCommit(changes: File[], { worker, user, uncommitted }: FileOwnership): File[] {
  const work = changes.filter(({ path }) => worker.has(path));
  const manifests = work.filter(({ path }) => isManifest(path));
  const usersOwn = [...user, ...uncommitted];
  const isNeeded = ({ path, status }: File): boolean => {
    if (status === 'added')
      return manifests.some((file) => file.status === 'added' && posix.dirname(file.path) === posix.dirname(path));
    // Otherwise it may have been refreshed for a dependency that the user has not committed.
    return (
      manifests.length > 0 || (!path.startsWith('../') && !usersOwn.some((own) => own === path || isManifest(own)))
    );
  };
  const locks = changes.filter((file) => !worker.has(file.path) && isLockFile(file.path) && isNeeded(file));
  return work.length === 0 ? [] : [...work, ...locks];
}

/** The checks passed with the user's uncommitted files, which the commit will lack. So they run once more, without them. */
async function proveCommit({ repository, state, context }: EndingRun, leftOut: Set<string>): Promise<void> {
  const { suite, results, tree, files } = state.main;
  const commands = [...suite.checks.keys()];
  if (commands.length === 0 || leftOut.size === 0) return;
  const head = await repository.git(['rev-parse', '--verify', 'HEAD^{tree}']).catch(() => emptyTreeOf(repository));
  const changes = (await context.workspace.changes(head.trim(), tree)).filter(
    ({ path, before }) => leftOut.has(path) && !before.startsWith('160000'),
  );
  if (changes.every(({ path }) => files.generated.has(path))) return;

  const { runs } = await context.checks.run({ tree, overrides: changes.map(asBefore) }, commands);
  const broken = runs.filter((ran) => {
    const [proven, failing] = [latestResult(results, ran), namesWith(ran.tests, 'failed')];
    const isKnown = (name: string): boolean => proven?.tests?.failing.includes(name) === true;
    return !failing.every(isKnown) || (hasFailed(ran) && proven?.status === 'passed');
  });
  const [failed, paths] = [broken.map(({ command }) => command), changes.map(({ path }) => path)];
  if (broken.length > 0) throw new RunStop('failed', (t) => t.proof.needsUncommitted(failed, paths));
}

/** Commits all that the work needs and nothing of the user's. `undefined` if there is nothing to commit. */
export async function commitRun(run: EndingRun, changed: Change[]): Promise<string | undefined> {
  const { repository, environment, state } = run;
  const { workspace, settings, signal, notify } = run.context;
  const { files, tree } = state.main;
  if ((await workspace.snapshot()) !== tree) throw new RunStop('failed', (t) => t.commit.changedSince);
  const hooks = environment.sandbox.enabled ? await confineHooks(repository, environment) : undefined;
  const changes = [...changed, ...(await lockFilesAbove(run, hooks))];
  const uncommittedNow = new Set(await uncommittedPaths(repository, hooks));
  // The user may have committed some of it meanwhile.
  const pending = changes.filter(({ path }) => uncommittedNow.has(path) || isInNestedRepository(repository, path));
  const wanted = new Set(filesToCommit(changes, files));
  const chosen = pending.filter((file) => wanted.has(file));
  const shared = chosen.flatMap(({ path }) => (files.user.has(path) || files.uncommitted.has(path) ? path : []));
  if (shared.length > 0) throw new RunStop('failed', (t) => t.commit.sharedFiles(shared));
  if (chosen.length === 0) {
    notify('not-committed', (t) => t.commit.nothing);
    return undefined;
  }
  for (const { path } of chosen) uncommittedNow.delete(path);
  await proveCommit(run, uncommittedNow);
  const message = commitMessage(state.start.goal, state.totals.verdict?.summary ?? '');
  const limits = { processes: environment.processes, timeoutMs: settings.checkTimeout, signal };
  const commit = await commitPaths(repository, { ...limits, hooks, files: chosen, message });
  const leftOut = pending.flatMap((file) => (wanted.has(file) ? [] : file.path));
  if (leftOut.length > 0) notify('left-out-of-commit', (t) => t.commit.leftOut(leftOut));
  return commit;
}
