import { listRuns } from '../../operations/history.ts';
import { runListLines } from '../../ui/history-lines.ts';
import { printJson, printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const runs = await listRuns(flags);
  if (flags.json) runs.forEach(printJson);
  else printLines(runListLines(runs, t));
  return 0;
};
