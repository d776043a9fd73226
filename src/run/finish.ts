import type { AgentEnvironment } from '../agents/environment.ts';
import { explain, RunStop } from '../errors.ts';
import type { Change } from '../git/changes.ts';
import { type Repository, recordsFolder } from '../git/repository.ts';
import { Lessons } from '../journal/lessons.ts';
import { secretsOf } from '../journal/secrets.ts';
import type { LoopContext } from '../loop/context.ts';
import { DRAFT } from '../modes/write.ts';
import type { Outcome } from '../values.ts';
import type { RunResult } from './options.ts';
import type { RunStart } from './prepare.ts';
import { saveOutput } from './save-output.ts';
import type { Tally } from './totals.ts';

export interface Conclusion {
  outcome: Outcome;
  reason: string;
}

interface Aftermath {
  world: LoopContext;
  repository: Repository;
  start: RunStart;
  environment: AgentEnvironment;
  tally: Tally;
}

async function commitOrRefuse(
  { world, repository, start, environment, tally }: Aftermath,
  changes: Change[],
): Promise<Pick<RunResult, 'commit' | 'notCommitted'>> {
  const { notify, settings, signal, workspace, t } = world;
  try {
    const { commitRun } = await import('./commit.ts');
    if ((await workspace.snapshot()) !== tally.tree) throw new RunStop('failed', (t) => t.commit.changedSince);
    const commit = await commitRun({
      ...{ repository, changes, files: tally.files, startedAt: tally.startedAt, processes: environment.processes },
      ...{ goal: start.goal, summary: tally.verdict?.summary ?? '', timeoutMs: settings.checkTimeout, signal, notify },
    });
    return { commit };
  } catch (error) {
    notify('not-committed', (t) => explain(error, t));
    return { notCommitted: explain(error, t) };
  }
}

/** Hands over a text run's best draft, however the run ended. */
async function deliverDraft(
  { world, start, tally }: Aftermath,
  done: boolean,
): Promise<Pick<RunResult, 'text' | 'draft'>> {
  const { workspace, notify } = world;
  const iteration = done ? tally.iterations : (tally.best ?? 0);
  const text = await workspace.treeOf(iteration).then(
    (tree) => workspace.read(tree, DRAFT),
    () => '',
  );
  const path = start.writing?.output;
  if (text === '') return { draft: {} };
  try {
    return { text, draft: { iteration, path, backup: path && saveOutput(path, text) } };
  } catch (error) {
    notify('not-saved', (t) => explain(error, t));
    return { text, draft: { iteration } };
  }
}

/** Records the run's last event, with what git says that it did. Returns the best draft of a text run. */
export async function conclude(aftermath: Aftermath, { outcome, reason }: Conclusion): Promise<string | undefined> {
  const { world, repository, start, environment, tally } = aftermath;
  const { workspace, settings } = world;
  const done = outcome === 'done';
  // On a full disk or another branch there is no final tree, and the run still has to end.
  const tree = done ? tally.tree : await workspace.snapshot().catch(() => undefined);
  const [first, last] = [tally.firstTree, tree ?? tally.tree];
  const changes = first && last ? await workspace.changes(first, last).catch(() => []) : [];
  const pathsOf = (wanted: Change['status']): string[] =>
    changes.flatMap(({ path, status }) => (status === wanted ? path : []));
  const commit = done && settings.commit ? await commitOrRefuse(aftermath, changes) : {};
  const doubtful = changes.flatMap(({ path }) => (tally.files.doubtful.has(path) && !start.writing ? path : []));
  try {
    new Lessons(recordsFolder(repository)).learn(
      start.run,
      secretsOf(repository.env, settings).conceal([...tally.points]),
    );
  } catch (error) {
    world.notify('lessons-not-saved', (t) => explain(error, t));
  }
  if (done) environment.processes.discardAtEnd(environment.state);

  const delivery = start.writing ? await deliverDraft(aftermath, done) : {};

  world.emit({
    type: 'run.ended',
    run: start.run,
    outcome,
    iterations: tally.iterations,
    reason,
    summary: tally.verdict?.summary ?? '',
    reply: (outcome !== 'blocked' && tally.reply) || undefined,
    files: { added: pathsOf('added'), changed: pathsOf('changed'), deleted: pathsOf('deleted') },
    checks: tally.checks.map(({ command, status, note }) => ({ command, status, note })),
    waivers: done ? (tally.verdict?.waivers ?? []) : [],
    scores: tally.scores,
    best: done ? undefined : tally.best,
    ...commit,
    doubtful: doubtful.length > 0 ? doubtful : undefined,
    unread: world.inbox.pending ? world.inbox.take() : undefined,
    ...delivery,
    tree,
    usage: tally.usage,
    ms: tally.msUntil(Date.now()),
  });
  return delivery.text;
}
