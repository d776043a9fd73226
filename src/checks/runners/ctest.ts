import { type OutputReader, type TestCase, withLine } from './test-case.ts';

const RESULT = /^ *\d+\/\d+ Test +#\d+: (.+?) \.+ *(Passed|\*\*\*.+?|[A-Z][a-z]+ \w+\*\*\*.+?) +[\d.]+ sec$/;
const OUTPUT_ENDS = /^ +Start +\d+: |^\d+% tests passed/;

/** Reads ctest, which prints a failed test's output after its result. */
export function ctestReader(): OutputReader {
  const tests: TestCase[] = [];
  let failure: TestCase | undefined;
  return {
    hear(line) {
      const [, name, result = ''] = (line.includes(' Test ') && RESULT.exec(line)) || [];
      if (name !== undefined) {
        const status = result === 'Passed' ? 'passed' : /Skipped|Disabled/.test(result) ? 'skipped' : 'failed';
        tests.push({ runner: 'ctest', file: '', name, status });
        failure = status === 'failed' ? tests.at(-1) : undefined;
      } else if (OUTPUT_ENDS.test(line)) failure = undefined;
      else if (failure) failure.output = withLine(failure.output, line);
    },
    end: () => tests,
  };
}
