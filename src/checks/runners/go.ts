import * as z from 'zod';
import { parseJson } from '../../text/parse-json.ts';
import { ENDED_EARLY, type OutputReader, type TestCase, withLine } from './test-case.ts';

const SPEAKS = /^=== (RUN|CONT|NAME) +(\S+)$/;
/** What a test prints may lack its newline. */
const ENDS = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE_ENDS = /^(ok |FAIL) *\t(\S+)[\t ]/;
const STATUSES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
const jsonLineSchema = z.object({ Package: z.string(), Output: z.string() });

/** One package's verbose output. Its name comes last. */
class PackageReader {
  readonly #tests = new Map<string, Partial<TestCase>>();
  #speaker: Partial<TestCase> | undefined;

  hear(line: string): TestCase[] | undefined {
    const [, verb, speaker = ''] = SPEAKS.exec(line) ?? [];
    const [, word, ended = ''] = ENDS.exec(line) ?? [];
    const [, result, name] = PACKAGE_ENDS.exec(line) ?? [];
    if (name !== undefined) return this.#end(name, result === 'FAIL');
    if (verb === 'RUN') this.#tests.set(speaker, {});
    if (verb || this.#tests.has(ended)) this.#speaker = this.#tests.get(speaker || ended);
    if (!this.#speaker || verb) return undefined;
    if (this.#tests.has(ended)) this.#speaker.status = STATUSES[word as keyof typeof STATUSES];
    else this.#speaker.output = withLine(this.#speaker.output, line);
    return undefined;
  }

  #end(file: string, failed: boolean): TestCase[] {
    const tests = [...this.#tests].map(([name, { status, output = '' }]): TestCase => {
      return { runner: 'go', file, name, status: status ?? 'failed', output: status ? output : output + ENDED_EARLY };
    });
    const failures = tests.flatMap(({ name, status }) => (status === 'failed' ? name : []));
    if (failed && failures.length === 0) return [...tests, { runner: 'go', file, name: '', status: 'failed' }];
    // A test whose subtest failed says nothing more by failing.
    const parents = new Set(
      failures.flatMap((name) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index))),
    );
    return tests.filter(({ name }) => !parents.has(name));
  }
}

/** Reads `go test -v`, and `-json`, which wraps the same lines and interleaves packages. */
export function goReader(): OutputReader {
  const [packages, tests] = [new Map<string, PackageReader>(), [] as TestCase[][]];
  return {
    hear(line) {
      const wrapped = line.startsWith('{"Time"') ? jsonLineSchema.safeParse(parseJson(line)).data : undefined;
      const name = wrapped?.Package ?? '';
      const reader = packages.get(name) ?? new PackageReader();
      const ended = reader.hear(wrapped?.Output.replace(/\n$/, '') ?? line);
      packages.set(name, ended ? new PackageReader() : reader);
      if (ended) tests.push(ended);
    },
    end: () => tests.flat(),
  };
}
