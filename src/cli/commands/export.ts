import { exportRun } from '../../operations/history.ts';
import { saveOutput } from '../../run/save-output.ts';
import { printLines, printVerbatim } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const text = await exportRun(flags, t);
  if (flags.output === undefined) printVerbatim(text);
  else printLines([t.report.saved(flags.output, saveOutput(flags.output, text))]);
  return 0;
};
