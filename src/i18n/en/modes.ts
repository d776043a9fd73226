import { formatList } from '../format.ts';
import { counted } from './plural.ts';

type Counts = Record<'strategies' | 'subStrategies' | 'hypotheses' | 'jobs' | 'stages', number>;

export const modes = {
  /** How many agents a mode will run, said before it starts. */
  plan: {
    deepthink: ({ strategies, subStrategies, hypotheses, jobs }: Counts) =>
      `deepthink will run up to ${counted(strategies * subStrategies, 'candidate')}, each a Worker and an Evaluator, ${jobs} at a time, and up to ${hypotheses + 4} advisers.`,
    team: ({ jobs }: Counts) =>
      `team will run a Planner, then a Worker and an Evaluator for each of up to 12 parts, ${jobs} parts at a time.`,
    adaptive: ({ strategies, subStrategies }: Counts) =>
      `adaptive will run one Worker and one Evaluator and, only at a dead end, advisers and up to ${counted(strategies * subStrategies, 'candidate')}.`,
    refine: ({ stages }: Counts) =>
      `refine will run one Worker, one Evaluator and one Scout, for up to ${counted(stages, 'stage')}.`,
  },
  startingLanes: (count: number, atOnce: number) =>
    `Starting ${counted(count, 'Worker')} in worktrees of their own, ${atOnce} at a time.`,
  setupFailed: (command: string, output: string) =>
    `The set-up command "${command}" failed in the worktree. Correct --setup: ${output}`,
  landed: (name: string, files: number) => `Merged ${name}: ${counted(files, 'file')}`,
  conflicts: (name: string, paths: string[]) => `${name} collides in ${formatList(paths)}. A Worker will settle it.`,
  lanes: 'Candidates and parts',
  checksPass: 'checks pass',
  checksFail: 'checks fail',
  kept: 'kept',
};
