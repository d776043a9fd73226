import { readUserFile, readUserText } from '../config/user-text.ts';
import { UsageError } from '../errors.ts';
import type { Invocation } from './flags.ts';

/** The goal from the command line, a file or stdin. `undefined` on a terminal that gave none. */
export async function readGoal({ operands: [typed], flags: { file } }: Invocation): Promise<string | undefined> {
  if (typed !== undefined && file !== undefined) throw new UsageError((t) => t.settings.conflict('"GOAL"', '--file'));
  if (typed !== undefined && typed !== '-') return typed;
  if (file !== undefined && file !== '-') return readUserFile(file);
  return process.stdin.isTTY && (typed ?? file) === undefined ? undefined : readUserText(process.stdin, 'stdin');
}
