import type { DurableEvent } from '../events.ts';

/** The user's own words have limits of their own, and a resume needs them exactly. */
export const holdsUserInput = ({ type }: DurableEvent): boolean =>
  ['run.started', 'run.resumed', 'message', 'amendment', 'answer'].includes(type);

/** The fields of any event that hold paths or commands, which mean nothing unless they are exact. */
export const EXACT_FIELDS = new Set([
  ...['changed', 'edited', 'doubtful', 'provisional', 'restored', 'created', 'rewritten', 'paths', 'conflicts'],
  ...['files', 'checks', 'command', 'subject', 'tests', 'revised', 'byExitCode'],
]);
