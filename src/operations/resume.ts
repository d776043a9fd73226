import { flagOf, RESUMABLE_OPTIONS } from '../config/options.ts';
import { overlay, type Settings, type SettingsLayer, validateSettings } from '../config/settings.ts';
import { UsageError } from '../errors.ts';
import type { DurableEvent } from '../events.ts';
import { fileTimes } from '../git/file-times.ts';
import { readExitTime } from '../journal/exit-time.ts';
import { lockDirectory } from '../journal/lock.ts';
import { SealedInput } from '../journal/sealed-input.ts';
import { secretsOf } from '../journal/secrets.ts';
import type { Ask, LoopContext, Resumption } from '../loop/context.ts';
import { worker } from '../roles/worker.ts';
import { Inbox } from '../run/control.ts';
import { confirmHead } from '../run/head-guard.ts';
import type { RunOptions, RunReference, RunResult } from '../run/options.ts';
import { conduct } from '../run/prepare.ts';
import { Tally } from '../run/totals.ts';
import { locateRun } from './find-run.ts';

export interface ResumeOptions extends RunOptions, RunReference {
  /** The answer to the question that blocked the run. For any other run, a note for the Worker. */
  answer?: string;
}

function amend(frozen: Settings, raised: SettingsLayer): Settings {
  const [refused] =
    Object.entries(raised).find(
      ([name, value]) => value !== undefined && !RESUMABLE_OPTIONS.some((open) => open === name),
    ) ?? [];
  if (refused) throw new UsageError((t) => t.history.frozen(flagOf(refused)));
  return validateSettings(overlay(frozen, raised));
}

/** Gives `answer` to the first question, and leaves later ones to `ask`. */
function answerFirst(answer: string, ask: Ask | undefined): Ask {
  const answers = [answer];
  return async (question, signal) => answers.pop() ?? ask?.(question, signal);
}

function looseEnds(history: DurableEvent[]): Omit<Resumption, 'from' | 'unseen'> {
  const main = history.filter(({ lane }) => lane === undefined);
  const checkpoint = main.findLast((event) => event.type === 'checkpoint');
  const turn = main.findLast(
    (event) => (event.type === 'turn.ended' || event.type === 'turn.failed') && event.role === worker.name,
  );
  return {
    rescued: checkpoint?.key === undefined ? checkpoint : undefined,
    conversation: turn?.type === 'turn.failed' ? turn.conversation : undefined,
    edited: main.flatMap((event) => (event.type === 'run.resumed' ? event.edited : [])),
  };
}

/** Continues a run from its journal, with its own settings, ledger and totals. */
export async function resume(options: ResumeOptions = {}): Promise<RunResult> {
  const { repository, store, run } = await locateRun(options, 'change');
  const unlock = lockDirectory(repository.gitDir, repository.dir, run);
  try {
    const stored = store.read(run);
    const sealed = new SealedInput(store.folderOf(run), repository.env);
    const history = secretsOf(repository.env, stored[0].settings).reveal(stored, sealed.read());
    const [start] = history;
    const tally = Tally.of(history);
    const { ended, settings: frozen, turnStartTree, iterations, usage } = tally;
    if (ended?.outcome === 'done') throw new UsageError((t) => t.history.alreadyDone(start.run));
    const head = await confirmHead(repository, tally, options.acceptHead);
    const exitTime = readExitTime(store.folderOf(run));
    const settings = amend(validateSettings(frozen), options.settings ?? {});

    const { inbox = new Inbox() } = options;
    const answer = options.answer?.trim();
    const isAnswer = answer && ended?.outcome === 'blocked';
    if (answer && !isAnswer) inbox.note(answer);

    const open = async (world: LoopContext): Promise<void> => {
      const { workspace, emit } = world;
      const { changedAt } = fileTimes(repository);
      const now = await workspace.snapshot();
      const changes = tally.tree ? await workspace.changes(tally.tree, now).catch(() => []) : [];
      const paths = changes.map(({ path }) => path);
      // After a crash, only what changed once the last process was gone is sure to be the user's.
      const isUsers = (path: string): boolean => ended?.tree !== undefined || changedAt(path).at > exitTime;
      const edited = paths.filter(isUsers);
      const loose = looseEnds(history);
      world.resumed = {
        ...loose,
        ...(ended?.tree ? { from: now } : { from: turnStartTree, rescued: undefined }),
        edited: [...loose.edited, ...edited],
        unseen: paths.filter((path) => !isUsers(path)),
      };
      emit({
        type: 'run.resumed',
        run: start.run,
        settings: world.settings,
        edited,
        head: options.acceptHead || !tally.head ? head : undefined,
        iterations,
        usage,
        writing: start.writing,
      });
    };
    return await conduct(
      { repository, start, settings, history, head, open },
      { ...options, inbox, ask: isAnswer ? answerFirst(answer, options.ask) : options.ask },
    );
  } finally {
    unlock();
  }
}
