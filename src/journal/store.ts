import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type History, readJournal } from './file.ts';

const MAX_FIRST_LINE_BYTES = 4 * 2 ** 20;

/** Ids sort by the time of their start: the UTC date, the time, and milliseconds with a random byte. */
export function newRunId(): string {
  const [date = '', time = '', ms = ''] = new Date().toISOString().replace(/[-:Z]/g, '').split(/[T.]/);
  return `${date}-${time}-${ms}${randomBytes(1).toString('hex')}`;
}

/** The records of the runs in one folder. */
export class RunStore {
  readonly #root: string;

  constructor(records: string) {
    this.#root = join(records, 'runs');
  }

  folderOf(run: string): string {
    return join(this.#root, run);
  }

  journalOf(run: string): string {
    return join(this.folderOf(run), 'journal.jsonl');
  }

  create(run: string): void {
    mkdirSync(this.folderOf(run), { recursive: true, mode: 0o700 });
  }

  /** Newest first. */
  ids(): string[] {
    return existsSync(this.#root) ? readdirSync(this.#root).sort().reverse() : [];
  }

  /** False for a run that was killed before it had recorded its first event. */
  hasBegun(run: string): boolean {
    const size = statSync(this.journalOf(run), { throwIfNoEntry: false })?.size ?? 0;
    return size > MAX_FIRST_LINE_BYTES || (size > 0 && readFileSync(this.journalOf(run)).includes('\n'));
  }

  read(run: string): History {
    return readJournal(this.journalOf(run));
  }

  screenshotsOf(run: string): string {
    return join(this.folderOf(run), 'screenshots');
  }

  attachmentsOf(run: string): string {
    return join(this.folderOf(run), 'attachments.json');
  }

  /** An imported run has no checkpoints here. What it refers to came with it. */
  isImported(run: string): boolean {
    return existsSync(this.attachmentsOf(run));
  }

  import(history: History, attachments: string): void {
    const [{ run }] = history;
    this.create(run);
    writeFileSync(this.attachmentsOf(run), attachments, { mode: 0o600 });
    writeFileSync(this.journalOf(run), history.map((event) => `${JSON.stringify(event)}\n`).join(''), { mode: 0o600 });
  }
}
