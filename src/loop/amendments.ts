import type { Task } from '../roles/role.ts';
import type { LoopContext } from './context.ts';

/** Takes what the user has added into the task and the checks, ahead of the turn with this key. Says if there was any. */
export async function takeAmendments(
  { stepIf, inbox, suite }: LoopContext,
  turnKey: string,
  task: Task,
): Promise<boolean> {
  for (let count = 0; ; count++) {
    const amendment = await stepIf(inbox.pending, 'amendment', `${turnKey}.${count}`, async () => inbox.take());
    if (!amendment) return count > 0;
    // A lane begins with the notes that the main loop has had, and then reads the inbox from its start.
    task.notes = [...task.notes.filter((note) => !amendment.notes.includes(note)), ...amendment.notes];
    suite.add(amendment.checks);
  }
}
