import { formatBytes } from '../bytes.ts';
import { formatList } from '../format.ts';
import { counted } from './plural.ts';

export const history = {
  noRuns: (dir: string) => `There is no run in ${dir}. Start one, or name another folder with -d.`,
  noSuchRun: (run: string, known: string[]) =>
    `There is no run "${run}" here. The runs are: ${formatList(known, 5) || 'none'}.`,
  noSuchCheckpoint: (name: string, run: string, known: string[]) =>
    `Run ${run} has no checkpoint "${name}". Its latest are: ${known.slice(-12).join(', ') || 'none'}.`,
  alreadyDone: (run: string) => `Run ${run} is done. Give a new goal, or name another run with --run.`,
  frozen: (flag: string) => `${flag} is frozen with the run. Start a new run to change it.`,
  newerFormat: (path: string, format: number) =>
    `${path} has format ${format}, from a newer AgentForge. Update to open it.`,
  damaged: (path: string, line: number, detail: string) =>
    `${path} is damaged at line ${line} (${detail}). Delete that line and all after it to resume from before it.`,
  wouldDestroy: (paths: string[]) =>
    `Nothing was changed: these are in the way, and too large to save first: ${formatList(paths)}. Move them and try again.`,
  notRestored: (dir: string, detail: string) =>
    `Nothing was changed: the files in ${dir} could not all be replaced (${detail}). Free some disk space or make the folder writable, then try again.`,
  partlyRestored: (dir: string, detail: string, undo: string) =>
    `Only some files in ${dir} were replaced, and they could not be put back (${detail}). Put that right, then roll back to ${undo}, which holds them as they were.`,
  notRemoved: (folder: string, detail: string) =>
    `${folder} could not be deleted (${detail}). Delete it yourself, then run clean again.`,
  notFreed: (root: string, detail: string) =>
    `The runs were dropped, but their checkpoints still take up space in ${root} (${detail}). Check it with "git fsck". A later clean or "git gc" frees the space.`,
  gitBusy: (lock: string) =>
    `The runs were dropped, but their checkpoints still take up space, since git is at work (${lock} exists). Let it finish. A later clean or "git gc" frees the space.`,
  rolledBack: (checkpoint: string, files: number, undo: string) =>
    `Restored checkpoint ${checkpoint} (${counted(files, 'file')}). To undo this: ${undo}`,
  alreadyThere: (checkpoint: string) => `The files already match checkpoint ${checkpoint}.`,
  cleaned: (dropped: number, kept: number, freed: number) =>
    `Dropped ${counted(dropped, 'run')}, kept ${kept}. Freed ${formatBytes(freed)}.${kept > 0 ? ' --older-than, --run and --all drop more.' : ''}`,
};
