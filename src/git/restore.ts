import { chmodSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { UsageError } from '../i18n/errors.ts';
import { type Change, listChanges } from './changes.ts';
import { statOf } from './files.ts';
import { joinNul, onDisk, parentsOf, type RawPath, readable, toRaw } from './git.ts';
import type { Repository } from './repository.ts';
import type { Snapshots } from './snapshots.ts';

export interface Restoration {
  target: string;
  /** Limits the restoration to some paths. */
  only?: (change: Change) => boolean;
  /** Called with the snapshot of what is about to be replaced, before any file is touched. */
  keep(tree: string): Promise<void>;
}

/** The files that writing `path` would destroy: itself, all within a folder of that name, or a file where its folder goes. */
function filesInTheWay(root: string, path: RawPath): RawPath[] {
  const blocker = parentsOf(path).findLast((parent) => statOf(root, parent)?.isDirectory() === false);
  if (blocker) return [blocker];
  const stat = statOf(root, path);
  if (!stat?.isDirectory()) return stat ? [path] : [];
  return readdirSync(onDisk(root, path), 'latin1').flatMap((name) => filesInTheWay(root, `${path}/${name}`));
}

function deleteFile({ root, prefix }: Repository, path: RawPath): void {
  rmSync(onDisk(root, path), { force: true });
  for (const folder of parentsOf(path).filter((parent) => parent.length > toRaw(prefix).length)) {
    if (readdirSync(onDisk(root, folder)).length > 0) return;
    rmdirSync(onDisk(root, folder));
  }
}

/** Git knows only the executable bit. A private file must not come back readable by all. */
function permissionsToKeep(root: string, changes: Change[]): [RawPath, number][] {
  return changes.flatMap(({ raw, before, after }) => {
    const stat = statOf(root, raw);
    if (!stat?.isFile() || !after.startsWith('100')) return [];
    const sameMode = before.slice(0, 6) === after.slice(0, 6);
    const executable = after.startsWith('100755') ? (stat.mode & 0o444) >> 2 : 0;
    return [[raw, sameMode ? stat.mode : (stat.mode & 0o666) | executable]];
  });
}

/** Makes the files match a tree. It deletes or overwrites only what the snapshot given to `keep` holds. */
export async function restore(
  repository: Repository,
  snapshots: Snapshots,
  { target, only = () => true, keep }: Restoration,
): Promise<Change[]> {
  const { root, prefix } = repository;
  const changesFrom = async (tree: string): Promise<Change[]> =>
    (await listChanges(snapshots.git.read, prefix, tree, target)).filter(only);
  const visible = await changesFrom(await snapshots.take());
  if (visible.length === 0) return [];

  // An ignored file can stand where the target has one. It has to be saved too.
  const inTheWay = visible.filter(({ status }) => status === 'added').flatMap(({ raw }) => filesInTheWay(root, raw));
  const saved = await snapshots.take(inTheWay);
  const held = new Set(inTheWay.length > 0 ? (await snapshots.git.read(['ls-files', '-z'])).split('\0') : []);
  const unsaved = inTheWay.filter((path) => !held.has(path));
  if (unsaved.length > 0) throw new UsageError((t) => t.history.wouldDestroy(unsaved.map(readable)));
  await keep(saved);

  const changes = await changesFrom(saved);
  const written = changes.filter(({ status }) => status !== 'deleted');
  const permissions = permissionsToKeep(root, written);
  for (const { raw, status } of changes) if (status === 'deleted') deleteFile(repository, raw);
  await snapshots.git.read(['update-index', '-z', '--index-info'], {
    input: joinNul(written.map(({ after, raw }) => `${after}\t${raw}`)),
  });
  await snapshots.git.read(['checkout-index', '--force', '--index', '-z', '--stdin'], {
    input: joinNul(written.map(({ raw }) => raw)),
  });
  for (const [path, mode] of permissions) chmodSync(onDisk(root, path), mode);
  snapshots.forget();
  return changes;
}
