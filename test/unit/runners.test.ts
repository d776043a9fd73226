import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cargoReader } from '../../src/checks/runners/cargo.ts';
import { ctestReader } from '../../src/checks/runners/ctest.ts';
import { goReader } from '../../src/checks/runners/go.ts';
import { readJunit } from '../../src/checks/runners/junit.ts';
import { nameTests } from '../../src/checks/runners/names.ts';
import { covers, subjectsFor, validWaivers } from '../../src/checks/subjects.ts';
import { blockingQuestion, caveatsIn } from '../../src/roles/worker.ts';
import { holds } from '../support/properties.ts';

const readWith = (reader, text: string) => {
  for (const line of text.split('\n')) reader.hear(line);
  return reader.end();
};
const brief = (tests) => tests.map(({ name, status }) => `${name} ${status}`);
const pick = (status: string, passed: string, failed: string, skipped: string) => ({ passed, failed, skipped })[status];

const suites = fc.uniqueArray(
  fc.record({
    name: fc.stringMatching(/^[A-Za-z가-힣][\w가-힣]{0,12}$/),
    status: fc.constantFrom('passed', 'failed', 'skipped'),
    noise: fc.stringMatching(/^[a-z ]{0,20}$/),
  }),
  { selector: ({ name }) => name, minLength: 1 },
);

const goLines = (tests) => [
  ...tests.flatMap(({ name, status, noise }) => [
    `=== RUN   ${name}`,
    `${noise}--- ${pick(status, 'PASS', 'FAIL', 'SKIP')}: ${name} (0.00s)`,
  ]),
  tests.some(({ status }) => status === 'failed') ? 'FAIL\tp\t0.1s' : 'ok  \tp\t(cached)',
];
const READERS = {
  go: (tests) => readWith(goReader(), goLines(tests).join('\n')),
  'go -json': (tests) =>
    readWith(
      goReader(),
      goLines(tests)
        .map((line) => JSON.stringify({ Time: '', Package: 'p', Output: `${line}\n` }))
        .join('\n'),
    ),
  cargo: (tests) => {
    const lines = tests.map(
      ({ name, status, noise }) =>
        `test ${name} ... ${noise && `${noise}.\n`}${pick(status, 'ok', 'FAILED', 'ignored, slow')}`,
    );
    return readWith(cargoReader(), ['running 1 test', ...lines, 'test result: ok. 0 passed; 0 failed'].join('\n'));
  },
  ctest: (tests) =>
    readWith(
      ctestReader(),
      tests
        .map(
          ({ name, status, noise }) =>
            `1/9 Test  #1: ${name} ....${pick(status, '   Passed', '***Exception: SegFault', '***Not Run (Disabled)')}    0.01 sec\n${noise}`,
        )
        .join('\n'),
    ),
  junit: (tests) =>
    readJunit(
      `\uFEFF<testsuites><testsuite><testsuite>${tests.map(({ name, status, noise }) => `<testcase name="${name}">${pick(status, '', `<error>${noise}&lt;</error>`, '<skipped/>')}</testcase>`).join('\r\n')}</testsuite></testsuite></testsuites>`,
    ),
};

test.each(Object.keys(READERS))("any suite is read back from %s's results, whatever its tests print", (runner) =>
  holds(fc.property(suites, (tests) => void expect(brief(READERS[runner](tests))).toEqual(brief(tests)))),
);

test('no text makes a reader throw, or find a passing test', () =>
  holds(
    fc.property(
      fc.array(
        fc.oneof(
          fc.string(),
          fc.constantFrom('<testsuite>', '<testcase', '=== RUN   A', 'FAIL\tp\t', 'running 1 test'),
        ),
      ),
      (lines) => {
        const text = lines.join('\n');
        const tests = [
          ...[goReader, cargoReader, ctestReader].flatMap((reader) => readWith(reader(), text)),
          ...readJunit(text),
        ];
        expect(tests.filter(({ status }) => status === 'passed')).toEqual([]);
      },
    ),
  ));

test("go's failed subtest stands for its parent, and a test that never ended has failed", () => {
  const text =
    '=== RUN   A\n=== RUN   A/b\n    a_test.go:3: wrong\n--- FAIL: A (0.00s)\n    --- FAIL: A/b (0.00s)\n=== RUN   C\nFAIL\tp\t0.1s\nFAIL\tq [build failed]';

  expect(readWith(goReader(), text)).toMatchObject([
    { file: 'p', name: 'A/b', status: 'failed', output: '    a_test.go:3: wrong\n' },
    { file: 'p', name: 'C', status: 'failed' },
    { file: 'q', name: '', status: 'failed' },
  ]);
});

test('tests of one name are numbered, and a key in a name leaves the same mark in every process', () => {
  const tests = ['a', 'a', 'b\n[redacted #1a2b]'].map((name) => ({
    runner: 'jest',
    file: '/p/x.js',
    name,
    status: 'passed' as const,
  }));

  expect(nameTests(tests, '/p', String).map(({ name }) => name)).toEqual([
    'x.js > a',
    'x.js > a #2',
    'x.js > b [redacted]',
  ]);
});

test('more tests than a reply can name are listed by file, and no waiver reaches beyond what was listed', () => {
  const names = [...Array.from({ length: 50 }, (_, index) => `a.js > ${index}`), 'ab.js > one'];
  const waivers = ['a.js > *', '`ab.js::one`', 'b.js > *', 'ab.js'].map((subject) => ({ subject, why: '' }));

  expect(validWaivers(waivers, subjectsFor(names), '/p').map(({ subject }) => subject)).toEqual([
    'a.js > *',
    'ab.js > one',
  ]);
  expect(names.filter((name) => !covers('a.js > *', name))).toEqual(['ab.js > one']);
});

test.each([
  ['I added the form.\r\n\r\n**BLOCKED:** Which key?', 'Which key?'],
  ['Summary.\n## BLOCKED\nWhich key?', 'Which key?'],
  ['Done.\nBLOCKED: none', undefined],
  ['It prints:\n```\nBLOCKED: by the firewall\n```', undefined],
  ['New states:\n- BLOCKED: waits for review', undefined],
  ['The status is BLOCKED: as asked.', undefined],
])('the question in %j is %j', (reply, question) => expect(blockingQuestion(reply)).toBe(question));

test('a caveat is read at the start of any line of prose', () =>
  holds(
    fc.property(
      fc.stringMatching(/^[a-z]{8}[a-z ]*[a-z]$/),
      fc.constantFrom('', '- ', '1. ', '  '),
      fc.constantFrom('\n', '\r\n'),
      (text, start, end) => {
        const reply = ['Fine.', `${start}ASSUMED: ${text}`, 'NOT DONE: nothing', '```', 'NOT DONE: code', '```'].join(
          end,
        );
        expect(caveatsIn(reply)).toEqual([{ kind: 'assumed', text }]);
      },
    ),
  ));
