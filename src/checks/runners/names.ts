import { isAbsolute, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ENDED_EARLY, type TestCase } from './test-case.ts';

const MAX_NAME_CHARS = 300;
export const SEPARATOR = ' > ';
/** Ends the name that stands for whatever a runner or a file had left to run. */
export const CUT_SHORT = ' (ended early)';

/** A test with the name that the rules, the Evaluator and the user know it by. */
export interface NamedTest extends Pick<TestCase, 'runner' | 'file' | 'status'> {
  /** Its file, its suites and its own title, and a number from its second occurrence on. */
  name: string;
  /** It stands for a whole file, or for all of a runner's tests. */
  isWhole: boolean;
  output: string;
}

/** `clean` takes out what must not be stored, and what would differ in another copy. */
export function nameTests(tests: TestCase[], dir: string, clean: (text: string) => string): NamedTest[] {
  const occurrences = new Map<string, number>();
  const named = tests.map(({ runner, file: path, name: title, status, output = '' }): NamedTest => {
    const file = isAbsolute(path) ? relative(dir, path).replaceAll('\\', '/') : path;
    const line = clean(title)
      .replace(/\[redacted [$#]\w+\]/g, '[redacted]')
      .replace(/\s+/g, ' ')
      .trim();
    const label = [file, line.slice(0, MAX_NAME_CHARS).toWellFormed()].filter(Boolean).join(SEPARATOR) || `(${runner})`;
    const isWhole = title === '';
    const count = isWhole ? 1 : (occurrences.get(label) ?? 0) + 1;
    occurrences.set(label, count);
    const name = count > 1 ? `${label} #${count}` : label + (isWhole && output === ENDED_EARLY ? CUT_SHORT : '');
    return {
      runner,
      file,
      name,
      isWhole,
      status,
      output: status === 'failed' ? clean(stripVTControlCharacters(output)) : '',
    };
  });
  // A file may be reported twice, and then its failure counts.
  const failedWholes = new Set(
    named.flatMap(({ name, isWhole, status }) => (isWhole && status === 'failed' ? name : [])),
  );
  const counted = named.filter(({ name, status }) => status === 'failed' || !failedWholes.has(name));
  return [...new Map(counted.map((test) => [test.name, test])).values()];
}
