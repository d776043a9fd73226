import { NoBackendError } from '../../../agents/verify.ts';
import { RESUMABLE_OPTIONS } from '../../../config/options.ts';
import { demo as prepareDemo } from '../../../operations/demo/demo.ts';
import { type ForgeOptions, forge } from '../../../operations/forge.ts';
import { resume as resumeRun } from '../../../operations/resume.ts';
import { followUpContext } from '../../../plan/follow-up.ts';
import { guideSetUp } from '../../first-run.ts';
import { pickModel } from '../../model-picker.ts';
import { planInTerminal } from '../../plan-dialogue.ts';
import type { Shell } from '../shell.ts';
import { required, type SlashCommand, takeAcceptHead } from './command.ts';

const contextOf = ({ last }: Shell): string | undefined => last && followUpContext(last.goal, last.ended);

export async function pursue(shell: Shell, task: Pick<ForgeOptions, 'goal' | 'plan'>): Promise<void> {
  const { settings, extraChecks } = shell;
  try {
    const ended = await shell.watch((options) =>
      forge({ ...options, ...task, settings, extraChecks, context: contextOf(shell) }),
    );
    shell.last = { goal: task.plan?.goal ?? task.goal ?? '', ended };
  } catch (error) {
    if (error instanceof NoBackendError) {
      if ((await shell.aside(() => guideSetUp(shell.dir, shell.t))) === 'demo') await demo(shell, '');
      return;
    }
    shell.settings = await shell.aside(() => pickModel(error, settings, shell.dir, shell.t));
    await pursue(shell, task);
  }
}

export const plan: SlashCommand = async (shell, goal) => {
  const { dir, settings, t } = shell;
  const request = { dir, settings, goal: required(goal, '/plan GOAL'), context: contextOf(shell) };
  const planned = await shell.cancellable((signal) =>
    shell.aside(() => planInTerminal({ ...request, signal }, t, { yes: false })),
  );
  if (!planned) return shell.tell([t.plan.cancelled]);
  shell.settings = planned.settings;
  await pursue(shell, { plan: planned.plan });
};

export const resume: SlashCommand = async (shell, argument) => {
  const [answer, acceptHead] = takeAcceptHead(argument);
  const settings = Object.fromEntries(RESUMABLE_OPTIONS.map((name) => [name, shell.settings[name]]));
  const ended = await shell.watch((options) => resumeRun({ ...options, settings, answer, acceptHead }));
  shell.last = { goal: shell.last?.ended.run === ended.run ? shell.last.goal : '', ended };
};

export const demo: SlashCommand = async (shell) => {
  const { dir, start } = await prepareDemo(shell.t);
  await shell.watch(start, dir);
};

export const startAfresh: SlashCommand = (shell) => {
  shell.last = undefined;
  shell.tell([shell.t.shell.forgotten]);
};
