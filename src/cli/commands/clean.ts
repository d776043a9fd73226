import { clean } from '../../operations/clean.ts';
import { printLines } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags }, t) => {
  const { dropped, kept, freed } = await clean(flags);
  printLines([t.history.cleaned(dropped.length, kept.length, freed)]);
  return 0;
};
