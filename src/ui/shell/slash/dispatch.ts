import { closest } from 'fastest-levenshtein';
import { UsageError } from '../../../errors.ts';
import type { Catalogue } from '../../../i18n/index.ts';
import { type Shell, SLASH_COMMAND } from '../shell.ts';
import { liveRunOf, type SlashCommand, whenIdle } from './command.ts';
import { demo, plan, pursue, resume, startAfresh } from './goals.ts';
import { diff, exportReport, rollback, runs, show } from './records.ts';
import { backend, check, perRole, persona, setting, status } from './settings.ts';

const COMMANDS: Record<keyof Catalogue['shell']['commands'], SlashCommand> = {
  plan: whenIdle(plan),
  status,
  diff,
  rollback: whenIdle(rollback),
  resume: (shell, answer) =>
    shell.live?.control.paused ? shell.live.control.setPaused(false) : whenIdle(resume)(shell, answer),
  model: perRole('workerModel', 'evalModel'),
  backend,
  mode: setting('mode'),
  persona,
  check,
  preview: async (shell, argument) => (await import('./preview.ts')).preview(shell, argument),
  runs,
  show,
  export: exportReport,
  lang: setting('lang'),
  pause: (shell) => liveRunOf(shell).control.setPaused(!shell.live?.control.paused),
  stop: (shell) => liveRunOf(shell).stop(),
  new: whenIdle(startAfresh),
  demo: whenIdle(demo),
  help: (shell) => {
    const { commands, keys } = shell.t.shell;
    shell.tell([
      ...Object.entries(commands).map(([name, description]) => `/${name.padEnd(9)} ${description}`),
      '',
      keys,
    ]);
  },
  exit: (shell) => shell.exit(),
};

/** Acts on what was typed: a command, or else a goal. */
export async function dispatch(shell: Shell, text: string): Promise<void> {
  const [, typed, argument = ''] = SLASH_COMMAND.exec(text) ?? [];
  if (typed === undefined) return pursue(shell, { goal: text });
  const command = Object.entries(COMMANDS).find(([name]) => name === typed.toLowerCase())?.[1];
  if (!command) throw new UsageError((t) => t.shell.unknownCommand(typed, closest(typed, Object.keys(COMMANDS))));
  await command(shell, argument.trim());
}
