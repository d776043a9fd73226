import { resolveTyped } from '../../../config/paths.ts';
import { diff as readDiff, rollback as restore } from '../../../operations/checkpoints.ts';
import { exportRun, listRuns, showRun } from '../../../operations/history.ts';
import { rollbackLines } from '../../../report/rollback.ts';
import { slashCommands } from '../../../report/summary.ts';
import { saveOutput } from '../../../run/save-output.ts';
import { reportLines, runListLines } from '../../history-lines.ts';
import { paintPatch } from '../../paint.ts';
import { required, type SlashCommand, takeAcceptHead } from './command.ts';

export const diff: SlashCommand = async (shell, checkpoint) => {
  const patch = String(await readDiff({ dir: shell.dir }, checkpoint || undefined)).trimEnd();
  if (shell.live || patch === '') shell.tell([patch || shell.t.summary.noFiles]);
  else shell.screen.print(paintPatch(patch, shell.chalk).split('\n'));
};

export const rollback: SlashCommand = async (shell, argument) => {
  const [checkpoint, acceptHead] = takeAcceptHead(argument);
  const result = await restore({ dir: shell.dir, acceptHead }, required(checkpoint, '/rollback N'));
  // What the last run did is no longer what the files hold.
  shell.last = undefined;
  shell.tell(rollbackLines(checkpoint, result, shell.t, slashCommands(shell.dir)));
};

export const runs: SlashCommand = async (shell) =>
  shell.tell(runListLines(await listRuns({ dir: shell.dir }), shell.t));

export const show: SlashCommand = async (shell, run) =>
  shell.tell(reportLines(await showRun({ dir: shell.dir, run: run || undefined }), shell.t, shell.chalk));

export const exportReport: SlashCommand = async (shell, argument) => {
  const output = resolveTyped(required(argument, '/export FILE.html'), '.', process.env);
  const text = await exportRun({ dir: shell.dir, output }, shell.t);
  shell.tell([shell.t.report.saved(output, saveOutput(output, text))]);
};
