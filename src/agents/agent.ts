import { setTimeout as delay } from 'node:timers/promises';
import { type Image, TurnFailure } from '../backends/backend.ts';
import type { Settings } from '../config/settings.ts';
import { RunStop } from '../errors.ts';
import type { Emit, EventOf, Unstamped } from '../events.ts';
import type { FailureKind } from '../values.ts';
import { describeFailure, remedyFor } from './remedy.ts';
import type { BackendSession } from './session.ts';
import { TurnWatch } from './turn-watch.ts';

const CLOCK_CHECK_MS = 30_000;
const MAX_MESSAGE_CHARS = 2000;
/** An attempt that finished this many tool calls did real work, so the failures before it are forgotten. */
const TOOLS_OF_REAL_WORK = 5;
const MAX_COUNT_RESETS = 10;

export interface TurnRequest {
  /** `after` is the kind of failure that ended the attempt before this one. */
  prompt(situation: { isNew: boolean; after?: FailureKind }): string;
  images?: Image[];
  /** Continues an earlier turn's conversation. */
  conversation?: string;
  /** Whether a reply can be used. One that cannot is asked for once more. */
  accept?(reply: string): boolean;
  /** Ends the turn early without ending the run. */
  cutShort?: AbortSignal;
}

export type TurnResult = Omit<Unstamped<EventOf<'turn.ended'>>, 'type'>;

export interface AgentContext {
  settings: Settings;
  emit: Emit;
  signal: AbortSignal;
}

type Attempt = { result: TurnResult } | { failure: TurnFailure; watch: TurnWatch; conversation: string | undefined };

/** Plays one role. Retrying, waiting out a limit and falling back are written here, once, for every backend. */
export class Agent {
  isBusy = false;

  /** The role's own session comes first, and then the fallback's. */
  constructor(
    readonly sessions: [BackendSession, ...BackendSession[]],
    private readonly context: AgentContext,
  ) {}

  takeTurn(request: TurnRequest): Promise<TurnResult> {
    this.isBusy = true;
    return this.#tryUntilDone(request).finally(() => {
      this.isBusy = false;
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.sessions.map((session) => session.close()));
  }

  async #tryUntilDone(request: TurnRequest): Promise<TurnResult> {
    const { settings, signal } = this.context;
    const failures = new Map<FailureKind, number>();
    let resets = 0;
    let { conversation } = request;
    let after: FailureKind | undefined;
    let limit: { since: number; failure: TurnFailure } | undefined;

    for (;;) {
      signal.throwIfAborted();
      const session = await this.#freeSession(limit);
      const attempt = await this.#attempt(session, { ...request, conversation }, after);
      if ('result' in attempt) return attempt.result;
      signal.throwIfAborted();

      const { failure, watch } = attempt;
      after = failure.kind;
      const gotFurther = watch.heard && session.setup.keepsProgress;
      if (gotFurther && after === 'rate') failures.delete(after);
      if (gotFurther && watch.toolsEnded >= TOOLS_OF_REAL_WORK && resets++ < MAX_COUNT_RESETS) failures.clear();
      const remedy = remedyFor(failure, failures.get(after) ?? 0, settings, Date.now());
      failures.set(after, (failures.get(after) ?? 0) + 1);
      conversation = remedy.action === 'start-over' ? undefined : attempt.conversation;

      if (remedy.action === 'give-up') throw new RunStop('failed', describeFailure(failure, session.backend));
      if (remedy.action === 'retry') await this.#wait('retry', Date.now() + remedy.waitMs);
      if (remedy.action === 'wait-for-limit') {
        session.limitedUntil = remedy.until;
        limit = { since: gotFurther ? Date.now() : (limit?.since ?? Date.now()), failure };
      }
    }
  }

  async #attempt(session: BackendSession, request: TurnRequest, after: FailureKind | undefined): Promise<Attempt> {
    const { emit, signal } = this.context;
    const { role, keepsConversation } = session.setup;
    const backend = session.backend.name;
    const started = Date.now();
    const watch = new TurnWatch(
      (activity) => emit({ ...activity, role }),
      request.cutShort ? [signal, request.cutShort] : [signal],
      session.setup.timeout,
    );
    const spent = () => ({ role, backend, usage: watch.usage, ms: Date.now() - started });

    emit({ type: 'turn.started', role, backend });
    try {
      const reply = await session.send((isNew) => request.prompt({ isNew, after }), request, watch);
      if (request.accept?.(reply) === false) throw new TurnFailure('unreadable', reply);
      return { result: { ...spent(), conversation: session.conversation ?? '', reply } };
    } catch (error) {
      const conversation = keepsConversation && watch.heard ? session.conversation : request.conversation;
      await session.close();
      if (!(error instanceof TurnFailure)) throw error;
      if (request.cutShort?.aborted && !signal.aborted)
        return { result: { ...spent(), conversation: conversation ?? '', reply: '', cutShort: true } };
      error.message = error.message.slice(0, MAX_MESSAGE_CHARS);
      emit({ type: 'turn.failed', ...spent(), kind: error.kind, message: error.message, conversation });
      return { failure: error, watch, conversation };
    } finally {
      watch.end();
    }
  }

  /** The first session that no limit holds, after waiting for one if need be. */
  async #freeSession(limit: { since: number; failure: TurnFailure } | undefined): Promise<BackendSession> {
    const free = this.sessions.find(({ limitedUntil }) => limitedUntil <= Date.now());
    if (free) return free;
    const soonest = this.sessions.reduce((best, session) =>
      session.limitedUntil < best.limitedUntil ? session : best,
    );
    const { maxWait } = this.context.settings;
    if (soonest.limitedUntil - (limit?.since ?? Date.now()) > maxWait) {
      throw new RunStop('limit', (t) =>
        t.run.limitOutlastsWait(soonest.backend.name, limit?.failure.message ?? '', maxWait),
      );
    }
    await this.#wait('limit', soonest.limitedUntil);
    return soonest;
  }

  async #wait(cause: 'retry' | 'limit', until: number): Promise<void> {
    const { emit, signal } = this.context;
    emit({ type: 'wait.started', role: this.sessions[0].setup.role, cause, until });
    // Timers stand still while a laptop sleeps, and the limit's clock does not.
    while (Date.now() < until) {
      await delay(Math.min(until - Date.now(), CLOCK_CHECK_MS), undefined, { signal }).catch(() =>
        signal.throwIfAborted(),
      );
    }
  }
}
