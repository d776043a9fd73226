import type { DurableEvent } from '../events.ts';
import { clip } from '../text/clip.ts';
import { EXACT_FIELDS, holdsUserInput } from './event-fields.ts';

const MAX_EVENT_CHARS = 64_000;
const SHORTEST_TEXT = 500;

/** Cuts each text to `limit`, and each list to as many items as that many of the shortest texts would fill. */
function cut(value: unknown, limit: number): unknown {
  if (typeof value === 'string') return clip(value, limit);
  if (Array.isArray(value)) return value.slice(0, MAX_EVENT_CHARS / SHORTEST_TEXT).map((item) => cut(item, limit));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, EXACT_FIELDS.has(name) ? item : cut(item, limit)]),
  );
}

const sizeOf = (event: unknown): number =>
  JSON.stringify(event, (name, value) => (EXACT_FIELDS.has(name) ? undefined : value)).length;

/** The event as the journal keeps it: itself if it fits, and otherwise with its longest texts cut. */
export function boundEvent(event: DurableEvent): DurableEvent {
  if (holdsUserInput(event)) return event;
  let bounded: unknown = event;
  for (let limit = MAX_EVENT_CHARS / 2; limit >= SHORTEST_TEXT && sizeOf(bounded) > MAX_EVENT_CHARS; limit /= 2)
    bounded = cut(event, limit);
  return bounded as DurableEvent;
}
