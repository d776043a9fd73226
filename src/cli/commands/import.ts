import { importRun } from '../../operations/history.ts';
import { shellCommands } from '../../report/summary.ts';
import { printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags, operands: [path = ''] }, t) => {
  const run = await importRun(flags, path);
  printLines([t.report.importedRun(shellCommands(run, flags.dir)('show'))]);
  return 0;
};
