import { readdirSync } from 'node:fs';
import { messageOf, UsageError } from '../errors.ts';
import { type Change, listChanges } from './changes.ts';
import { statOf } from './files.ts';
import { joinNul, onDisk, parentsOf, type RawPath, readable } from './git.ts';
import type { CheckpointRefs } from './refs.ts';
import type { Repository } from './repository.ts';
import type { Snapshots } from './snapshots.ts';
import { replaceFiles, UndoFailed } from './staging.ts';

export interface Restoration {
  target: string;
  /** Limits the restoration to some paths. */
  only(change: Change): boolean;
}

export interface Restored {
  changes: Change[];
  /** The checkpoint that holds what was replaced; absent if nothing was. */
  undo?: string;
}

/** The files that writing `path` would destroy: itself, all within a folder of that name, or a file where its folder goes. */
function filesInTheWay(root: string, path: RawPath): RawPath[] {
  const blocker = parentsOf(path).findLast((parent) => statOf(root, parent)?.isDirectory() === false);
  if (blocker) return [blocker];
  const stat = statOf(root, path);
  if (!stat?.isDirectory()) return stat ? [path] : [];
  return readdirSync(onDisk(root, path), 'latin1').flatMap((name) => filesInTheWay(root, `${path}/${name}`));
}

/** An ignored file can stand where the target has one. It has to be saved too. */
async function snapshotBefore(root: string, snapshots: Snapshots, changes: Change[]): Promise<string> {
  const inTheWay = changes.filter(({ status }) => status === 'added').flatMap(({ raw }) => filesInTheWay(root, raw));
  const tree = await snapshots.take(inTheWay);
  const held = new Set(inTheWay.length > 0 ? (await snapshots.git.read(['ls-files', '-z'])).split('\0') : []);
  const unsaved = inTheWay.filter((path) => !held.has(path));
  if (unsaved.length > 0) throw new UsageError((t) => t.history.wouldDestroy(unsaved.map(readable)));
  return tree;
}

/** The error for a restoration that failed and left every file as it was. */
export function notRestored({ dir }: Repository, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  // Git reports each file that it could not write. The temporary names would mean nothing to the user.
  const [detail = ''] = messageOf(error)
    .replace(/\.agentforge-\w+-\d+\.(new|old)/g, '…')
    .split('\n');
  return new UsageError((t) => t.history.notRestored(dir, detail));
}

/** Makes the files match a tree, all of them or none. It deletes or overwrites only what it has saved as `undo`. */
export async function restore(
  repository: Repository,
  snapshots: Snapshots,
  refs: CheckpointRefs,
  { target, only }: Restoration,
): Promise<Restored> {
  const { root, dir, prefix } = repository;
  const changesFrom = async (tree: string): Promise<Change[]> =>
    (await listChanges(snapshots.git.read, prefix, tree, target)).filter(only);
  let undo = '';
  try {
    const visible = await changesFrom(await snapshots.take());
    if (visible.length === 0) return { changes: [] };
    const saved = await snapshotBefore(root, snapshots, visible);
    undo = await refs.saveUndo(saved);

    const changes = await changesFrom(saved);
    // A restored file that is ignored would not be found again. If the files stay, the next snapshot corrects the index.
    snapshots.forget();
    await snapshots.git.write(['update-index', '-z', '--index-info'], {
      input: joinNul(changes.flatMap(({ status, after, raw }) => (status === 'deleted' ? [] : `${after}\t${raw}`))),
    });
    await replaceFiles(repository, refs.objects.folder, changes);
    return { changes, undo };
  } catch (error) {
    if (error instanceof UndoFailed) throw new UsageError((t) => t.history.partlyRestored(dir, error.message, undo));
    throw notRestored(repository, error);
  }
}
