import { CheckpointRefs } from '../../src/git/refs.ts';
import { findRepository } from '../../src/git/repository.ts';
import { openWorkspace } from '../../src/git/workspace.ts';
import type { Files } from './machine.ts';
import { scratchMachine } from './scratch.ts';

/** A committed project, and workspaces on it with no loop around them. */
export function setUpWorkspace(files: Files = { 'a.txt': 'one\n' }, folder?: string) {
  const machine = scratchMachine({ clis: [], folder });
  machine.commit(files);
  const open = async (run = 'run') => {
    const repository = await findRepository(machine.dir, machine.env);
    return openWorkspace(repository, new CheckpointRefs(repository, run));
  };
  const collectGarbage = () => {
    machine.git('reflog', 'expire', '--expire=now', '--all');
    machine.git('gc', '-q', '--prune=now');
  };
  return { ...machine, open, collectGarbage, fsck: () => machine.git('fsck', '--no-dangling') };
}
