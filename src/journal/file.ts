import { appendFileSync, closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { type DurableEvent, durableEventSchema, type EventOf } from '../events.ts';

export const JOURNAL_FORMAT = 2;

export type History = [EventOf<'run.started'>, ...DurableEvent[]];

const formatSchema = z.object({ format: z.number() });

/** A line counts once its newline is written. What follows the last newline was torn by a crash. */
const wholeLength = (bytes: Buffer): number => bytes.lastIndexOf('\n') + 1;

export function readJournal(path: string): History {
  const bytes = readFileSync(path);
  const lines = bytes.toString('utf8', 0, wholeLength(bytes)).split('\n').slice(0, -1);
  const [first, ...rest] = lines.map((line, index) => {
    try {
      const record: unknown = JSON.parse(line);
      const format = index === 0 ? formatSchema.parse(record).format : JOURNAL_FORMAT;
      if (format > JOURNAL_FORMAT) throw new UsageError((t) => t.history.newerFormat(path, format));
      return durableEventSchema.parse(record);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      const detail = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new UsageError((t) => t.history.damaged(path, index + 1, detail));
    }
  });
  if (first?.type !== 'run.started') throw new UsageError((t) => t.history.damaged(path, 1, 'run.started'));
  return [first, ...rest];
}

/** Append-only, one JSON event a line. */
export class JournalWriter {
  readonly #file: number;
  #length: number;

  constructor(path: string) {
    this.#file = openSync(path, 'a+', 0o600);
    this.#length = fstatSync(this.#file).size === 0 ? 0 : wholeLength(readFileSync(path));
    ftruncateSync(this.#file, this.#length);
  }

  append(event: DurableEvent): void {
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    try {
      appendFileSync(this.#file, line);
      this.#length += line.length;
    } catch (error) {
      // A full disk takes part of a line, which would spoil the next one too.
      ftruncateSync(this.#file, this.#length);
      throw error;
    }
    fdatasyncSync(this.#file);
  }

  close(): void {
    closeSync(this.#file);
  }
}
