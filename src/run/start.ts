import type { Settings } from '../config/settings.ts';
import { readHead } from '../git/head.ts';
import type { Repository } from '../git/repository.ts';
import type { Message } from '../i18n/index.ts';
import { withLock } from '../journal/lock.ts';
import { JOURNAL_FORMAT } from '../journal/upgrade.ts';
import type { LoopContext } from '../loop/context.ts';
import { type SpentTurn, spentOn } from './budget.ts';
import { executeRun } from './execute.ts';
import type { RunOptions, RunResult } from './options.ts';
import { type PreparedRun, type RunStart, withPreparedRun } from './prepare.ts';
import { initialState } from './state.ts';

interface NewRun {
  repository: Repository;
  start: Omit<RunStart, 'type' | 'format' | 'head' | 'planningMs'>;
  settings: Settings;
  /** The Planner's turns, which count toward the run's totals and budgets. */
  planning?: SpentTurn[];
  /** Told to the user as the run begins, by their codes. */
  notices?: Record<string, Message | undefined>;
  /** Removes what was made for the run, if it never begins. */
  discard?(): Promise<void>;
}

export async function startRun(run: NewRun, options: RunOptions): Promise<RunResult> {
  const { repository, planning = [], notices = {} } = run;
  const [head, spent] = [await readHead(repository), spentOn(planning)];
  const start: RunStart = { type: 'run.started', format: JOURNAL_FORMAT, ...run.start, head, planningMs: spent.ms };
  let begun = false;
  const begin = async ({ emit, notify, settings }: LoopContext): Promise<void> => {
    begun = true;
    emit({ ...start, settings });
    for (const [code, message] of Object.entries(notices)) if (message) notify(code, message);
    planning.forEach(emit);
  };
  const execute = (prepared: PreparedRun): Promise<RunResult> => {
    const state = initialState({ ...start, settings: prepared.settings, at: Date.now() });
    return executeRun(prepared, { state, head, spent, begin }, options);
  };
  return withLock(repository, start.run, () =>
    withPreparedRun({ ...run, start, backends: options.backends }, execute).finally(() => begun || run.discard?.()),
  );
}
