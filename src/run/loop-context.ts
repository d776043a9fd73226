import type { RoleAssignments } from '../agents/assignments.ts';
import { AgentPool } from '../agents/pool.ts';
import { findChecks } from '../checks/find.ts';
import type { CheckRunner } from '../checks/runner.ts';
import type { Settings } from '../config/settings.ts';
import type { Emit } from '../events.ts';
import { fileTimes } from '../git/file-times.ts';
import { catalogues } from '../i18n/index.ts';
import type { Secrets } from '../journal/secrets.ts';
import type { LoopContext } from '../loop/context.ts';
import { TurnObserver } from '../loop/turn-observer.ts';
import { OverflowFiles } from '../roles/overflow-files.ts';
import { findLeftRunning } from '../sandbox/left-running.ts';
import type { Copies, WorkFolder } from './copies.ts';
import { reportRefusals } from './refusals.ts';
import type { RunState } from './state.ts';

export type EndingRun = Omit<WorkFolder, 'workspace'> & { state: RunState; context: LoopContext };

export interface LaneParts
  extends WorkFolder,
    Pick<LoopContext, 'loop' | 'kind' | 'emit' | 'signal' | 'steering' | 'waitForAnswer' | 'page'> {
  settings: Settings;
  assignments: RoleAssignments;
  secrets: Secrets;
  copies: Copies;
  /** The user may be editing these files too. */
  isShared: boolean;
}

/** Connects the loop to real agents, real checks and a real folder. */
export function openLoopContext(parts: LaneParts): LoopContext {
  const { repository, environment, assignments, secrets, copies, isShared, settings, signal } = parts;
  const { dir, root, processes, promptFolder } = environment;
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
    if (event.type === 'tool.ended' && event.role === 'worker')
      refusals.inToolOutput(environment, event.output, event.failed);
  };
  const noticed = new Set<string>();
  const notify: LoopContext['notify'] = (code, message, subject) => {
    if (noticed.has(`${code} ${subject}`)) return;
    if (subject !== undefined) noticed.add(`${code} ${subject}`);
    emit({ type: 'notice', code, text: message(catalogues[settings.lang]) });
  };
  const refusals = reportRefusals(notify);
  refusals.watch(environment);
  const runnerFor = (purpose: 'checks' | 'trials'): CheckRunner =>
    copies.runnerFor(purpose, settings, {
      repository,
      conceal: (text) => secrets.conceal(text),
      onOpen: ({ place }) => refusals.watch(place.inside),
      onStart: (command) => emit({ type: 'check.started', command }),
      onFailure: ({ command, output }, { place }) =>
        purpose === 'checks' && refusals.inFailedCheck(place.inside, command, output),
    });

  return {
    ...parts,
    emit,
    times,
    observer,
    agents: new AgentPool(assignments, { settings, emit, signal }),
    overflow: new OverflowFiles(promptFolder, secrets),
    notify,
    findChecks: () => findChecks({ dir, root, env: processes.env }),
    checks: runnerFor('checks'),
    withTrialCopy(work) {
      const runner = runnerFor('trials');
      return work(runner).finally(() => runner.close());
    },
    saveIgnoredFiles: async () => void (await copies.ignored.save()),
    baselines: new OverflowFiles(environment.state, secrets, 'baseline-'),
  };
}
