export const JOURNAL_FORMAT = 2;

/** An event as it was stored, before any schema has looked at it. */
export type StoredEvent = Record<string, unknown>;

/** Format 1 told a role's jobs apart by the key of the step: `ROLE.NUMBER`, with a dash in the number while deliberating. */
function topicOf(key: string): string {
  const [role = ''] = key.split('.');
  if (role === 'strategist') return key.includes('-') ? 'strategies' : 'plan';
  return { writer: 'draft', planner: 'split', evaluator: 'split-review' }[role] ?? role;
}

function fromFormat1({ key, ...event }: StoredEvent): StoredEvent {
  if (event.type === 'run.started' || event.type === 'run.resumed') return { ...event, format: JOURNAL_FORMAT };
  if (event.type === 'checkpoint' && key === undefined) return { ...event, unfinished: true };
  if (event.type !== 'advice') return event;
  const topic = topicOf(String(key));
  const about =
    topic === 'investigator' ? /^(.*?) \[(?:confirmed|refuted|unknown)\] /s.exec(String(event.text))?.[1] : undefined;
  return { ...event, topic, about };
}

/** Gives a run's events in today's format. A run that was resumed by a later release holds several. */
export function upgrade(events: StoredEvent[]): StoredEvent[] {
  const newer = events.findIndex(({ type, format }) => /^run\./.test(String(type)) && Number(format) > 1);
  const old = (newer === -1 ? events : events.slice(0, newer)).map(fromFormat1);

  // Format 1 kept the user's unread notes only in the event that ended a run.
  const last = old.findLastIndex(({ type, lane }) => type === 'run.ended' || (type === 'amendment' && !lane));
  const { unread, at } = old[last] ?? {};
  if (unread) old.splice(last, 0, { ...unread, type: 'message', at });
  return old.concat(events.slice(old.length - (unread ? 1 : 0)));
}
