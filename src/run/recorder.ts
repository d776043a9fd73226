import { join } from 'node:path';
import { type DurableEvent, durableEventSchema, type ForgeEvent, type Lane } from '../events.ts';
import { ActivityLog } from '../journal/activity-log.ts';
import { boundEvent, holdsUserInput } from '../journal/bound-event.ts';
import { JournalWriter } from '../journal/file.ts';
import type { SealedInput } from '../journal/sealed-input.ts';
import type { Secrets } from '../journal/secrets.ts';
import type { RunStore } from '../journal/store.ts';
import { WholeWords } from '../journal/whole-words.ts';
import { Tally } from './totals.ts';

const DURABLE_TYPES = new Set<string>(durableEventSchema.options.map(({ shape }) => shape.type.value));
const isDurable = (event: ForgeEvent): event is DurableEvent => DURABLE_TYPES.has(event.type);

interface Recording {
  store: RunStore;
  run: string;
  /** The events of earlier attempts at this run. */
  history: DurableEvent[];
  secrets: Secrets;
  sealed: SealedInput;
  onEvent(event: ForgeEvent): void;
  /** Recording failed, as on a full disk. The run has to stop, and can still be heard. */
  onFault(error: unknown): void;
}

/** Every event passes through here, on its way to the journal or the log, the tally and the listener. */
export class Recorder {
  readonly tally: Tally;
  readonly #journal: JournalWriter;
  readonly #log: ActivityLog;
  readonly #words = new WholeWords();
  /** The steps still to replay, by lane. */
  readonly #replays = new Map<string | undefined, Map<string, DurableEvent>>();
  readonly #outlets: Pick<Recording, 'secrets' | 'sealed' | 'onEvent' | 'onFault'>;

  constructor({ store, run, history, ...outlets }: Recording) {
    store.create(run);
    this.#outlets = outlets;
    this.#journal = new JournalWriter(store.journalOf(run));
    this.#log = new ActivityLog(join(store.folderOf(run), 'activity.log'));
    this.tally = Tally.of(history);
    for (const event of history) {
      if (event.key !== undefined) this.#replaysOf(event.lane).set(`${event.type}/${event.key}`, event);
    }
  }

  /** The main lane has no name. */
  lane(lane?: string): Lane {
    const replays = this.#replaysOf(lane);
    const record = (unstamped: object): ForgeEvent => {
      const event = { ...unstamped, at: Date.now(), ...(lane && { lane }) } as ForgeEvent;
      for (const whole of this.#words.pass(event)) this.#record(whole);
      return event;
    };
    const step = async (type: string, key: string | number, work: () => Promise<object>): Promise<ForgeEvent> => {
      const replayed = replays.get(`${type}/${key}`);
      replays.delete(`${type}/${key}`);
      return replayed ?? record({ type, ...(await work()), key: String(key) });
    };
    const stepIf = async (
      due: boolean,
      ...[type, key, work]: Parameters<typeof step>
    ): Promise<ForgeEvent | undefined> =>
      replays.has(`${type}/${key}`) || (due && replays.size === 0) ? step(type, key, work) : undefined;
    return { name: lane, emit: record, step, stepIf } as Lane;
  }

  close(): void {
    this.#journal.close();
  }

  #replaysOf(lane: string | undefined): Map<string, DurableEvent> {
    const replays = this.#replays.get(lane) ?? new Map();
    this.#replays.set(lane, replays);
    return replays;
  }

  #record(plain: ForgeEvent): void {
    const { secrets, sealed, onEvent, onFault } = this.#outlets;
    if (isDurable(plain)) this.tally.add(plain);
    const concealed = isDurable(plain) && holdsUserInput(plain) ? new Map<string, string>() : undefined;
    const event = secrets.conceal(plain, concealed);
    try {
      if (concealed) sealed.add(concealed);
      const stored = isDurable(event) && boundEvent(event);
      if (stored) this.#journal.append(stored);
      if (stored !== event) this.#log.write(event);
    } catch (error) {
      onFault(error);
    }
    onEvent(event);
  }
}
