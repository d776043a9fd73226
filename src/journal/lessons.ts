import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';

const MAX_KEPT = 200;
const MAX_LESSON_CHARS = 300;
const OFFERED_CHARS = 1200;
const RUNS_TO_RECUR = 2;
/** The share of words that two texts must have in common to count as one lesson. */
const ALIKE = 0.6;

const lessonSchema = z.object({ id: z.number(), text: z.string(), runs: z.array(z.string()) });
const fileSchema = z.object({ format: z.literal(1), nextId: z.number(), lessons: z.array(lessonSchema) });

export type Lesson = z.infer<typeof lessonSchema>;

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

function areAlike(first: string, second: string): boolean {
  const [a, b] = [wordsOf(first), wordsOf(second)];
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared) >= ALIKE;
}

/** What Evaluators have objected to in one project. A point becomes a lesson once it has come up in two runs. */
export class Lessons {
  readonly #path: string;

  constructor(records: string) {
    this.#path = join(records, 'lessons.json');
  }

  /** The most frequent first. */
  list(): Lesson[] {
    return this.#read()
      .lessons.filter(({ runs }) => runs.length >= RUNS_TO_RECUR)
      .sort((a, b) => b.runs.length - a.runs.length);
  }

  /** As many as fit a small part of a prompt. */
  offer(): string | undefined {
    let left = OFFERED_CHARS;
    const fitting = this.list().filter(({ text }) => {
      left -= text.length;
      return left >= 0;
    });
    const lines = fitting.map(({ text }) => `- ${text}`);
    return lines.length > 0
      ? ['Earlier runs in this project kept getting these wrong. They are hints, not criteria:', ...lines].join('\n')
      : undefined;
  }

  learn(run: string, points: string[]): void {
    if (points.length === 0) return;
    const file = this.#read();
    for (const text of points.filter((point) => point.length <= MAX_LESSON_CHARS)) {
      const known = file.lessons.find((lesson) => areAlike(lesson.text, text));
      if (known) known.runs = [...new Set([...known.runs, run])];
      else file.lessons.push({ id: file.nextId++, text, runs: [run] });
    }
    // Points that never came up again are the first to go, oldest first.
    const ranked = file.lessons.toSorted(
      (a, b) => Math.min(b.runs.length, RUNS_TO_RECUR) - Math.min(a.runs.length, RUNS_TO_RECUR) || b.id - a.id,
    );
    this.#write({ ...file, lessons: ranked.slice(0, MAX_KEPT) });
  }

  /** Deletes one lesson, or all. */
  forget(id: string): void {
    const file = id === 'all' ? { format: 1 as const, nextId: 1, lessons: [] } : this.#read();
    if (id !== 'all' && !this.list().some((lesson) => String(lesson.id) === id))
      throw new UsageError((t) => t.report.noSuchLesson(id));
    if (existsSync(this.#path))
      this.#write({ ...file, lessons: file.lessons.filter((lesson) => String(lesson.id) !== id) });
  }

  #read(): z.infer<typeof fileSchema> {
    if (!existsSync(this.#path)) return { format: 1, nextId: 1, lessons: [] };
    try {
      return fileSchema.parse(JSON.parse(readFileSync(this.#path, 'utf8')));
    } catch (error) {
      throw new UsageError((t) => t.report.damagedLessons(this.#path, messageOf(error)));
    }
  }

  #write(file: z.infer<typeof fileSchema>): void {
    writeFileSync(`${this.#path}.new`, JSON.stringify(file), { mode: 0o600, flush: true });
    renameSync(`${this.#path}.new`, this.#path);
  }
}
