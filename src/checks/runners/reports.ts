import { join } from 'node:path';
import * as z from 'zod';
import { textAt } from '../../copy/walk.ts';
import { entriesOf } from '../../sandbox/entries.ts';
import { parseJson } from '../../text/parse-json.ts';
import { ENDED_EARLY, type TestCase, testCaseSchema } from './test-case.ts';

const MAX_REPORT_BYTES = 200 * 2 ** 20;

const markSchema = z.object({ runner: z.string(), mark: z.enum(['begin', 'end']), file: z.string().default('') });

const readReport = (path: string): string => textAt(path, MAX_REPORT_BYTES);

function recordsIn(path: string): TestCase[] {
  const records = readReport(path).split('\n').map(parseJson);
  const tests = records.flatMap((record) => testCaseSchema.safeParse(record).data ?? []);
  const marks = [records[0], records.at(-2)].map((record) => markSchema.safeParse(record).data);
  const [first, last] = marks;
  return first?.mark === 'begin' && last?.mark !== 'end'
    ? [...tests, { runner: first.runner, file: first.file, name: '', status: 'failed', output: ENDED_EARLY }]
    : tests;
}

export const filesIn = (folder: string, ending: string): string[] =>
  entriesOf(folder)
    .flatMap(({ name }) => (name.endsWith(ending) ? join(folder, name) : []))
    .sort();

/** What our hooks wrote, in the order in which their runners began. */
export const readRecords = (folder: string): TestCase[] => filesIn(folder, '.jsonl').flatMap(recordsIn);

/** The tests of these JUnit files, but for a file that repeats what is `known` from its runner. */
export async function readJunitFiles(paths: string[], known: TestCase[]): Promise<TestCase[]> {
  if (paths.length === 0) return [];
  const { readJunit } = await import('./junit.ts');
  const lastWord = ({ name }: TestCase): string => /[^\s>.:/]*$/.exec(name.slice(-200))?.[0] ?? '';
  const words = new Set(known.map(lastWord));
  const isRepeat = (tests: TestCase[]): boolean =>
    2 * tests.filter((test) => words.has(lastWord(test))).length >= tests.length;
  return paths.map((path) => readJunit(readReport(path))).flatMap((tests) => (isRepeat(tests) ? [] : tests));
}
