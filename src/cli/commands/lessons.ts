import { lessonsOf } from '../../operations/history.ts';
import { oneLine, printJson, printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const lessons = await lessonsOf(flags);
  if (flags.delete !== undefined) lessons.forget(flags.delete);
  const kept = lessons.list();
  if (flags.json) kept.forEach(printJson);
  else
    printLines(
      kept.length > 0
        ? kept.map(({ id, text, runs }) => t.report.lesson(id, oneLine(text), runs.length))
        : [t.report.noLessons],
    );
  return 0;
};
