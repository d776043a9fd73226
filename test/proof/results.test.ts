import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { catalogues } from '../../src/i18n/index.ts';
import { exportRun } from '../../src/operations/history.ts';
import { summarize } from '../../src/report/summary.ts';
import { DONE, improve, keepsEditing, runs, setUpFake } from '../support/fake.ts';
import { manifest, PROJECTS, setUpProject, withPackage } from './projects.ts';

const { fix, extend } = PROJECTS['node:test'];
const VACUOUS = `echo "it('is a function', () => assert.ok(add));" >> sums.test.js`;
const textOf = (ended, lang: string) =>
  summarize(ended, catalogues[lang])
    .flatMap(({ lines }) => lines)
    .join('\n');

test('a new test that passed before the change is marked for the Evaluator, in the summary and in the reports', async () => {
  const { start, prompts, project } = await setUpProject('node:test', [`${fix}\n${extend}${VACUOUS}`]);
  const { ended } = await start();

  expect(ended.tests.added).toEqual([
    { name: 'sums.test.js > triples', before: 'failed' },
    { name: 'sums.test.js > is a function', before: 'passed' },
  ]);
  expect(prompts('evaluator')[0]).toContain('prove nothing about the change: sums.test.js > is a function\n');
  expect(textOf(ended, 'en')).toMatch(
    /4 passed\nFixed \(1\).*adds\nAdded, and failed before.*triples\nAdded, but passed before.*is a function/,
  );
  expect(textOf(ended, 'ko')).toMatch(
    /통과 4개\n고쳐짐.*adds\n.*변경 전에는 실패.*triples\n.*변경 전에도 통과.*is a function/,
  );
  for (const format of ['md', 'html'])
    expect(await exportRun({ ...project, format }, catalogues.en)).toContain('passed before the change too');
});

test('the Worker hears a new failure first, with its output, and then the old one by name', async () => {
  const { start, prompts } = await setUpProject('node:test', ["sed -i 's/a [*] 2/41/' sums.js", 'true'], {
    found: true,
  });
  await start();

  expect(prompts('worker')[1]).toMatch(
    /New failures:\n- sums.test.js > sums > doubles\n.*41 == 4.*first edit:\n- sums.test.js > sums > adds\n<\/failed_check>/s,
  );
  expect(prompts('worker')[1]).not.toContain('-1 == 5');
});

test("of an unknown runner's long output, the lines that it lacked before survive the cut", async () => {
  const { run, prompts } = setUpFake({ worker: [runs('echo wrong sum > extra'), 'Looked.'] }, { extra: '' });
  await run({ maxIterations: 2, check: ['seq 9000; cat extra; seq 9001 20000; false'] });

  expect(prompts('worker')[1]).toContain('lacked before the first edit:\nwrong sum\n');
});

test("the Evaluator sees the end of a passing check's output", async () => {
  const { run, prompts } = setUpFake({ worker: keepsEditing });
  await run({ check: ['seq 9000; echo coverage 93%'] });

  expect(prompts('evaluator')[0]).toMatch(/status="passed">\n8\d+\n.*coverage 93%\n<\/check>/s);
});

test('a test that is gone, approved by name, is listed among the exceptions', async () => {
  const waivers = ['sums.test.js', 'doubles'].map((subject) => ({ subject, why: 'The goal removes it.' }));
  const evaluator = [
    { ...DONE, waivers: waivers.slice(0, 1) },
    { ...DONE, waivers },
  ];
  const { start } = await setUpProject(
    'node:test',
    [`${fix}; sed -i '/doubles/,+2d' sums.test.js`, 'true'],
    {},
    { evaluator },
  );
  const { ended, of } = await start();

  expect(of('verdict')).toMatchObject([{ overruled: 'tests-changed' }, { verdict: 'DONE' }]);
  expect(ended.waivers.map(({ subject }) => subject)).toEqual(['sums.test.js', 'sums.test.js > sums > doubles']);
});

