import type { Settings } from '../config/settings.ts';
import type { Repository } from '../git/repository.ts';
import { JOURNAL_FORMAT } from '../journal/upgrade.ts';
import { saveUnfinishedTurn } from '../loop/checkpoint.ts';
import type { LoopContext } from '../loop/context.ts';
import { executeRun } from './execute.ts';
import { confirmHead } from './head-guard.ts';
import type { RunOptions, RunReference, RunResult } from './options.ts';
import { withPreparedRun } from './prepare.ts';
import type { RunState } from './state.ts';

export interface StoppedRun {
  repository: Repository;
  state: RunState;
  settings: Settings;
  /** When its last process ended. */
  exitTime: number;
}

/** Goes on from a stored state, once what has happened to the files meanwhile is on record. The caller holds the lock. */
export async function resumeRun(run: StoppedRun, options: RunOptions & RunReference): Promise<RunResult> {
  const { repository, state, exitTime } = run;
  const { start, main, totals, ended } = state;
  const head = await confirmHead(repository, state, options.acceptHead);

  const begin = async (context: LoopContext): Promise<void> => {
    const { workspace, times, settings, emit } = context;
    const now = await workspace.snapshot();
    const wasCutOff = (main.phase === 'started' || main.phase === 'worked') && main.tree !== ended?.tree;
    // While only the Evaluator was at work, nothing of ours wrote.
    const lastSeen = main.phase === 'checked' ? main.tree : ended?.tree;
    const changes = await workspace.changes(lastSeen ?? (main.tree || now), now).catch(() => []);
    // After a crash, only what changed once the last process was gone is sure to be the user's.
    const edited = changes.flatMap(({ path }) => (lastSeen || times.changedAt(path).at > exitTime ? path : []));
    emit({
      type: 'run.resumed',
      format: JOURNAL_FORMAT,
      run: start.run,
      settings,
      edited,
      writing: start.writing,
      iterations: main.iteration,
      usage: totals.usage,
      tree: wasCutOff ? undefined : now,
      head: options.acceptHead || !state.head ? head : undefined,
    });
    if (!wasCutOff || now === main.tree) return;
    const usersOwn = new Set(edited);
    await saveUnfinishedTurn(context, (path) => ({
      user: usersOwn.has(path),
      worker: usersOwn.has(path) ? 'no' : 'possible',
      byCheck: false,
    }));
  };
  return withPreparedRun({ ...run, start, backends: options.backends }, (prepared) =>
    executeRun(prepared, { state, head, spent: totals, begin }, options),
  );
}
