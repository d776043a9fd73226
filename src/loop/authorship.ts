import { posix } from 'node:path';
import type { Change } from '../git/changes.ts';

/** From the moments at which files changed, and those at which the Worker's tools ran, tells who changed each file. */

export interface Span {
  from: number;
  /** Infinity while it lasts. */
  to: number;
}

/** A time in which the Worker could write: a tool call, a process that one left running, or a time that we did not see. */
export interface WritingSpan extends Span {
  /** The command, or the paths of an edit. */
  title: string;
}

export interface Authors {
  user: boolean;
  /** `named`: its tool call named the file. `possible`: it could write at that moment, and so could the user. */
  worker: 'named' | 'possible' | 'no';
  /** It changed only while the Worker was running one of the checks. */
  byCheck: boolean;
}

const overlap = (a: Span, b: Span): boolean => a.from <= b.to && b.from <= a.to;

/** Whether a title holds the file's name as a word, or as the end of a path. */
function names(title: string, path: string): boolean {
  const name = posix.basename(path);
  for (let at = title.indexOf(name); at !== -1; at = title.indexOf(name, at + 1)) {
    if (!/[\w.-]/.test(title.charAt(at - 1) + title.charAt(at + name.length))) return true;
  }
  return false;
}

/** `changes` are the spans within which the file is known to have changed. */
export function authorsOf(path: string, changes: Span[], writing: WritingSpan[], checks: string[]): Authors {
  const suspects = changes.map((change) => writing.filter((span) => overlap(span, change)));
  const titles = suspects.flat().map(({ title }) => title);
  const named = titles.some((title) => names(title, path));
  return {
    user: suspects.some((spans) => spans.length === 0),
    worker: named ? 'named' : titles.length > 0 ? 'possible' : 'no',
    byCheck:
      !named && suspects.every((spans) => spans.some(({ title }) => checks.some((check) => title.includes(check)))),
  };
}

/** A turn's changes, sorted as a `checkpoint` event has them. */
export interface Attribution {
  work: string[];
  edited: string[];
  doubtful: string[];
  provisional: string[];
  /** The work, less what may only be the checks' output again. */
  progress: Change[];
}

export function attribute(
  changes: Change[],
  authorsOf: (path: string) => Authors,
  generated: ReadonlySet<string>,
): Attribution {
  const sorted: Attribution = { work: [], edited: [], doubtful: [], provisional: [], progress: [] };
  for (const change of changes) {
    const { path, status } = change;
    const { user, worker, byCheck } = authorsOf(path);
    if (user) sorted.edited.push(path);
    const wasGenerated = generated.has(path) && worker !== 'named';
    if (worker === 'no' || (wasGenerated && (byCheck || status === 'deleted'))) continue;
    sorted.work.push(path);
    if (worker === 'possible') sorted.doubtful.push(path);
    if (wasGenerated || (byCheck && status === 'added')) sorted.provisional.push(path);
    else sorted.progress.push(change);
  }
  return sorted;
}
