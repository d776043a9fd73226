import type { Settings } from '../config/settings.ts';
import { readHead } from '../git/head.ts';
import type { Repository } from '../git/repository.ts';
import type { Message } from '../i18n/index.ts';
import { JOURNAL_FORMAT } from '../journal/file.ts';
import { lockDirectory } from '../journal/lock.ts';
import type { LoopContext } from '../loop/context.ts';
import { type SpentTurn, spentOn } from './budget.ts';
import type { RunOptions, RunResult } from './options.ts';
import { conduct, type RunStart } from './prepare.ts';

interface NewRun {
  repository: Repository;
  start: Omit<RunStart, 'type' | 'format' | 'head' | 'planningMs'>;
  settings: Settings;
  planning?: SpentTurn[];
  /** Told to the user as the run begins, by their codes. */
  notices?: Record<string, Message | undefined>;
  /** Removes what was made for the run, if it never begins. */
  discard?(): Promise<void>;
}

export async function startRun(
  { repository, settings, planning, notices = {}, discard, ...run }: NewRun,
  options: RunOptions,
): Promise<RunResult> {
  const head = await readHead(repository);
  const planningMs = planning && spentOn(planning).ms;
  const start: RunStart = { type: 'run.started', format: JOURNAL_FORMAT, ...run.start, head, planningMs };
  const unlock = lockDirectory(repository.gitDir, repository.dir, start.run);
  let begun = false;
  const open = async ({ emit, notify, settings }: LoopContext): Promise<void> => {
    begun = true;
    emit({ ...start, settings });
    for (const [code, message] of Object.entries(notices)) if (message) notify(code, message);
  };
  try {
    return await conduct({ repository, start, settings, history: [], head, planning, open }, options);
  } finally {
    unlock();
    if (!begun) await discard?.();
  }
}
