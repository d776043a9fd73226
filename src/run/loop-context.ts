import { Agent } from '../agents/agent.ts';
import type { RoleAssignments } from '../agents/assignments.ts';
import type { AgentEnvironment } from '../agents/environment.ts';
import { AgentPool } from '../agents/pool.ts';
import { findChecks } from '../checks/find.ts';
import { type CheckRunner, runCheck, sandboxAdvice } from '../checks/run.ts';
import { CheckSuite } from '../checks/suite.ts';
import type { Settings } from '../config/settings.ts';
import type { Lane } from '../events.ts';
import type { FileTimes } from '../git/file-times.ts';
import type { Workspace } from '../git/workspace.ts';
import { catalogues } from '../i18n/index.ts';
import type { Secrets } from '../journal/secrets.ts';
import type { Ask, LoopContext } from '../loop/context.ts';
import { TurnObserver } from '../loop/turn-observer.ts';
import { researchFor } from '../research/research.ts';
import { OverflowFiles } from '../roles/overflow-files.ts';
import { findLeftRunning } from '../sandbox/left-running.ts';
import type { Inbox } from './control.ts';

const CHECK_OUTPUT_BUDGET = 6000;

export interface LaneParts {
  lane: Lane;
  settings: Settings;
  environment: AgentEnvironment;
  workspace: Workspace;
  times: FileTimes;
  /** The main lane works in the user's own files. */
  inUsersFiles: boolean;
  assignments: RoleAssignments;
  secrets: Secrets;
  inbox: Inbox;
  ask: Ask;
  signal: AbortSignal;
}

/** Connects the loop to real agents, real checks and a real folder. */
export function laneWorld(parts: LaneParts): LoopContext {
  const { lane, settings, environment, workspace, times, assignments, secrets, inbox, ask, signal } = parts;
  const { dir, root, sandbox, processes } = environment;
  const observer = new TurnObserver({
    ...times,
    // Nobody but its Worker writes in a draft or in a parallel lane's copy.
    toolLagOf: (name) =>
      parts.inUsersFiles && lane.name === undefined ? assignments.backendNamed(name).toolLagMs : undefined,
    findLeftRunning: (since) =>
      findLeftRunning([`AGENTFORGE_OWNER=${processes.env.AGENTFORGE_OWNER}`, 'AGENTFORGE_ROLE=worker'], since),
  });
  const emit: Lane['emit'] = (event) => {
    observer.hear(event);
    lane.emit(event);
  };
  const t = catalogues[settings.lang];
  const notify: LoopContext['notify'] = (code, message) => emit({ type: 'notice', code, text: message(t) });
  const handouts = new OverflowFiles(environment.handouts, secrets);
  const runner: CheckRunner = {
    dir,
    sandbox,
    policy: environment.policies.write,
    processes,
    timeoutMs: settings.checkTimeout,
    signal,
  };

  const suite = new CheckSuite({
    given: settings.check,
    find: () => (settings.noCheck || settings.check.length > 0 ? [] : findChecks({ dir, root, env: processes.env })),
    async run(command, slot) {
      const ran = await runCheck(command, runner);
      const output = handouts.fit(`check-${slot + 1}.log`, ran.output.trim(), CHECK_OUTPUT_BUDGET);
      return { ...ran, output, advice: sandboxAdvice(command, ran.output, runner) };
    },
    emit,
    notify,
  });
  const agents = new AgentPool(
    (role, assignment) => new Agent(assignments.take(role, assignment), { settings, emit, signal }),
    emit,
    researchFor(settings, emit, signal),
  );
  return {
    ...lane,
    settings,
    t,
    workspace,
    observer,
    suite,
    agents,
    handouts,
    inbox: inbox.reader(),
    ask,
    notify,
    signal,
    isPromptOnly: (name) => assignments.backendOf({ name }).promptOnly === true,
  };
}
