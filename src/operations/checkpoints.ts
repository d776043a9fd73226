import { UsageError } from '../errors.ts';
import { type Change, diffTree } from '../git/changes.ts';
import { CheckpointRefs } from '../git/refs.ts';
import { notRestored } from '../git/restore.ts';
import { openWorkspace } from '../git/workspace.ts';
import { withLock } from '../journal/lock.ts';
import { confirmHead } from '../run/head-guard.ts';
import type { RunReference } from '../run/options.ts';
import { fold } from '../run/state.ts';
import { locateRun } from './find-run.ts';
import { attachmentsOf } from './history.ts';

function entryFor(checkpoints: Map<string, string>, name: string, run: string): string {
  const tree = checkpoints.get(name);
  if (tree === undefined) throw new UsageError((t) => t.history.noSuchCheckpoint(name, run, [...checkpoints.keys()]));
  return tree;
}

/** The two checkpoints to compare: those around an iteration, or the first and last of the run or of a lane. */
function endsOf(asked: string | undefined, names: string[]): [string, string] {
  const [, lane = '', number] = /^(.+\/)?(\d+)$/.exec(asked ?? '') ?? [];
  if (number !== undefined)
    return [names.includes(`${asked}`) ? `${lane}${Math.max(0, Number(number) - 1)}` : '0', `${asked}`];
  const prefix = asked === undefined ? '' : `${asked}/`;
  const last = names.findLast((name) => name.startsWith(prefix) && /^\d+$/.test(name.slice(prefix.length)));
  return last === undefined ? ['0', asked ?? '0'] : [`${prefix}0`, last];
}

/** The patch of one iteration, of a lane, or of the whole run. */
export async function diff(reference: RunReference, checkpoint?: string): Promise<Buffer> {
  const stored = await locateRun(reference);
  const { repository, store, run } = stored;
  if (store.isImported(run)) {
    const patches = new Map(Object.entries((await attachmentsOf(stored)).patches));
    return Buffer.from(checkpoint === undefined ? [...patches.values()].join('') : entryFor(patches, checkpoint, run));
  }
  const checkpoints = await new CheckpointRefs(repository, run).list();
  const [from, to] = endsOf(checkpoint, [...checkpoints.keys()]).map((name) => entryFor(checkpoints, name, run)) as [
    string,
    string,
  ];
  return Buffer.from(await repository.git([...diffTree(repository.prefix), '--patch', from, to]), 'latin1');
}

export interface Rollback {
  run: string;
  changes: Change[];
  /** The checkpoint that undoes the rollback; absent if the files already matched. */
  undo?: string;
  /** Files that no checkpoint holds, and that were left as they are. */
  uncovered: string[];
}

/** Makes the files match a checkpoint, after saving them as they are. */
export async function rollback(reference: RunReference, checkpoint: string): Promise<Rollback> {
  const { repository, store, run } = await locateRun(reference, 'change');
  const history = store.read(run);
  const [{ ignored }] = history;
  await confirmHead(repository, fold(history), reference.acceptHead);
  const refs = new CheckpointRefs(repository, run);
  const tree = entryFor(await refs.list(), checkpoint, run);
  return withLock(repository, run, async () => {
    const workspace = await openWorkspace(repository, refs, ignored);
    return { run, ...(await workspace.restore(tree)), uncovered: [...workspace.uncovered] };
  }).catch((error: unknown) => Promise.reject(notRestored(repository, error)));
}
