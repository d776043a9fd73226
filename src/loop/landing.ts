import type { EventOf } from '../events.ts';
import type { LoopContext } from './context.ts';

const CONFLICT_BUDGET = 24_000;

/** Merges a lane's work into the files as they are now. Where it collides with what is there, whoever wrote that, the file is left alone. */
export function landLane(
  { step, workspace, handouts }: LoopContext,
  { name, base, tree: theirs, paths }: EventOf<'lane.ended'>,
  known: string,
): Promise<EventOf<'landed'>> {
  return step('landed', name, async () => {
    const ours = await workspace.snapshot();
    const { tree, conflicts } = await workspace.merge({ base, ours, theirs, paths });
    const merged = new Set((await workspace.changes(ours, tree)).map(({ path }) => path));
    const collided = conflicts.map(({ path }) => path);
    const unmerged = handouts.fit(`${name}.diff`, conflicts.map(({ patch }) => patch).join(''), CONFLICT_BUDGET);
    // After a crash half-way through landing, the lane's own changes are already there, and are not the user's.
    const theirsAlready = new Set((await workspace.changes(ours, theirs)).map(({ path }) => path));
    const edited = (await workspace.changes(known, ours))
      .map(({ path }) => path)
      .filter((path) => !paths.includes(path) || theirsAlready.has(path));
    // Last, so that a landing which fails has changed no file.
    await workspace.restore(tree, ({ path }) => merged.has(path));
    return {
      name,
      tree,
      edited,
      changed: paths.filter((path) => !collided.includes(path)),
      conflicts: collided,
      unmerged,
    };
  });
}