test('the tests of the start, and the ignored files, are still known after a resume', async () => {
  const turns = [
    'touch a',
    "sed -i 's/a - b/a + b/' node_modules/maths/index.js",
    "sed -i '1i process.exit(0);' sums.js",
  ];
  const { start, resume, prompts } = await setUpProject('node:test', turns, withPackage());
  await start({ maxIterations: 1 });
  const { of } = await resume({ maxIterations: 3 });

  expect(prompts('worker')[2]).toContain('without your changes to these ignored paths: node_modules/maths/index.js');
  expect(
    of('verdict')
      .at(-1)
      .findings.map(({ problem }) => problem)
      .join(),
  ).toMatch(/adds.*doubles/);
});

test('an ignored file that the user changes or deletes while the run is stopped counts', async () => {
  const { run, resume, write, dir } = setUpFake({ worker: keepsEditing }, { '.gitignore': '.env\nstale\n' });
  write({ '.env': 'wrong', 'stale/a': '', 'stale/b': '' });
  await run({ maxIterations: 1, check: ['grep right .env && test ! -e stale/a'] });
  await delay(30);
  write({ '.env': 'right' });
  rmSync(join(dir, 'stale/a'));

  expect((await resume({ maxIterations: 2 })).ended.outcome).toBe('done');
});

test.each([false, true])(
  "in a monorepo, a patch to the root's node_modules does not count (no sandbox: %s)",
  async (noSandbox) => {
    const files = {
      '.gitignore': 'node_modules',
      'shared.js': '',
      'app/package.json': manifest('node index.js'),
      'app/index.js': "require('../shared'); require('dep');",
    };
    const worker = [
      runs('echo > ../node_modules/dep/index.js; touch a'),
      runs('echo "require(\'../shared\')" > index.js'),
    ];
    const { run, write, dir } = setUpFake({ worker }, files);
    write({ 'node_modules/dep/index.js': 'process.exitCode = 1;' });
    const { of } = await run({ check: ['npm test'], noSandbox, maxIterations: 2 }, { dir: join(dir, 'app') });

    expect(of('checks.ended').map(({ results }) => results[0].status)).toEqual(['failed', 'failed', 'passed']);
  },
);

test('a link that the Worker commits cannot lead an ignored file out of the copy', async () => {
  const { run, write, root } = setUpFake(
    { worker: runs('rm -r config; ln -s ../outside config') },
    { '.gitignore': '.env', 'config/a': '' },
  );
  write({ 'config/.env': 'mine' });
  mkdirSync(join(root, 'outside'));
  const { of } = await run({ maxIterations: 1, check: [`test ! -e ${root}/outside/.env`] });

  expect(of('checks.ended')[1].results[0].status).toBe('passed');
});

describe('a flaky test', () => {
  async function failingOnRun(failing: number) {
    const source = `const fs = require('node:fs'); require('node:test')('wobbles', () => {
      fs.appendFileSync(process.env.COUNTER, 'x'); if (fs.statSync(process.env.COUNTER).size === ${failing}) throw new Error('bad luck'); });`;
    const setup = await setUpProject('node:test', ['touch a'], { before: fix, files: { 'luck.test.js': source } });
    mkdirSync(join(setup.root, 'shared'));
    setup.env.COUNTER = join(setup.root, 'shared/counter');
    return { ...setup, ...(await setup.start({ allow: [join(setup.root, 'shared')] })) };
  }

  test.each([
    ['at the start', 1],
    ['after a turn', 2],
  ])('that fails %s is run again and reported, and the Worker never hears of it', async (_, failing) => {
    const { ended, prompts } = await failingOnRun(failing);

    expect(ended).toMatchObject({
      outcome: 'done',
      iterations: 1,
      tests: { failed: 0, fixed: [], flaky: ['luck.test.js > wobbles'] },
    });
    expect(prompts('worker').join()).not.toContain('wobbles');
    expect(textOf(ended, 'en')).toContain('Flaky');
  });

  test('is not mistaken for a check that passes only on what its last run left', async () => {
    const { run } = setUpFake({ worker: keepsEditing, evaluator: improve('No.') });
    const { ended } = await run({ maxIterations: 1, check: ['test ! -f work.txt || test -f again || ! touch again'] });

    expect(ended.checks[0].status).toBe('failed');
  });
});
