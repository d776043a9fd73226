import { mkdtemp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { openEnvironment, stateFolderOf } from '../agents/environment.ts';
import type { Settings } from '../config/settings.ts';
import { RunStop } from '../errors.ts';
import type { EventOf } from '../events.ts';
import { checkOutCopy, uncheckpointedPaths } from '../git/copy.ts';
import { CheckpointRefs } from '../git/refs.ts';
import { removeAll } from '../git/remove.ts';
import { openWorkspace } from '../git/workspace.ts';
import { runConfined } from '../sandbox/command.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import { clip } from '../text/clip.ts';
import type { WorkFolder } from './copies.ts';

const MAX_SETUP_OUTPUT_CHARS = 600;

export interface CopyRequest {
  project: WorkFolder;
  start: Pick<EventOf<'run.started'>, 'run' | 'ignored'>;
  settings: Settings;
  signal: AbortSignal;
  /** Unique in the run. Its checkpoints are filed under it. */
  name: string;
  /** The tree that its files hold, and the one that its own `git diff` compares them with. */
  tree: string;
  base: string;
}

/** Checks a tree out where its writes reach nothing of the user's, with the project's dependencies, for as long as `work` takes. */
export async function withCopy<T>(request: CopyRequest, work: (copy: WorkFolder) => Promise<T>): Promise<T> {
  const { project, start, settings, signal, name, tree, base } = request;
  const { setup, checkTimeout } = settings;
  const root = await realpath(await mkdtemp(join(project.environment.state, `${name}-`)));
  project.environment.processes.discardAtEnd(root);
  const stateName = join(start.run, name);
  let confinement: Confinement | undefined;
  try {
    const refs = new CheckpointRefs(project.repository, `${start.run}/${name}`);
    const carried = await uncheckpointedPaths(project.repository, setup === undefined);
    const repository = await checkOutCopy(project.repository, refs.objects.folder, root, { base, now: tree }, carried);
    const workspace = await openWorkspace(repository, refs, start.ignored);
    const environment = await openEnvironment({
      ...project.environment,
      settings,
      root,
      dir: workspace.dir,
      originalRoot: project.repository.root,
      readOnly: [...workspace.gitPaths, project.repository.commonDir],
      name: stateName,
    });
    confinement = environment.confinement;
    if (setup !== undefined) {
      const { status, output } = await runConfined(setup, environment, { timeoutMs: checkTimeout, signal });
      if (status !== 'passed')
        throw new RunStop('failed', (t) => t.modes.setupFailed(setup, clip(output, MAX_SETUP_OUTPUT_CHARS)));
    }
    return await work({ repository, workspace, environment });
  } finally {
    await confinement?.close();
    for (const folder of [root, stateFolderOf(stateName, project.repository.env)])
      await removeAll(folder).catch(() => {});
  }
}
