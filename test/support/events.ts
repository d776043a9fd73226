export const parseEvents = (stdout: string) =>
  stdout.split('\n').flatMap((line) => (line === '' ? [] : JSON.parse(line)));

export function viewOf(events: any[]) {
  const of = (type: string) => events.filter((event) => event.type === type);
  return {
    events,
    of,
    ended: events.at(-1),
    verdicts: of('verdict').map(({ verdict }) => verdict),
    notices: of('notice')
      .map(({ text }) => text)
      .join('\n'),
  };
}
