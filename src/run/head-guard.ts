import { RunStop, UsageError } from '../errors.ts';
import { describeMove, headAt, readHead, watchHead } from '../git/head.ts';
import type { Repository } from '../git/repository.ts';
import type { Workspace } from '../git/workspace.ts';
import type { Head } from '../values.ts';
import type { RunState } from './state.ts';

const POLL_MS = 250;

/** Where HEAD is, if that is where a stored run left it or the user accepts the move. Otherwise it refuses. */
export async function confirmHead(
  repository: Repository,
  { head, start }: RunState,
  acceptHead = false,
): Promise<Head> {
  const expected = acceptHead ? undefined : (head ?? (await headAt(repository, start.at)));
  const move = expected && (await describeMove(repository, expected));
  if (move) throw new UsageError(move);
  return readHead(repository);
}

export interface HeadGuard {
  /** Neither reads nor writes the files once HEAD has moved, since they are then another branch's. */
  workspace: Workspace;
  close(): void;
}

/** Calls `stop` as soon as HEAD leaves `expected`, so that a Worker does not go on in another branch's files. */
export function guardHead(
  repository: Repository,
  workspace: Workspace,
  expected: Head,
  stop: (reason: unknown) => void,
): HeadGuard {
  const findMove = watchHead(repository, expected);
  const ensureUnmoved = async (): Promise<void> => {
    const move = await findMove();
    if (move) throw new RunStop('interrupted', move);
  };
  const timer = setInterval(() => void ensureUnmoved().catch(stop), POLL_MS);
  return {
    workspace: {
      ...workspace,
      async snapshot() {
        const tree = await workspace.snapshot();
        await ensureUnmoved();
        return tree;
      },
      async restore(tree, only) {
        await ensureUnmoved();
        return workspace.restore(tree, only);
      },
    },
    close: () => clearInterval(timer),
  };
}
