import { resume } from '../../operations/resume.ts';
import type { Action } from '../flags.ts';
import { follow } from '../follow.ts';

export const action: Action = (invocation, t) => {
  const { run, acceptHead } = invocation.flags;
  return follow(invocation, t, (options) => resume({ ...options, run, acceptHead, answer: invocation.operands[0] }));
};
