import { explain } from '../errors.ts';
import type { Change } from '../git/changes.ts';
import { recordsFolder } from '../git/repository.ts';
import { catalogues } from '../i18n/index.ts';
import { Lessons } from '../journal/lessons.ts';
import { secretsOf } from '../journal/secrets.ts';
import { DRAFT } from '../modes/write.ts';
import type { Conclusion } from '../values.ts';
import type { EndingRun } from './loop-context.ts';
import type { RunResult } from './options.ts';
import { proofOf } from './proof.ts';
import { saveOutput } from './save-output.ts';
import { bestCheckpoint, msUntil } from './totals.ts';

async function commitOrRefuse(run: EndingRun, changes: Change[]): Promise<Pick<RunResult, 'commit' | 'notCommitted'>> {
  try {
    return { commit: await (await import('./commit.ts')).commitRun(run, changes) };
  } catch (error) {
    run.context.notify('not-committed', (t) => explain(error, t));
    return { notCommitted: explain(error, catalogues[run.context.settings.lang]) };
  }
}

/** Hands over a text run's best draft, however the run ended. */
async function deliverDraft({ state, context }: EndingRun, done: boolean): Promise<Pick<RunResult, 'text' | 'draft'>> {
  const { workspace, notify } = context;
  const iteration = done ? state.main.iteration : (bestCheckpoint(state.totals) ?? 0);
  const text = await workspace.treeOf(iteration).then(
    (tree) => workspace.read(tree, DRAFT),
    () => '',
  );
  const path = state.start.writing?.output;
  if (text === '') return { draft: {} };
  try {
    return { text, draft: { iteration, path, backup: path && saveOutput(path, text) } };
  } catch (error) {
    notify('not-saved', (t) => explain(error, t));
    return { text, draft: { iteration } };
  }
}

function saveLessons({ repository, state, context }: EndingRun): void {
  const points = secretsOf(repository.env, context.settings).conceal([...state.totals.points]);
  try {
    new Lessons(recordsFolder(repository)).learn(state.start.run, points);
  } catch (error) {
    context.notify('lessons-not-saved', (t) => explain(error, t));
  }
}

/** Records the run's last event, with what git says that it did. Returns the best draft of a text run. */
export async function finishRun(run: EndingRun, { outcome, reason }: Conclusion): Promise<string | undefined> {
  const { workspace, settings, emit } = run.context;
  const { start, main, totals } = run.state;
  const done = outcome === 'done';
  // On a full disk or another branch there is no final tree, and the run still has to end.
  const tree = done ? main.tree : await workspace.snapshot().catch(() => undefined);
  const changes = main.base ? await workspace.changes(main.base, tree ?? main.tree).catch(() => []) : [];
  const pathsOf = (wanted: Change['status']): string[] =>
    changes.flatMap(({ path, status }) => (status === wanted ? path : []));
  const doubtful = changes.flatMap(({ path }) => (main.files.doubtful.has(path) && !main.isText ? path : []));
  const commit = done && settings.commit ? await commitOrRefuse(run, changes) : {};
  saveLessons(run);
  if (done) run.environment.processes.discardAtEnd(run.environment.state);
  const delivery = main.isText ? await deliverDraft(run, done) : {};

  emit({
    type: 'run.ended',
    run: start.run,
    outcome,
    iterations: main.iteration,
    reason,
    summary: totals.verdict?.summary ?? '',
    reply: (outcome !== 'blocked' && totals.reply) || undefined,
    files: { added: pathsOf('added'), changed: pathsOf('changed'), deleted: pathsOf('deleted') },
    ...proofOf(run.state, done),
    scores: totals.scores,
    best: done ? undefined : bestCheckpoint(totals),
    ...commit,
    doubtful: doubtful.length > 0 ? doubtful : undefined,
    ...delivery,
    tree,
    usage: totals.usage,
    ms: msUntil(totals, Date.now()),
  });
  return delivery.text;
}
