import type { DurableEvent } from '../events.ts';
import { CLOCK_GRAIN_MS } from '../git/file-times.ts';

/** Who changed which file, by paths from the run's folder. */
export interface FileOwnership {
  worker: Set<string>;
  /** Those of the Worker's that the user could have changed just as well. */
  doubtful: Set<string>;
  /** What the user has changed since the run began, and what they had not committed then. */
  user: Set<string>;
  uncommitted: Set<string>;
  /** What the checks made, and nobody has edited since. It is nobody's work. */
  generated: Set<string>;
  everGenerated: Set<string>;
  /** What the checks or the preview's server are known to rewrite every time. */
  rewritten: Set<string>;
  /** When the Worker could write. An ignored file is in no checkpoint, so only its time tells whose it is. */
  turns: { from: number; to?: number }[];
}

export const noOwners = (): FileOwnership => ({
  worker: new Set(),
  doubtful: new Set(),
  user: new Set(),
  uncommitted: new Set(),
  generated: new Set(),
  everGenerated: new Set(),
  rewritten: new Set(),
  turns: [],
});

/** Only these are ever put back. */
export const isWorkersAlone = ({ worker, user }: FileOwnership, path: string): boolean =>
  worker.has(path) && !user.has(path);

export function isWorkersTime({ turns }: FileOwnership, at: number): boolean {
  const turn = at < (turns[0]?.from ?? 0) ? undefined : turns.findLast(({ from }) => from <= at);
  return turn !== undefined && at <= (turn.to ?? at);
}

export function beginTurn({ turns }: FileOwnership, at: number): void {
  if (turns.length === 0 || turns.at(-1)?.to !== undefined) turns.push({ from: at - CLOCK_GRAIN_MS });
}

function addWork(files: FileOwnership, changed: string[], doubtful: Set<string>): void {
  for (const path of changed) {
    if (!doubtful.has(path)) files.doubtful.delete(path);
    else if (!files.worker.has(path)) files.doubtful.add(path);
    files.worker.add(path);
    files.generated.delete(path);
  }
}

export function applyOwnership(files: FileOwnership, event: DurableEvent): void {
  if ('edited' in event) for (const path of event.edited ?? []) files.user.add(path);
  if (event.type === 'run.started') files.uncommitted = new Set(event.uncommitted);
  if (event.type === 'checkpoint') addWork(files, event.changed, new Set(event.doubtful));
  const turn = files.turns.at(-1);
  if (event.type === 'checkpoint' && turn) turn.to ??= event.at;
  if (event.type === 'landed') addWork(files, event.changed, new Set());
  if (!('created' in event)) return;
  for (const path of event.rewritten ?? []) files.rewritten.add(path);
  for (const path of event.created ?? []) {
    files.generated.add(path);
    if (event.type === 'checks.ended') files.everGenerated.add(path);
    files.worker.delete(path);
    files.doubtful.delete(path);
  }
}
