import { existsSync, readdirSync, renameSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { objectsFolder } from './objects.ts';
import { addPack, dropStaleIndex, isComplete, objectsIn, ourPacks, removePack } from './packs.ts';
import { removeAll } from './remove.ts';
import type { Repository } from './repository.ts';
import { ABANDONED_AFTER_MS, unneededObjects } from './unreachable.ts';

const modifiedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;

/**
 * When `git add` finds an object already stored, it relies on that file and updates its time. Once the file is
 * renamed no such update can succeed, so its time is read after the rename. Returns the new name, if it was not used.
 */
function takeIfUnused(path: string, since: number): string | undefined {
  if (!(modifiedAt(path) < since)) return undefined;
  const taken = `${path}.removed`;
  renameSync(path, taken);
  if (modifiedAt(taken) < since) return taken;
  renameSync(taken, path);
  return undefined;
}

/** While `git commit -a` waits for its message, nothing but the index's lock file names what it will commit. */
function refuseDuringCommit({ commonDir }: Repository): void {
  const linked = join(commonDir, 'worktrees');
  const gitDirs = [commonDir, ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [])];
  const lock = gitDirs.map((gitDir) => join(gitDir, 'index.lock')).find(existsSync);
  if (lock) throw new UsageError((t) => t.history.gitBusy(lock));
}

/** `git fsck` fails on a commit-graph that lists a deleted commit. */
async function rewriteCommitGraph({ commonDir, git }: Repository, since: number): Promise<void> {
  const files = ['commit-graph', 'commit-graphs/commit-graph-chain'].map((name) =>
    join(commonDir, 'objects/info', name),
  );
  if (!files.some(existsSync)) return;
  await git(['commit-graph', 'write', '--reachable', '--no-progress']);
  // Git writes none if no commit is left, or the graph is turned off.
  for (const file of files) if (modifiedAt(file) < since) await rm(file, { force: true });
}

/** Deletes `unneeded` from our packs, and where it is loose. Returns the bytes freed. */
async function deleteObjects(
  repository: Repository,
  packs: Map<string, string[]>,
  unneeded: Set<string>,
  { scratch, since }: { scratch: string; since: number },
): Promise<number> {
  const affected = [...packs].filter(([, ids]) => ids.some((id) => unneeded.has(id)));
  const remainder = affected.flatMap(([, ids]) => ids.filter((id) => !unneeded.has(id)));
  let freed = 0;
  if (remainder.length > 0) {
    const pack = await addPack(repository, scratch, remainder);
    packs.set(pack, remainder);
    for (const ending of ['pack', 'idx', 'keep']) freed -= statSync(`${pack}.${ending}`).blocks * 512;
  }
  await dropStaleIndex(
    repository,
    affected.map(([pack]) => pack),
  );
  for (const [pack] of affected) {
    if (takeIfUnused(`${pack}.pack`, since)) freed += await removePack(pack);
  }
  await dropStaleIndex(repository);

  // 0.1.0 wrote loose objects. A loose copy of what is in a pack of ours is the user's own.
  const packed = new Set(affected.flatMap(([, ids]) => ids));
  for (const id of unneeded) {
    const path = join(repository.commonDir, 'objects', id.slice(0, 2), id.slice(2));
    const taken = packed.has(id) ? undefined : takeIfUnused(path, since);
    if (taken) freed += await removeAll(taken);
  }
  return freed;
}

/** Frees the space of the checkpoints of runs whose refs are deleted, and returns the bytes. The user's own packs are never rewritten. */
export async function reclaimSpace(repository: Repository, dropped: string[]): Promise<number> {
  let freed = 0;
  // Listed first, so that a pack which another folder's run adds meanwhile is left alone.
  const packs = new Map<string, string[]>();
  for (const pack of ourPacks(repository)) {
    if (isComplete(pack)) packs.set(pack, await objectsIn(repository, pack));
    else if (Date.now() - modifiedAt(`${pack}.keep`) > ABANDONED_AFTER_MS) freed += await removePack(pack);
  }
  const scratch = await mkdtemp(`${objectsFolder(repository)}-`);
  try {
    // The file system's clock, which can differ from ours.
    const since = modifiedAt(scratch);
    refuseDuringCommit(repository);
    const unneeded = await unneededObjects(repository.git, dropped);
    if (unneeded.size === 0) return freed;
    await rewriteCommitGraph(repository, since);
    return freed + (await deleteObjects(repository, packs, unneeded, { scratch, since }));
  } finally {
    await removeAll(scratch);
    // With no checkpoint left, whatever remains is for `git gc` to look after.
    if ((await repository.git(['for-each-ref', '--count=1', 'refs/agentforge/'])) === '')
      for (const pack of packs.keys()) await rm(`${pack}.keep`, { force: true });
  }
}
