import { setMaxListeners } from 'node:events';
import { deferred } from '../deferred.ts';
import type { Amendment } from '../values.ts';

/** One lane's view of the inbox. Each lane gets every message, once. */
export interface InboxReader {
  readonly pending: boolean;
  /** Fires when the user wants the turn under way to stop and hear them. */
  readonly urgent: AbortSignal;
  take(): Amendment;
  /** Resolves at once unless the run is paused. */
  whenUnpaused(signal: AbortSignal): Promise<void>;
}

function urgency(): AbortController {
  const controller = new AbortController();
  // Every lane's turn listens to it.
  setMaxListeners(0, controller.signal);
  return controller;
}

/** How a user steers a run that is under way. */
export class Inbox {
  #messages: Amendment[] = [];
  #record: ((message: Amendment) => void) | undefined;
  #urgent = urgency();
  #pause: ReturnType<typeof deferred<void>> | undefined;

  get paused(): boolean {
    return this.#pause !== undefined;
  }

  /** Reaches the Worker at its next turn, and the Evaluator too. */
  note(text: string): void {
    this.#receive({ notes: [text], checks: [] });
  }

  addCheck(command: string): void {
    this.#receive({ notes: [], checks: [command] });
  }

  /** Stops the Worker's turn, which then goes on in the same conversation with the notes so far. */
  interrupt(): void {
    this.#urgent.abort();
    this.#urgent = urgency();
  }

  /** A paused run finishes its iteration and then waits. */
  setPaused(paused: boolean): void {
    if (!paused) this.#pause?.resolve();
    this.#pause = paused ? (this.#pause ?? deferred()) : undefined;
  }

  /** Has each message recorded as it arrives, until the returned function is called. `unread` is recorded already. */
  attach(unread: Amendment, record: (message: Amendment) => void): () => void {
    this.#messages.forEach(record);
    if (unread.notes.length + unread.checks.length > 0) this.#messages.unshift(unread);
    this.#record = record;
    return () => {
      [this.#messages, this.#record] = [[], undefined];
    };
  }

  #receive(message: Amendment): void {
    this.#messages.push(message);
    this.#record?.(message);
  }

  reader(): InboxReader {
    const inbox = this;
    let position = 0;
    return {
      get pending() {
        return position < inbox.#messages.length;
      },
      get urgent() {
        return inbox.#urgent.signal;
      },
      take() {
        const unread = inbox.#messages.slice(position);
        position = inbox.#messages.length;
        return {
          notes: unread.flatMap(({ notes }) => notes),
          checks: unread.flatMap(({ checks }) => checks),
        };
      },
      async whenUnpaused(signal) {
        if (!inbox.#pause || signal.aborted) return;
        const unpause = (): void => inbox.setPaused(false);
        signal.addEventListener('abort', unpause);
        await inbox.#pause.promise;
        signal.removeEventListener('abort', unpause);
      },
    };
  }
}
