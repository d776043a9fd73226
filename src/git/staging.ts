import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, renameSync, rmdirSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { messageOf } from '../errors.ts';
import type { Change } from './changes.ts';
import { folderTest, statOf } from './files.ts';
import { joinNul, onDisk, parentsOf, type RawPath, splitNul, toRaw } from './git.ts';
import { openPrivateGit } from './private-git.ts';
import { removeAll } from './remove.ts';
import { type Repository, recordsFolder } from './repository.ts';

/**
 * A file or folder to delete or replace. `fresh` and `old` are temporary names in its own folder, since only there
 * is a rename sure to stay on one file system.
 */
interface Swap {
  path: RawPath;
  fresh: RawPath;
  old: RawPath;
}

/** The files could be neither replaced nor put back. */
export class UndoFailed extends Error {}

const stagingFolder = (repository: Repository): string => join(recordsFolder(repository), 'git', 'staging');
const swapList = (repository: Repository): string => join(stagingFolder(repository), 'swaps');

function swapFor(path: RawPath, id: string, place: number): Swap {
  const name = posix.join(posix.dirname(path), `.agentforge-${id}-${place}`);
  return { path, fresh: `${name}.new`, old: `${name}.old` };
}

/** Git knows only the executable bit. A private file must not come back readable by all. */
function permissionsToKeep(root: string, { raw, before, after }: Change): number | undefined {
  const stat = statOf(root, raw);
  if (!stat?.isFile() || !after.startsWith('100')) return undefined;
  const executable = after.startsWith('100755') ? (stat.mode & 0o444) >> 2 : 0;
  return before.slice(0, 6) === after.slice(0, 6) ? stat.mode : (stat.mode & 0o666) | executable;
}

/** Writes all new content under its temporary names. A folder that does not exist yet is one swap, with all its files. */
async function stage(repository: Repository, objects: string, changes: Change[]): Promise<Swap[]> {
  const { root } = repository;
  const id = randomBytes(4).toString('hex');
  const isFolder = folderTest(root);
  const swaps = new Map<RawPath, Swap>();
  const temporaryName = (raw: RawPath): RawPath => {
    const path = parentsOf(raw).findLast((parent) => !isFolder(parent)) ?? raw;
    const swap = swaps.get(path) ?? swapFor(path, id, swaps.size);
    swaps.set(path, swap);
    return swap.fresh + raw.slice(path.length);
  };
  // Deletions go first: a file may lie in a folder that is replaced, or differ from a new one only in case.
  for (const { raw, status } of changes) if (status === 'deleted') temporaryName(raw);
  const written = changes.flatMap((change) =>
    change.status === 'deleted' ? [] : { change, name: temporaryName(change.raw) },
  );

  const { read: git } = await openPrivateGit(repository, stagingFolder(repository), objects);
  await writeFile(swapList(repository), joinNul([id, ...swaps.keys()]), 'latin1');
  await git(['update-index', '-z', '--index-info'], {
    input: joinNul(written.map(({ change, name }) => `${change.after}\t${name}`)),
  });
  await git(['checkout-index', '--all']);
  for (const { change, name } of written) {
    const mode = permissionsToKeep(root, change);
    if (mode !== undefined) chmodSync(onDisk(root, name), mode);
  }
  return [...swaps.values()];
}

/** Synchronous, so that nothing else in this process, not even a signal's handler, sees it half done. */
function renameAll(root: string, swaps: Swap[]): void {
  const done: [Buffer, Buffer][] = [];
  const move = (from: RawPath, to: RawPath): void => {
    if (!statOf(root, from)) return;
    renameSync(onDisk(root, from), onDisk(root, to));
    done.push([onDisk(root, from), onDisk(root, to)]);
  };
  try {
    for (const { path, fresh, old } of swaps) {
      move(path, old);
      move(fresh, path);
    }
  } catch (error) {
    try {
      for (const [from, to] of done.reverse()) renameSync(to, from);
    } catch (second) {
      throw new UndoFailed(messageOf(second));
    }
    throw error;
  }
}

/** Removes the temporary files of the last replacement, whether it succeeded, failed or was killed. */
export async function clearStaging(repository: Repository): Promise<void> {
  const { root } = repository;
  if (!existsSync(stagingFolder(repository))) return;
  const [id = '', ...paths] = splitNul(await readFile(swapList(repository), 'latin1').catch(() => ''));
  const swaps = paths.map((path, place) => swapFor(path, id, place));
  for (const { path, fresh, old } of swaps.reverse()) {
    // Stopped between its two renames.
    if (statOf(root, old) && statOf(root, fresh) && !statOf(root, path))
      renameSync(onDisk(root, old), onDisk(root, path));
    for (const name of [fresh, old]) if (statOf(root, name)) await removeAll(onDisk(root, name));
  }
  await rm(stagingFolder(repository), { recursive: true, force: true });
}

function removeEmptyParents({ root, prefix }: Repository, path: RawPath): void {
  try {
    for (const folder of parentsOf(path)) if (folder.length > toRaw(prefix).length) rmdirSync(onDisk(root, folder));
  } catch {
    // This one is not empty, or may not be removed. No checkpoint holds a folder as such.
  }
}

/** Makes all of the changes to the files, or none. */
export async function replaceFiles(repository: Repository, objects: string, changes: Change[]): Promise<void> {
  await clearStaging(repository);
  try {
    renameAll(repository.root, await stage(repository, objects, changes));
  } finally {
    // The outcome is settled by now. What cannot be removed stays listed for the next attempt.
    await clearStaging(repository).catch(() => {});
  }
  for (const { raw, status } of changes) if (status === 'deleted') removeEmptyParents(repository, raw);
}
