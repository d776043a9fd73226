import { rollback } from '../../operations/checkpoints.ts';
import { rollbackLines } from '../../report/rollback.ts';
import { shellCommands } from '../../report/summary.ts';
import { printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags, operands: [checkpoint = ''] }, t) => {
  const result = await rollback(flags, checkpoint);
  printLines(rollbackLines(checkpoint, result, t, shellCommands(result.run, flags.dir)));
  return 0;
};
