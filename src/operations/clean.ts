import { statSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolderOf } from '../agents/environment.ts';
import { messageOf, UsageError } from '../errors.ts';
import { objectsFolder } from '../git/objects.ts';
import { reclaimSpace } from '../git/reclaim.ts';
import { CheckpointRefs } from '../git/refs.ts';
import { removeAll } from '../git/remove.ts';
import { type Repository, recordsFolder } from '../git/repository.ts';
import { clearStaging } from '../git/staging.ts';
import { withLock } from '../journal/lock.ts';
import type { RunReference } from '../run/options.ts';
import { isDraftRepository } from './drafts.ts';
import { locateRun, type StoredRun, storedRuns } from './find-run.ts';

const WEEK_MS = 7 * 86_400_000;

export interface CleanOptions extends RunReference {
  /** Default: a week. The latest run is kept whatever its age. */
  olderThan?: number;
  all?: boolean;
}

export interface Cleaned {
  dropped: string[];
  kept: string[];
  /** Disk space, in bytes. */
  freed: number;
}

/** Returns the bytes freed, apart from the checkpoints' objects. */
async function drop({ repository, store, run }: StoredRun): Promise<number> {
  const refs = new CheckpointRefs(repository, run);
  await refs.deleteAll();
  // With the last run goes the private index or, for a text, the whole private repository.
  const shared = isDraftRepository(repository.root, run)
    ? [repository.root]
    : [join(recordsFolder(repository), 'git'), objectsFolder(repository)];
  const folders = [stateFolderOf(run, repository.env), refs.objects.folder, store.folderOf(run)];
  let freed = 0;
  for (const folder of [...folders, ...(store.ids().length === 1 ? shared : [])]) {
    freed += await removeAll(folder).catch((error: unknown) => {
      throw new UsageError((t) => t.history.notRemoved(folder, messageOf(error)));
    });
  }
  return freed;
}

async function dropFrom(repository: Repository, runs: StoredRun[]): Promise<number> {
  // It lists the temporary files of a rollback that was killed.
  await clearStaging(repository);
  let freed = 0;
  for (const stored of runs) freed += await drop(stored);
  const ids = runs.map(({ run }) => run);
  if (ids.some((run) => isDraftRepository(repository.root, run))) return freed;
  const reclaimed = await reclaimSpace(repository, ids).catch((error: unknown) => {
    throw error instanceof UsageError
      ? error
      : new UsageError((t) => t.history.notFreed(repository.root, messageOf(error)));
  });
  return freed + reclaimed;
}

/** Drops runs with their checkpoints, and frees their space. The project's files are not touched. */
export async function clean({ all, olderThan = WEEK_MS, ...reference }: CleanOptions): Promise<Cleaned> {
  const runs = await storedRuns(reference);
  const isOld = ({ store, run }: StoredRun): boolean =>
    Date.now() - (statSync(store.journalOf(run), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= olderThan;
  const unwanted =
    reference.run === undefined
      ? runs.filter((stored, index) => all || (index > 0 && isOld(stored)))
      : [await locateRun(reference)];
  let freed = 0;
  for (const repository of new Set(unwanted.map((stored) => stored.repository))) {
    const own = unwanted.filter((stored) => stored.repository === repository);
    freed += await withLock(repository, 'clean', () => dropFrom(repository, own));
  }
  const dropped = unwanted.map(({ run }) => run);
  return {
    dropped,
    kept: runs.map(({ run }) => run).filter((run) => !dropped.includes(run)),
    freed: Math.max(0, freed),
  };
}
