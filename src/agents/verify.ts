import { ModelNeededError } from '../backends/api/index.ts';
import type { AgentEnvironment, Backend } from '../backends/backend.ts';
import { CODING_CLIS, findBackend } from '../backends/registry.ts';
import { roleSettings, splitAssignment } from '../config/role-settings.ts';
import type { Settings } from '../config/settings.ts';
import { UsageError } from '../errors.ts';
import type { EventOf, Unstamped } from '../events.ts';
import { READER, type Role } from '../roles/role.ts';
import { NO_SANDBOX, openSandbox, type Sandbox } from '../sandbox/sandbox.ts';
import { RoleAssignments } from './assignments.ts';

export interface VerifiedBackends {
  assignments: RoleAssignments;
  /** With the backend filled in, if it was left to us. */
  settings: Settings;
  ready: Unstamped<EventOf<'role.ready'>>[];
}

/** No coding CLI is both installed and logged in. */
export class NoBackendError extends UsageError {}

/** The `BACKEND[:MODEL]`s that this run's mode may give the Worker's role to. */
function otherWorkers({ mode, compete, strongerModel }: Settings): string[] {
  if (mode === 'adaptive') return [...new Set([...compete, ...(strongerModel ? [strongerModel] : [])])];
  return mode === 'deepthink' ? [...new Set(compete)] : [];
}

const extraBackends = (settings: Settings): string[] =>
  [
    settings.fallback,
    ...otherWorkers(settings),
    ...Object.values(settings.roles).map(({ backend }) => backend),
  ].flatMap((name) => name ?? []);

/** Agents that the settings name, and that are needed later if at all. */
function standbyAgents(settings: Settings, needed: Role[]): [Role, string?][] {
  const { roles } = settings;
  const workers = needed
    .filter(({ access }) => access === 'write')
    .flatMap((role) => otherWorkers(settings).map((name): [Role, string] => [role, name]));
  const assigned = Object.keys(roles).filter(
    (name) => roles[name]?.backend && !needed.some((role) => role.name === name),
  );
  return [...workers, ...assigned.map((name): [Role] => [{ ...READER, name, system: name }])];
}

async function verifyAll(
  roles: Role[],
  settings: Settings,
  backends: Backend[],
  environment: AgentEnvironment,
): Promise<VerifiedBackends> {
  const assignments = new RoleAssignments(settings, backends, environment);
  const verify = async (role: Role): Promise<VerifiedBackends['ready'][number]> => {
    const { session, payer } = await assignments.verify(role);
    return { type: 'role.ready', role: role.name, backend: session.backend.name, model: session.setup.model, payer };
  };
  try {
    const [ready] = await Promise.all([
      Promise.all(roles.map(verify)),
      ...standbyAgents(settings, roles).map((part) => assignments.verifyStandby(...part)),
    ]);
    return { assignments, settings, ready };
  } catch (error) {
    await assignments.close();
    throw error;
  }
}

/** Verifies each role on its backend. With none named, it takes the first CLI that is installed and logged in. */
export async function verifyBackends(
  roles: Role[],
  settings: Settings,
  backends: Backend[],
  environment: AgentEnvironment,
): Promise<VerifiedBackends> {
  const { workerBackend, evalBackend } = settings;
  const named = [workerBackend, evalBackend, ...extraBackends(settings)];
  for (const name of named) if (name !== undefined) findBackend(splitAssignment(name).backend, backends);
  if (workerBackend !== undefined) return verifyAll(roles, settings, backends, environment);

  const refusals = new Map<string, UsageError>();
  for (const { name } of CODING_CLIS) {
    try {
      return await verifyAll(roles, { ...settings, workerBackend: name }, backends, environment);
    } catch (error) {
      if (!(error instanceof UsageError) || error instanceof ModelNeededError) throw error;
      refusals.set(error.message, error);
    }
  }
  throw new NoBackendError((t) => t.setup.noUsableCli([...refusals.values()].map(({ say }) => say(t))));
}

/** The sandbox, unless it is switched off or there is nothing to confine: no check, and no agent but models with no tools. */
export async function sandboxFor(
  roles: Role[],
  settings: Settings,
  backends: Backend[],
  env: NodeJS.ProcessEnv,
): Promise<Sandbox> {
  const isHarmless = (name: string | undefined): boolean =>
    name !== undefined && findBackend(splitAssignment(name).backend, backends).promptOnly === true;
  const names = [...roles.map(({ name }) => roleSettings(settings, name).backend), ...extraBackends(settings)];
  return settings.noSandbox || names.every(isHarmless) ? NO_SANDBOX : openSandbox(env);
}
