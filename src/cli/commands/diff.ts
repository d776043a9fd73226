import { diff } from '../../operations/checkpoints.ts';
import { paintPatch } from '../../ui/paint.ts';
import { colours } from '../../ui/text.ts';
import type { Action } from '../flags.ts';

export const action: Action = async ({ flags, operands: [checkpoint] }) => {
  const patch = await diff(flags, checkpoint);
  // A pipe gets the exact bytes, which `git apply` can use.
  process.stdout.write(
    process.stdout.isTTY ? paintPatch(patch.toString(), colours(process.stdout, process.env)) : patch,
  );
  return 0;
};
