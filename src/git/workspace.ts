import { join } from 'node:path';
import { type Change, type FileDiff, listChanges, readDiff } from './changes.ts';
import { type RawPath, readable, splitNul } from './git.ts';
import { entryFinder } from './ignored.ts';
import { type Merge, type MergeSides, mergeTrees } from './merge.ts';
import type { CheckpointRefs } from './refs.ts';
import { type Repository, recordsFolder } from './repository.ts';
import { type Restored, restore } from './restore.ts';
import { Snapshots } from './snapshots.ts';
import { clearStaging } from './staging.ts';
import { emptySubmodules } from './submodules.ts';

export type { Restored };

/** The folder that a run works on, as a series of trees. */
export interface Workspace {
  readonly dir: string;
  readonly gitPaths: string[];
  readonly uncovered: ReadonlySet<string>;
  snapshot(): Promise<string>;
  save(checkpoint: number, tree: string): Promise<void>;
  treeOf(checkpoint: number): Promise<string>;
  changes(from: string, to: string): Promise<Change[]>;
  /** The latest is kept, so it can be asked for ahead. */
  diff(from: string, to: string): Promise<FileDiff[]>;
  /** A file's text in a tree; empty if it has no such file. */
  read(tree: string, path: string): Promise<string>;
  merge(sides: MergeSides): Promise<Merge>;
  /** Changes all the files that differ, or none. */
  restore(tree: string, only?: (change: Change) => boolean): Promise<Restored>;
}

/** `ignored` is what git ignored when the run began. */
export async function openWorkspace(
  repository: Repository,
  refs: CheckpointRefs,
  ignored: string[] = [],
): Promise<Workspace> {
  const { dir, root, prefix, gitDir, commonDir } = repository;
  const ignoredAs = entryFinder(ignored);
  const heldPaths = (): Promise<RawPath[]> =>
    refs
      .treeOf(0)
      .then((tree) => repository.git(['ls-tree', '-r', '--full-tree', '--name-only', '-z', tree]))
      .then(splitNul, () => []);
  await Promise.all([refs.objects.prepare(), clearStaging(repository)]);
  const snapshots = await Snapshots.open(repository, refs, join(recordsFolder(repository), 'git'), {
    ignoredAs,
    heldPaths,
  });
  const git = snapshots.git.read;
  let latest: { trees: string; diff: Promise<FileDiff[]> } | undefined;

  return {
    dir,
    gitPaths: [
      join(root, '.git'),
      gitDir,
      commonDir,
      ...snapshots.nestedGitPaths,
      ...(await emptySubmodules(repository)),
    ],
    uncovered: snapshots.uncovered,
    snapshot: () => snapshots.take(),
    save: async (checkpoint, tree) => snapshots.follow(await refs.save(checkpoint, tree)),
    treeOf: (checkpoint) => refs.treeOf(checkpoint),
    changes: (from, to) => listChanges(git, prefix, from, to),
    diff(from, to) {
      if (latest?.trees !== from + to) latest = { trees: from + to, diff: readDiff(git, prefix, from, to) };
      return latest.diff;
    },
    read: (tree, path) => git(['cat-file', 'blob', `${tree}:${prefix}${path}`]).then(readable, () => ''),
    merge: (sides) => mergeTrees(repository, refs.objects.folder, sides),
    restore: (target, wanted = () => true) =>
      restore(repository, snapshots, refs, { target, only: (change) => wanted(change) && !ignoredAs(change.raw) }),
  };
}
