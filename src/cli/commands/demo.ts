import { demo } from '../../operations/demo/demo.ts';
import type { Action } from '../flags.ts';
import { follow } from '../follow.ts';

export const action: Action = async (invocation, t) => {
  const { dir, start } = await demo(t);
  return follow({ ...invocation, flags: { ...invocation.flags, dir } }, t, start);
};
