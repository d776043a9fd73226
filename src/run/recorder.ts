import { join } from 'node:path';
import { type DurableEvent, durableEventSchema, type Emit, type ForgeEvent } from '../events.ts';
import { ActivityLog } from '../journal/activity-log.ts';
import { boundEvent } from '../journal/bound-event.ts';
import { holdsUserInput } from '../journal/event-fields.ts';
import { JournalWriter } from '../journal/file.ts';
import { SealedInput } from '../journal/sealed-input.ts';
import type { Secrets } from '../journal/secrets.ts';
import type { RunStore } from '../journal/store.ts';
import { WholeWords } from '../journal/whole-words.ts';
import { apply, type RunState } from './state.ts';

const DURABLE_TYPES = new Set<string>(durableEventSchema.options.map(({ shape }) => shape.type.value));
const isDurable = (event: ForgeEvent): event is DurableEvent => DURABLE_TYPES.has(event.type);

interface Recording {
  state: RunState;
  store: RunStore;
  env: NodeJS.ProcessEnv;
  secrets: Secrets;
  onEvent(event: ForgeEvent): void;
  /** Recording failed, as on a full disk. The run has to stop, and can still be heard. */
  onFault(error: unknown): void;
}

export interface Recorder {
  /** The main lane has no name. */
  emitFor(lane?: string): Emit;
  close(): void;
}

/** Every event passes through here, on its way to the state, the journal or the log, and the listener. */
export function openRecorder({ state, store, env, secrets, onEvent, onFault }: Recording): Recorder {
  const { run } = state.start;
  store.create(run);
  const journal = new JournalWriter(store.journalOf(run));
  const log = new ActivityLog(join(store.folderOf(run), 'activity.log'));
  const sealed = new SealedInput(store.folderOf(run), env);
  const words = new WholeWords();

  function record(plain: ForgeEvent): void {
    if (isDurable(plain)) apply(state, plain);
    const concealed = isDurable(plain) && holdsUserInput(plain) ? new Map<string, string>() : undefined;
    const event = secrets.conceal(plain, concealed);
    try {
      if (concealed) sealed.add(concealed);
      const stored = isDurable(event) && boundEvent(event);
      if (stored) journal.append(stored);
      if (stored !== event) log.write(event);
    } catch (error) {
      onFault(error);
    }
    onEvent(event);
  }

  return {
    emitFor: (lane) => (event) =>
      words.pass({ ...event, at: Date.now(), ...(lane && { lane }) } as ForgeEvent).forEach(record),
    close: () => journal.close(),
  };
}
