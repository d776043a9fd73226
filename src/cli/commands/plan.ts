import { UsageError } from '../../errors.ts';
import { forge } from '../../operations/forge.ts';
import { formatPlan } from '../../plan/plan-file.ts';
import { ensureWritable, saveOutput } from '../../run/save-output.ts';
import { planInTerminal } from '../../ui/plan-dialogue.ts';
import { printJson, printLines } from '../../ui/text.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import type { Action } from '../flags.ts';
import { follow, hasScreen } from '../follow.ts';
import { readGoal } from '../goal.ts';

export const action: Action = async (invocation, t) => {
  const { dir, output, yes = false, json, quiet } = invocation.flags;
  if (!yes && (json || !hasScreen() || !process.stdin.isTTY)) throw new UsageError((t) => t.plan.needsTerminal);
  if (output !== undefined) ensureWritable(output);
  const tell = json || quiet ? () => {} : printLines;

  const goal = (await readGoal(invocation)) ?? '';
  const planned = await planInTerminal({ dir, goal, settings: invocation.settings }, t, {
    yes,
    onEvent: json ? printJson : quiet ? () => {} : undefined,
  });
  if (!planned) {
    tell([t.plan.cancelled]);
    return EXIT_CODES.interrupted;
  }
  const { plan, settings } = planned;
  if (yes) tell(['', formatPlan(plan, t)]);
  if (output === undefined) return follow({ ...invocation, settings }, t, (options) => forge({ ...options, plan }));

  const backup = saveOutput(output, formatPlan(plan, t));
  tell([t.report.saved(output, backup), t.plan.howToRun(output)]);
  return 0;
};
