import type { Backend, TurnFailure } from '../backends/backend.ts';
import type { Settings } from '../config/settings.ts';
import type { Message } from '../i18n/index.ts';
import type { FailureKind } from '../values.ts';

const MAX_RETRIES = 3;
const BACK_OFF_FACTOR = 4;
/** How often to try a limit that came with no reset time. */
const LIMIT_POLL_MS = 15 * 60_000;
/** Clocks differ, and a request at the very second of the reset may still be refused. */
const RESET_MARGIN_MS = 1000;

export type Remedy =
  | { action: 'retry'; waitMs: number }
  | { action: 'start-over' }
  | { action: 'wait-for-limit'; until: number }
  | { action: 'give-up' };

/** What to do about a failure, given how many of its kind came just before it. */
export function remedyFor(
  { kind, resetsAt }: TurnFailure,
  before: number,
  { retryDelay }: Settings,
  now: number,
): Remedy {
  const backOff = retryDelay * BACK_OFF_FACTOR ** before;
  switch (kind) {
    case 'unreachable':
    case 'transient':
    case 'silence':
      return before < MAX_RETRIES ? { action: 'retry', waitMs: backOff } : { action: 'give-up' };
    case 'rate':
      return before < MAX_RETRIES
        ? { action: 'retry', waitMs: backOff }
        : { action: 'wait-for-limit', until: now + LIMIT_POLL_MS };
    case 'limit': {
      // A reset that has already passed must not turn the wait into a busy loop.
      const earliest = now + Math.min(backOff, LIMIT_POLL_MS);
      return {
        action: 'wait-for-limit',
        until: resetsAt ? Math.max(resetsAt + RESET_MARGIN_MS, earliest) : now + LIMIT_POLL_MS,
      };
    }
    case 'overflow':
    case 'cut-off':
    case 'unreadable':
      return before === 0 ? { action: 'start-over' } : { action: 'give-up' };
    default:
      return { action: 'give-up' };
  }
}

/** The backend's own words, and what the user can do about them. */
export const describeFailure =
  ({ kind, message }: { kind: FailureKind; message: string }, { name, install = '', login = '' }: Backend): Message =>
  (t) =>
    t.failure[kind]({ backend: name, detail: message, install, login });
