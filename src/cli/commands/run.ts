import { readUserFile } from '../../config/user-text.ts';
import { UsageError } from '../../errors.ts';
import type { Plan } from '../../plan/plan-file.ts';
import type { Action } from '../flags.ts';
import { follow, hasScreen } from '../follow.ts';
import { readGoal } from '../goal.ts';

/** The Markdown parser is loaded only for a run that has a plan. */
async function readPlan(path: string): Promise<Plan> {
  const { parsePlan } = await import('../../plan/parse-plan.ts');
  return parsePlan(await readUserFile(path), path);
}

export const action: Action = async (invocation, t) => {
  const { operands, flags } = invocation;
  if (flags.plan !== undefined && (operands[0] ?? flags.file) !== undefined)
    throw new UsageError((t) => t.settings.conflict('"GOAL"', '--plan'));
  const plan = flags.plan === undefined ? undefined : await readPlan(flags.plan);
  const goal = plan ? plan.goal : await readGoal(invocation);
  if (goal === undefined && hasScreen() && !flags.json) return (await import('./prompt.ts')).action(invocation, t);

  const { forge } = await import('../../operations/forge.ts');
  return follow(invocation, t, (options) => forge({ ...options, goal, plan }));
};
