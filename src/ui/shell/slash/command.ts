import { UsageError } from '../../../errors.ts';
import type { LiveRun } from '../live-run.ts';
import type { Shell } from '../shell.ts';

/** `argument` is all that follows the command's name. */
export type SlashCommand = (shell: Shell, argument: string) => void | Promise<void>;

export const whenIdle =
  (command: SlashCommand): SlashCommand =>
  (shell, argument) => {
    if (shell.live) throw new UsageError((t) => t.shell.notDuringRun);
    return command(shell, argument);
  };

export function liveRunOf({ live }: Shell): LiveRun {
  if (!live) throw new UsageError((t) => t.shell.noLiveRun);
  return live;
}

export function required(argument: string, form: string): string {
  if (argument === '') throw new UsageError((t) => t.usage.missingOperand(form));
  return argument;
}

/** The argument without `--accept-head`, and whether it had that. */
export function takeAcceptHead(argument: string): [string, boolean] {
  const rest = argument.replace(/^--accept-head\b|\s--accept-head$/, '').trim();
  return [rest, rest !== argument];
}
