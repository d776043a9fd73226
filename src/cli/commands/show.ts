import { showRun } from '../../operations/history.ts';
import { reportLines } from '../../ui/history-lines.ts';
import { colours, printJson } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags, operands: [run = flags.run] }, t) => {
  const report = await showRun({ ...flags, run });
  if (flags.json) printJson(report);
  else process.stdout.write(`${reportLines(report, t, colours(process.stdout, process.env)).join('\n')}\n`);
  return 0;
};
