import { readAgentFiles } from '../agents/agent-files.ts';
import { openEnvironment } from '../agents/environment.ts';
import { sandboxFor, type VerifiedBackends, verifyBackends } from '../agents/verify.ts';
import type { Backend } from '../backends/backend.ts';
import { knownBackends } from '../backends/registry.ts';
import { protectedAndIgnored } from '../checks/protect.ts';
import type { Settings } from '../config/settings.ts';
import type { EventOf, Unstamped } from '../events.ts';
import { CheckpointRefs } from '../git/refs.ts';
import { type Repository, recordsFolder } from '../git/repository.ts';
import { openWorkspace } from '../git/workspace.ts';
import { loadAgentFiles } from '../journal/agent-files.ts';
import { RunStore } from '../journal/store.ts';
import type { TaskKind } from '../loop/context.ts';
import { CODING } from '../loop/work.ts';
import { WRITING } from '../modes/write.ts';
import type { Preview } from '../preview/preview.ts';
import { stayAwake } from '../sandbox/awake.ts';
import { Processes } from '../sandbox/processes.ts';
import type { AgentFiles } from '../values.ts';
import type { WorkFolder } from './copies.ts';
import { openPreview } from './page.ts';

export type RunStart = Omit<Unstamped<EventOf<'run.started'>>, 'settings'>;

/** All that a run needs, known to work. */
export interface PreparedRun extends WorkFolder, VerifiedBackends {
  kind: TaskKind;
  preview: Preview | undefined;
}

/** Read from the project only as a run begins. Later the Worker may have changed them. */
async function agentFilesOf(repository: Repository, { run, writing }: RunStart): Promise<AgentFiles | undefined> {
  if (writing) return undefined;
  const store = new RunStore(recordsFolder(repository));
  return store.hasBegun(run) ? loadAgentFiles(store.folderOf(run)) : readAgentFiles(repository);
}

/** Sets a run up without a model call, and takes it all down once `work` is over. The caller holds the lock. */
export async function withPreparedRun<T>(
  { start, settings, ...run }: { repository: Repository; start: RunStart; settings: Settings; backends?: Backend[] },
  work: (prepared: PreparedRun) => Promise<T>,
): Promise<T> {
  const { dir, root, env } = run.repository;
  const { instructions, personas } = start;
  const kind = start.writing ? WRITING : CODING;
  const roles = [kind.worker, kind.evaluator(settings)];
  const backends = [...(run.backends ?? []), ...knownBackends(settings, env)];
  const processes = new Processes(env);
  // With the run's environment, even a long git command is found and ended after a kill -9.
  const repository = { ...run.repository, env: processes.env };
  let verified: VerifiedBackends | undefined;
  let preview: Preview | undefined;
  try {
    const opening = [
      sandboxFor(roles, settings, backends, env),
      openWorkspace(repository, new CheckpointRefs(repository, start.run), start.ignored),
      agentFilesOf(repository, start),
    ] as const;
    // If one fails, the others must not still be writing while the caller removes what was made.
    const [sandbox, workspace, agentFiles] = await Promise.allSettled(opening).then(() => Promise.all(opening));
    const opened = await openEnvironment({
      dir,
      root,
      name: start.run,
      settings,
      instructions,
      personas,
      sandbox,
      processes,
      readOnly: [...workspace.gitPaths, ...(await protectedAndIgnored(repository, settings.protect))],
    });
    const environment = { ...opened, agentFiles };
    preview = await openPreview(settings, environment);
    verified = await verifyBackends(roles, settings, backends, environment);
    stayAwake(processes);
    return await work({ ...verified, repository, workspace, environment, kind, preview });
  } finally {
    await Promise.all([verified?.assignments.close(), preview?.close()]);
    await processes.close();
  }
}
