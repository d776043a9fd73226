import type { RoleAssignments } from '../agents/assignments.ts';
import { AgentPool } from '../agents/pool.ts';
import type { AgentEnvironment } from '../backends/backend.ts';
import { findChecks } from '../checks/find.ts';
import { runCheck } from '../checks/run.ts';
import type { Settings } from '../config/settings.ts';
import type { Emit } from '../events.ts';
import { fileTimes } from '../git/file-times.ts';
import type { Repository } from '../git/repository.ts';
import type { Workspace } from '../git/workspace.ts';
import { catalogues } from '../i18n/index.ts';
import type { Secrets } from '../journal/secrets.ts';
import type { LoopContext } from '../loop/context.ts';
import { TurnObserver } from '../loop/turn-observer.ts';
import { OverflowFiles } from '../roles/overflow-files.ts';
import { findLeftRunning } from '../sandbox/left-running.ts';
import { reportRefusals } from './refusals.ts';
import type { RunState } from './state.ts';

/** A folder that a lane works in: the project itself, or a copy. */
export interface WorkFolder {
  repository: Repository;
  workspace: Workspace;
  environment: AgentEnvironment;
}

export type EndingRun = Omit<WorkFolder, 'workspace'> & { state: RunState; context: LoopContext };

export interface LaneParts
  extends WorkFolder,
    Pick<LoopContext, 'loop' | 'kind' | 'emit' | 'signal' | 'steering' | 'waitForAnswer' | 'page'> {
  settings: Settings;
  assignments: RoleAssignments;
  secrets: Secrets;
  /** The user may be editing these files too. */
  isShared: boolean;
}

/** Connects the loop to real agents, real checks and a real folder. */
export function openLoopContext(parts: LaneParts): LoopContext {
  const { repository, environment, assignments, secrets, isShared, settings, signal } = parts;
  const { dir, root, processes, promptFolder, policies } = environment;
  const times = fileTimes(repository);
  const marks = [`AGENTFORGE_OWNER=${processes.env.AGENTFORGE_OWNER}`, 'AGENTFORGE_ROLE=worker'];
  const observer = new TurnObserver({
    ...times,
    toolLagOf: (backend) => (isShared ? assignments.backendNamed(backend).toolLagMs : undefined),
    findLeftRunning: (since) => findLeftRunning(marks, since),
  });
  const emit: Emit = (event) => {
    if (event.type === 'turn.ended' && event.role === 'worker') environment.confinement.endTurn();
    observer.hear(event);
    parts.emit(event);
    if (event.type === 'tool.ended' && event.role === 'worker') refusals.inToolOutput(event.output, event.failed);
  };
  const noticed = new Set<string>();
  const notify: LoopContext['notify'] = (code, message, subject) => {
    if (noticed.has(`${code} ${subject}`)) return;
    if (subject !== undefined) noticed.add(`${code} ${subject}`);
    emit({ type: 'notice', code, text: message(catalogues[settings.lang]) });
  };
  const refusals = reportRefusals(environment, notify);
  const runner = { ...environment, policy: policies.write, timeoutMs: settings.checkTimeout, signal };

  return {
    ...parts,
    emit,
    times,
    observer,
    agents: new AgentPool(assignments, { settings, emit, signal }),
    overflow: new OverflowFiles(promptFolder, secrets),
    notify,
    findChecks: () => findChecks({ dir, root, env: processes.env }),
    async runCheck(command) {
      const ran = await runCheck(command, runner);
      if (ran.status !== 'passed') refusals.inFailedCheck(command, ran.output);
      return ran;
    },
  };
}
