import { ENDED_EARLY, type OutputReader, type TestCase, withLine } from './test-case.ts';

const TARGET = /^ +(?:Running (?:unittests )?(.+) \(.*[/\\]([^/\\]+)-[\da-f]{16}(?:\.exe)?\)|Doc-tests (\S+))$/;
const BEGINS = /^running \d+ tests?$/;
const ENDS = /^test result: (?:ok|FAILED)\. (\d+) passed; (\d+) failed/;
/** What a child process prints can come between a test's name and its result. */
const TEST = /^test (.+?) \.\.\. (.*)$/;
const RESULT = /(ok|FAILED)$|^ignored\b/;
const FAILURE = /^---- (.+) stdout ----$/;
const NOT_BUILT = /^error: could not compile /;

/** A doctest is named by its line, which any edit above it changes. */
const stableName = (name: string): string =>
  name.replace(/ - (should panic|compile( fail)?)$/, '').replace(/ \(line \d+\)$/, '');
const lineOf = (name: string): number => Number(/\(line (\d+)\)/.exec(name)?.[1] ?? 0);

/** Reads `cargo test`, whose two streams have to be one. */
export function cargoReader(): OutputReader {
  const all: TestCase[][] = [];
  let file = '';
  let tests: Map<string, TestCase> | undefined;
  let unfinished: TestCase | undefined;
  let failure: TestCase | undefined;
  const whole = (status: TestCase['status'], output?: string): TestCase[] => [
    { runner: 'cargo', file, name: '', status, output },
  ];

  function endTarget(counts?: { passed: number; failed: number }): void {
    if (!tests) return;
    const named = [...tests].sort(([a], [b]) => lineOf(a) - lineOf(b)).map(([, test]) => test);
    all.push(named);
    if (!counts) all.push(whole('failed', ENDED_EARLY));
    // With -q, it prints no names.
    else if (named.length === 0 && counts.passed + counts.failed > 0)
      all.push(whole(counts.failed ? 'failed' : 'passed'));
    [tests, unfinished, failure] = [undefined, undefined, undefined];
  }

  function hearTest(line: string, running: Map<string, TestCase>): void {
    const [, name, rest = line] = TEST.exec(line) ?? [];
    const failed = FAILURE.exec(line)?.[1];
    if (failed !== undefined) failure = running.get(failed);
    else if (failure) failure.output = withLine(failure.output, line);
    if (failure) return;
    if (name !== undefined) {
      unfinished = { runner: 'cargo', file, name: stableName(name).replaceAll('::', ' > '), status: 'failed' };
      running.set(name.replace(/ - (should panic|compile( fail)?)$/, ''), unfinished);
    }
    const result = RESULT.exec(rest);
    if (!result || !unfinished) return;
    unfinished.status = result[1] === 'ok' ? 'passed' : result[1] ? 'failed' : 'skipped';
    unfinished = undefined;
  }

  return {
    hear(line) {
      const [target, path, crate, documented] = TARGET.exec(line) ?? [];
      const [ended, passed, failed] = ENDS.exec(line) ?? [];
      if (target || BEGINS.test(line)) endTarget();
      if (target) file = documented ?? (path?.startsWith('src') ? `${crate} ${path}` : (path ?? ''));
      else if (BEGINS.test(line)) tests = new Map();
      else if (ended) endTarget({ passed: Number(passed), failed: Number(failed) });
      else if (tests) hearTest(line, tests);
      else if (NOT_BUILT.test(line) && all.length === 0) all.push(whole('failed'));
    },
    end() {
      endTarget();
      return all.flat();
    },
  };
}
