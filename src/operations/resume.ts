import { amendSettings } from '../config/amend.ts';
import { UsageError } from '../errors.ts';
import { readExitTime } from '../journal/exit-time.ts';
import type { History } from '../journal/file.ts';
import { withLock } from '../journal/lock.ts';
import { SealedInput } from '../journal/sealed-input.ts';
import { secretsOf } from '../journal/secrets.ts';
import { RunControl } from '../run/control.ts';
import type { RunOptions, RunReference, RunResult } from '../run/options.ts';
import { resumeRun } from '../run/resume.ts';
import { fold } from '../run/state.ts';
import { locateRun, type StoredRun } from './find-run.ts';

export interface ResumeOptions extends RunOptions, RunReference {
  /** The answer to the question that blocked the run. For any other run, a note for the Worker. */
  answer?: string;
}

/** The journal, with the keys back in the goal and the commands. */
function readRevealed({ repository, store, run }: StoredRun): History {
  const history = store.read(run);
  const secrets = secretsOf(repository.env, history[0].settings);
  const concealed = new SealedInput(store.folderOf(run), repository.env).read();
  return history.map((event) => secrets.reveal(event, concealed)) as History;
}

/** Continues a run from its journal, with its own settings, findings and totals. */
export async function resume(options: ResumeOptions = {}): Promise<RunResult> {
  const stored = await locateRun(options, 'change');
  const { repository, store, run } = stored;
  return withLock(repository, run, async () => {
    const state = fold(readRevealed(stored));
    if (state.ended?.outcome === 'done') throw new UsageError((t) => t.history.alreadyDone(run));
    const settings = amendSettings(state.settings, options.settings ?? {}, repository.env);
    const { inbox = new RunControl(), answer = '' } = options;
    if (answer.trim()) inbox.answer(answer.trim());
    const exitTime = readExitTime(store.folderOf(run));
    return resumeRun({ repository, state, settings, exitTime }, { ...options, inbox });
  });
}
