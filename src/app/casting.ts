import { type Backend, TurnFailure } from '../backends/backend.ts';
import { findBackend } from '../backends/registry.ts';
import { describeFailure } from '../backends/remedy.ts';
import { Seat } from '../backends/seat.ts';
import { roleSettings, splitAssignment } from '../config/role-settings.ts';
import type { Settings } from '../config/settings.ts';
import { UsageError } from '../i18n/errors.ts';
import type { Message } from '../i18n/index.ts';
import personaTemplate from '../roles/prompts/persona.txt?raw';
import { identityOf, LANGUAGE_NAMES, type Role, render } from '../roles/role.ts';
import { type AwakeTimer, awakeTimer } from '../sandbox/awake.ts';
import type { Payer } from '../values.ts';
import type { Site } from './site.ts';

const START_TIMEOUT_MS = 60_000;

/** A role's own seat, then the fallback's. */
type Seats = [Seat, ...Seat[]];

/** Why a backend cannot play a role under these settings, if it cannot. */
function objection(
  { name, promptOnly, enforcesOffline, reportsCost }: Backend,
  role: Role,
  { offline, maxCost }: Settings,
): Message | undefined {
  if (promptOnly && role.access === 'write') return (t) => t.api.cannotEdit(name);
  if (offline && role.access === 'write' && !enforcesOffline) return (t) => t.setup.cannotBeOffline(name);
  return maxCost !== undefined && !reportsCost ? (t) => t.setup.reportsNoCost(name) : undefined;
}

async function prepare(seat: Seat): Promise<Payer> {
  let timer: AwakeTimer | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    timer = awakeTimer(
      () => START_TIMEOUT_MS,
      () => reject(new TurnFailure('silence', '')),
    );
  });
  try {
    return await Promise.race([seat.prepare(), tooSlow]);
  } catch (error) {
    if (!(error instanceof TurnFailure)) throw error;
    const passing = error.kind === 'transient' || error.kind === 'silence';
    throw new UsageError(
      passing ? (t) => t.setup.didNotStart(seat.backend.name, error.message) : describeFailure(error, seat.backend),
    );
  } finally {
    timer?.cancel();
  }
}

/** Decides which backend and model play each role at one site, and answers for their seats. */
export class Casting {
  readonly #all: Seat[] = [];
  readonly #prepared = new Map<string, Seats>();

  constructor(
    private readonly settings: Settings,
    private readonly backends: Backend[],
    private readonly site: Site,
  ) {}

  /** The same casting, for another folder. */
  at(site: Site): Casting {
    return new Casting(this.settings, this.backends, site);
  }

  backendOf({ name }: Pick<Role, 'name'>): Backend {
    return this.backendNamed(roleSettings(this.settings, name).backend ?? '');
  }

  backendNamed(name: string): Backend {
    return findBackend(name, this.backends);
  }

  /** Seats for one agent. `assignment` is a `BACKEND[:MODEL]` to use in place of the role's own. */
  take(role: Role, assignment?: string): Seats {
    const prepared = assignment === undefined ? this.#prepared.get(identityOf(role)) : undefined;
    if (prepared && this.#prepared.delete(identityOf(role))) return prepared;
    const { settings } = this;
    const own = assignment === undefined ? roleSettings(settings, role.name) : splitAssignment(assignment);
    const fallback = settings.fallback === undefined ? undefined : splitAssignment(settings.fallback);
    const differs = fallback && (fallback.backend !== own.backend || fallback.model !== own.model);
    return [this.#seat(role, own), ...(differs ? [this.#seat(role, fallback)] : [])];
  }

  /** Proves a role's program, flags and login before anything is paid for, and leaves its conversation ready. */
  async verify(role: Role): Promise<{ seat: Seat; payer: Payer }> {
    const seats = this.take(role);
    const [seat, ...fallbacks] = seats;
    const [payer] = await Promise.all([
      prepare(seat),
      ...fallbacks.map((fallback) => prepare(fallback).then(() => fallback.vacate())),
    ]);
    this.#prepared.set(identityOf(role), seats);
    return { seat, payer };
  }

  /** The same proof for an agent that may never be needed. */
  async tryOut(role: Role, assignment?: string): Promise<void> {
    const [seat] = this.take(role, assignment);
    await prepare(seat);
    await seat.vacate();
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((seat) => seat.vacate()));
  }

  #seat(role: Role, { backend: backendName = '', model }: { backend?: string; model?: string }): Seat {
    const { settings, site } = this;
    const backend = findBackend(backendName, this.backends);
    const refusal = objection(backend, role, settings);
    if (refusal) throw new UsageError(refusal);

    const { name, access, schema } = role;
    const { effort, temperature, topP, maxOutput, timeout = settings.idleTimeout } = roleSettings(settings, name);
    const persona = site.personas[name];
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
    const seat = new Seat(backend, {
      ...site,
      ...{ role: name, access, schema, system: system.filter(Boolean).join('\n\n'), policy: site.policies[access] },
      ...{ model, effort, temperature, topP, maxOutput, timeout },
      frequent: name === 'worker' || name === 'evaluator',
      research: settings.research && access === 'read',
      meterCost: settings.maxCost !== undefined,
    });
    this.#all.push(seat);
    return seat;
  }
}
