import { appendFileSync, closeSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { type DurableEvent, durableEventSchema, type EventOf } from '../events.ts';
import { parseJson } from '../text/parse-json.ts';
import { JOURNAL_FORMAT, type StoredEvent, upgrade } from './upgrade.ts';

export type History = [EventOf<'run.started'>, ...DurableEvent[]];

const storedSchema = z.looseObject({ format: z.number().optional() });

/** A line counts once its newline is written. What follows the last newline was torn by a crash. */
const wholeLength = (bytes: Buffer): number => bytes.lastIndexOf('\n') + 1;

/** Stored events of any format, upgraded and validated. `damaged` makes the error for the one that is not an event. */
export function parseHistory(
  records: unknown[],
  source: string,
  damaged: (index: number, detail: string) => UsageError,
): History {
  const parse = <T>(schema: z.ZodType<T>, record: unknown, index: number): T => {
    const { data, error } = schema.safeParse(record);
    if (error) throw damaged(index, z.prettifyError(new z.ZodError(error.issues.slice(0, 1))));
    return data;
  };
  const stored = records.map((record, index) => {
    const format =
      typeof record === 'object' && record !== null && !('format' in record)
        ? 0
        : parse(storedSchema, record, index).format;
    if (format && format > JOURNAL_FORMAT) throw new UsageError((t) => t.history.newerFormat(source, format));
    return record as StoredEvent;
  });
  const [first, ...rest] = upgrade(stored).map((event, index) => parse(durableEventSchema, event, index));
  if (first?.type !== 'run.started') throw damaged(0, 'run.started');
  return [first, ...rest];
}

export function readJournal(path: string): History {
  const bytes = readFileSync(path);
  const lines = bytes.toString('utf8', 0, wholeLength(bytes)).split('\n').slice(0, -1);
  return parseHistory(
    lines.map(parseJson),
    path,
    (index, detail) => new UsageError((t) => t.history.damaged(path, index + 1, detail)),
  );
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
