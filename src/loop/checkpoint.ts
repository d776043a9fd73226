import { protectedPaths } from '../checks/protect.ts';
import { commandsOf } from '../checks/suite.ts';
import type { LaneResult } from '../events.ts';
import { type Change, digestOf } from '../git/changes.ts';
import { type Authors, attribute } from './authorship.ts';
import type { LoopContext } from './context.ts';
import { isWorkersAlone } from './file-ownership.ts';

/** The steps that read or rewrite the files. */

const CONFLICT_BUDGET = 24_000;

const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path);
const union = (...lists: (string[] | undefined)[]): string[] => [...new Set(lists.flatMap((list) => list ?? []))];

export async function startIteration({ loop, workspace, steering, signal, emit }: LoopContext): Promise<void> {
  await steering.whenUnpaused(signal);
  signal.throwIfAborted();
  const tree = await workspace.snapshot();
  const edited = pathsOf(await workspace.changes(loop.tree, tree));
  emit({ type: 'iteration.started', iteration: loop.iteration + 1, tree, edited });
}

async function restoreProtected(context: LoopContext, authorsOf: (path: string) => Authors): Promise<string[]> {
  const { loop, workspace, settings, notify } = context;
  if (settings.protect.length === 0 || loop.iteration === 0) return [];
  const isProtected = protectedPaths(settings.protect, workspace.dir);
  const only = ({ path }: Change): boolean => isProtected(path) && authorsOf(path).worker !== 'no';
  const { changes, undo } = await workspace.restore(loop.tree, only);
  if (undo) notify('protected-restored', (t) => t.notice.protectedRestored(pathsOf(changes), undo));
  return pathsOf(changes);
}

async function save(context: LoopContext, unfinished?: true, known?: (path: string) => Authors): Promise<void> {
  const { loop, workspace, observer, notify, emit } = context;
  const { iteration, lanes, current } = loop;
  const authorsOf = known ?? observer.end(commandsOf(loop.suite));
  const restored = await restoreProtected(context, authorsOf);
  const tree = await workspace.snapshot();
  const uncovered = [...workspace.uncovered];
  if (uncovered.length > 0) notify('not-covered', (t) => t.notice.notCovered(uncovered), String(uncovered.length));

  const compare = async (): Promise<Change[]> => {
    const changes = await workspace.changes(loop.tree || tree, tree);
    // The Evaluator's diff is read while the checkpoint reaches the disk.
    workspace.diff(loop.base || tree, tree).catch(() => {});
    return changes;
  };
  const [, changes] = await Promise.all([workspace.save(iteration, tree), compare()]);
  const { work, progress, edited, doubtful, provisional } = attribute(changes, authorsOf, loop.files.generated);
  // What the turn had done before it was stopped is part of it.
  const before = current.checkpoint;
  // Landed work is new by definition, and the tree's own id serves as its digest.
  const landed = lanes.changed.length > 0 && !unfinished ? tree : 0;
  emit({
    type: 'checkpoint',
    iteration,
    tree,
    edited,
    restored,
    unfinished,
    changed: union(lanes.changed, before?.changed, work),
    doubtful: union(before?.doubtful, doubtful),
    provisional: union(before?.provisional, provisional),
    digest: (digestOf(progress) ^ BigInt(`0x${landed}`) ^ BigInt(`0x${before?.digest ?? 0}`)).toString(16),
  });
}

/** Saves the files, and records who changed which since the turn began. */
export const checkpoint = (context: LoopContext): Promise<void> => save(context);

/** The same for a turn that has to be taken again. `authorsOf` is for one that nobody watched to its end. */
export const saveUnfinishedTurn = (context: LoopContext, authorsOf?: (path: string) => Authors): Promise<void> =>
  save(context, true, authorsOf);

/** Undoes the Worker's changes since a checkpoint, and leaves every file that the user has touched. */
export async function goBack({ loop, workspace, emit }: LoopContext, checkpoint: number): Promise<void> {
  const edited = new Set(pathsOf(await workspace.changes(loop.tree, await workspace.snapshot())));
  const only = ({ path }: Change): boolean => isWorkersAlone(loop.files, path) && !edited.has(path);
  const { undo } = await workspace.restore(await workspace.treeOf(checkpoint), only);
  emit({ type: 'restored', checkpoint, edited: [...edited], undo, tree: await workspace.snapshot() });
}

/** Merges a lane's work into the files as they are now. Where it collides with what is there, whoever wrote that, the file is left alone. */
export async function land(context: LoopContext, { name, base, tree: theirs, paths }: LaneResult): Promise<void> {
  const { loop, workspace, overflow, emit } = context;
  const changedBetween = async (from: string, to: string): Promise<Set<string>> =>
    new Set(pathsOf(await workspace.changes(from, to)));
  const ours = await workspace.snapshot();
  const { tree, conflicts } = await workspace.merge({ base, ours, theirs, paths });
  const merged = await changedBetween(ours, tree);
  await workspace.restore(tree, ({ path }) => merged.has(path));

  // After a crash half-way through landing, the lane's own changes are already there, and are not the user's.
  const [unlikeTheirs, lanePaths] = [await changedBetween(ours, theirs), new Set(paths)];
  const edited = [...(await changedBetween(loop.tree, ours))].filter(
    (path) => !lanePaths.has(path) || unlikeTheirs.has(path),
  );
  const collided = pathsOf(conflicts);
  emit({
    type: 'landed',
    name,
    tree,
    edited,
    conflicts: collided,
    changed: paths.filter((path) => !collided.includes(path)),
    unmerged: overflow.fit(`${name}.diff`, conflicts.map(({ patch }) => patch).join(''), CONFLICT_BUDGET),
  });
}
