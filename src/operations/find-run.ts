import { resolveProjectDir } from '../config/paths.ts';
import { UsageError } from '../errors.ts';
import { findRepository, type Repository, recordsFolder } from '../git/repository.ts';
import { RunStore } from '../journal/store.ts';
import type { ProjectOptions, RunReference } from '../run/options.ts';
import { draftRepositories } from './drafts.ts';

export interface Records {
  repository: Repository;
  store: RunStore;
}

export type StoredRun = Records & { run: string };

export async function recordsIn(dir: string, env: NodeJS.ProcessEnv): Promise<Records | undefined> {
  const repository = await findRepository(dir, env);
  return repository && { repository, store: new RunStore(recordsFolder(repository)) };
}

/** The runs that belong to a folder, newest first. */
export async function storedRuns({ dir: given = '.', env = process.env }: ProjectOptions): Promise<StoredRun[]> {
  const dir = resolveProjectDir(given);
  const places: (Records | undefined)[] = [];
  for (const folder of [dir, ...draftRepositories(dir, env)]) places.push(await recordsIn(folder, env));
  const runs = places.flatMap((records) => records?.store.ids().map((run) => ({ ...records, run })) ?? []);
  return runs.sort((a, b) => (a.run < b.run ? 1 : -1));
}

/** The run with this id, or else the latest. To be changed, a run has to have been made here and not imported. */
export async function locateRun(reference: RunReference, purpose: 'read' | 'change' = 'read'): Promise<StoredRun> {
  const { run: wanted, dir = '.' } = reference;
  const runs = (await storedRuns(reference)).filter(({ store, run }) => store.hasBegun(run));
  const matching = runs.filter(({ run }) => wanted === undefined || run === wanted);
  const usable = matching.find(({ run, store }) => purpose === 'read' || !store.isImported(run));
  if (usable) return usable;
  const [imported] = matching;
  if (imported) throw new UsageError((t) => t.report.viewOnly(imported.run));
  throw new UsageError((t) =>
    wanted === undefined
      ? t.history.noRuns(resolveProjectDir(dir))
      : t.history.noSuchRun(
          wanted,
          runs.map(({ run }) => run),
        ),
  );
}
