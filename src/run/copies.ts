import { join } from 'node:path';
import type { AgentEnvironment } from '../backends/backend.ts';
import { CheckRunner, type RunnerPlan } from '../checks/runner.ts';
import type { Settings } from '../config/settings.ts';
import { IgnoredFiles } from '../copy/ignored-files.ts';
import { withoutOpenedWrites } from '../copy/place.ts';
import { ProjectCopy } from '../copy/project-copy.ts';
import { RunObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import type { Workspace } from '../git/workspace.ts';
import { isWorkersTime } from '../loop/file-ownership.ts';
import type { RunState } from './state.ts';

/** A folder that a lane works in: the project itself, or a copy. */
export interface WorkFolder {
  repository: Repository;
  workspace: Workspace;
  environment: AgentEnvironment;
}

/** Makes the copies that checks and the Evaluator's commands run in. Those of a lane are of the project too, at the lane's tree. */
export class Copies {
  readonly ignored: IgnoredFiles;

  constructor(
    private readonly project: WorkFolder,
    private readonly state: RunState,
    private readonly signal: AbortSignal,
  ) {
    this.ignored = new IgnoredFiles({
      repository: project.repository,
      folder: join(project.environment.state, 'ignored'),
      uncovered: project.workspace.uncovered,
      isWorkersTime: (at) => isWorkersTime(state.main.files, at),
    });
  }

  runnerFor(
    purpose: 'checks' | 'trials',
    settings: Settings,
    plan: Omit<RunnerPlan, 'openCopy' | 'promptFolder'> & { onOpen(copy: ProjectCopy): void },
  ): CheckRunner {
    const { project, state, signal, ignored } = this;
    const { repository, workspace, environment } = project;
    const openCopy = async (): Promise<ProjectCopy> => {
      const copy = await ProjectCopy.open({
        repository,
        workspace,
        signal,
        ignored,
        project: environment,
        settings: purpose === 'trials' ? withoutOpenedWrites(settings) : settings,
        objects: new RunObjects(repository, state.start.run).folder,
        startedAt: state.start.at,
        base: () => state.main.base,
      });
      plan.onOpen(copy);
      return copy;
    };
    return new CheckRunner({ ...plan, openCopy, promptFolder: environment.promptFolder });
  }
}
