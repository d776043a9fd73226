import type { AgentEnvironment } from '../backends/backend.ts';
import { type Backend, TurnFailure } from '../backends/backend.ts';
import { findBackend } from '../backends/registry.ts';
import { roleSettings, splitAssignment } from '../config/role-settings.ts';
import type { Settings } from '../config/settings.ts';
import { UsageError } from '../errors.ts';
import type { Message } from '../i18n/index.ts';
import personaTemplate from '../roles/prompts/persona.txt?raw';
import { render } from '../roles/render.ts';
import { identityOf, LANGUAGE_NAMES, type Role } from '../roles/role.ts';
import { type AwakeTimer, awakeTimer } from '../sandbox/awake.ts';
import type { Payer } from '../values.ts';
import { describeFailure } from './remedy.ts';
import { BackendSession } from './session.ts';

const START_TIMEOUT_MS = 60_000;

/** A role's own session, then the fallback's. */
type Sessions = [BackendSession, ...BackendSession[]];

/** Why a backend cannot play a role under these settings, if it cannot. */
function whyUnfit(
  { name, promptOnly, enforcesOffline, reportsCost }: Backend,
  role: Role,
  { offline, maxCost }: Settings,
): Message | undefined {
  if (promptOnly && role.tools === 'all') return (t) => t.api.cannotEdit(name);
  if (offline && role.access === 'write' && !enforcesOffline) return (t) => t.setup.cannotBeOffline(name);
  return maxCost !== undefined && !reportsCost ? (t) => t.setup.reportsNoCost(name) : undefined;
}

async function prepare(session: BackendSession): Promise<Payer> {
  let timer: AwakeTimer | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    timer = awakeTimer(
      () => START_TIMEOUT_MS,
      () => reject(new TurnFailure('silence', '')),
    );
  });
  try {
    return await Promise.race([session.prepare(), tooSlow]);
  } catch (error) {
    if (!(error instanceof TurnFailure)) throw error;
    const passing = error.kind === 'transient' || error.kind === 'silence';
    throw new UsageError(
      passing
        ? (t) => t.setup.didNotStart(session.backend.name, error.message)
        : describeFailure(error, session.backend),
    );
  } finally {
    timer?.cancel();
  }
}

/** Decides which backend and model play each role in one folder, and closes their sessions. */
export class RoleAssignments {
  readonly #all: BackendSession[] = [];
  readonly #prepared = new Map<string, Sessions>();

  constructor(
    private readonly settings: Settings,
    private readonly backends: Backend[],
    private readonly environment: AgentEnvironment,
  ) {}

  /** The same assignments, for another folder. */
  at(environment: AgentEnvironment): RoleAssignments {
    return new RoleAssignments(this.settings, this.backends, environment);
  }

  backendOf({ name }: Pick<Role, 'name'>): Backend {
    return this.backendNamed(roleSettings(this.settings, name).backend ?? '');
  }

  backendNamed(name: string): Backend {
    return findBackend(name, this.backends);
  }

  /** Sessions for one agent. `assignment` is a `BACKEND[:MODEL]` to use in place of the role's own. */
  take(role: Role, assignment?: string): Sessions {
    const prepared = assignment === undefined ? this.#prepared.get(identityOf(role)) : undefined;
    if (prepared && this.#prepared.delete(identityOf(role))) return prepared;
    const { settings } = this;
    const own = assignment === undefined ? roleSettings(settings, role.name) : splitAssignment(assignment);
    const fallback = settings.fallback === undefined ? undefined : splitAssignment(settings.fallback);
    const differs = fallback && (fallback.backend !== own.backend || fallback.model !== own.model);
    return [this.#session(role, own), ...(differs ? [this.#session(role, fallback)] : [])];
  }

  /** Proves a role's program, flags and login before anything is paid for, and leaves its conversation ready. */
  async verify(role: Role): Promise<{ session: BackendSession; payer: Payer }> {
    const sessions = this.take(role);
    const [session, ...fallbacks] = sessions;
    const [payer] = await Promise.all([
      prepare(session),
      ...fallbacks.map((fallback) => prepare(fallback).then(() => fallback.close())),
    ]);
    this.#prepared.set(identityOf(role), sessions);
    return { session, payer };
  }

  /** The same proof for an agent that may never be needed. */
  async verifyStandby(role: Role, assignment?: string): Promise<void> {
    const [session] = this.take(role, assignment);
    await prepare(session);
    await session.close();
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((session) => session.close()));
  }

  #session(role: Role, { backend: backendName = '', model }: { backend?: string; model?: string }): BackendSession {
    const { settings, environment } = this;
    const backend = findBackend(backendName, this.backends);
    const refusal = whyUnfit(backend, role, settings);
    if (refusal) throw new UsageError(refusal);

    const { name, access, tools, keepsConversation, keepsProgress, schema } = role;
    const { effort, temperature, topP, maxOutput, timeout = settings.idleTimeout } = roleSettings(settings, name);
    const persona = environment.personas[name];
    const system = [
      role.system &&
        render(role.system, {
          ...role.values,
          preview: settings.preview,
          research: settings.research,
          language: LANGUAGE_NAMES[settings.lang],
        }),
      persona && render(personaTemplate, { persona }),
    ];
    const session = new BackendSession(backend, {
      ...environment,
      role: name,
      access,
      tools,
      keepsConversation,
      keepsProgress,
      schema,
      system: system.filter(Boolean).join('\n\n'),
      policy: environment.policies[access],
      model,
      effort,
      temperature,
      topP,
      maxOutput,
      timeout,
      frequent: name === 'worker' || name === 'evaluator',
      research: settings.research && tools === 'reading',
      meterCost: settings.maxCost !== undefined,
    });
    this.#all.push(session);
    return session;
  }
}
