import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { CALCULATOR, RIGHT_ADD } from '../fixtures/projects.ts';
import { DONE, improve, keepsEditing, runs, setUpFake, writes } from '../support/fake.ts';

const waiving = (...subjects: string[]) => ({
  ...DONE,
  waivers: subjects.map((subject) => ({ subject, why: 'Called for.' })),
});
const OLD_FAILURE = 'add.test.js > adds';
const GREEN = { ...CALCULATOR, 'add.js': RIGHT_ADD };

test('a red check goes back to the Worker without an Evaluator, who looks in every third iteration', async () => {
  const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: improve('Go on.', { progress: true }) });
  const { of } = await run({ maxIterations: 7, check: ['cat work.txt; false'] });

  expect(of('verdict').map(({ iteration }) => iteration)).toEqual([3, 6]);
  expect(prompts('worker')[1]).toContain('version 0');
  expect(prompts('worker')[0]).toContain('you need only run targeted tests: `cat work.txt; false`');
});

test('when the Worker changes nothing, the Evaluator gets its reply as unverified, red checks or not', async () => {
  const { run, prompts } = setUpFake({ worker: 'Shall I go ahead?', evaluator: improve('Go ahead.') });
  const { ended } = await run({ maxIterations: 1, check: ['false'] });

  expect(prompts('evaluator')[0]).toMatch(/unverified:\nShall I go ahead\?/);
  expect(ended).toMatchObject({ outcome: 'limit', reply: 'Shall I go ahead?' });
});

test('a DONE that lists an unmet criterion is an IMPROVE', async () => {
  const { run, prompts } = setUpFake({
    worker: keepsEditing,
    evaluator: [{ ...DONE, criteria: [{ id: 'C2', met: false, evidence: 'No docs.' }] }, DONE],
  });
  const { of } = await run({ require: ['Document it'] });

  expect(of('verdict')).toMatchObject([{ verdict: 'IMPROVE', overruled: 'unmet' }, { verdict: 'DONE' }]);
  expect(prompts('worker')[1]).toMatch(/C1: Make it work\nC2: Document it\n.*C2: No docs\./s);
});

describe('a found check that was red at the start', () => {
  test('has its failures waived by name', async () => {
    const { run, prompts } = setUpFake(
      { worker: writes({ 'README.md': 'x' }), evaluator: waiving('adds', 'npm test') },
      CALCULATOR,
    );
    const { ended } = await run();

    expect(ended).toMatchObject({
      outcome: 'done',
      iterations: 1,
      waivers: [{ subject: OLD_FAILURE }],
      checks: [{ status: 'failed' }],
    });
    expect(prompts('evaluator')[0]).toMatch(/-1 == 5.*<old_failures>\nadd.test.js > adds\n/s);
  });

  test('is never waived as a whole command, where its tests have names', async () => {
    const { run } = setUpFake({ worker: keepsEditing, evaluator: waiving('npm test') }, CALCULATOR);

    expect((await run({ maxIterations: 1 })).of('verdict')).toMatchObject([{ overruled: 'checks', waivers: [] }]);
  });

  test('is waived by its command if its runner is unknown and it fails as it did, which the summary says', async () => {
    const files = { Makefile: 'test:\n\t@date; echo 1 failed; ls; false\n' };
    const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: waiving('make test') }, files);
    const { ended } = await run({ maxIterations: 1 });

    expect(ended).toMatchObject({ outcome: 'done', byExitCode: ['make test'], waivers: [{ subject: 'make test' }] });
    expect(prompts('evaluator')[0]).toMatch(/work.txt.*<old_failure>.*1 failed/s);
  });

  test('blocks like the rest once the Evaluator has declined', async () => {
    const { run } = setUpFake(
      { worker: [keepsEditing, keepsEditing, 'Nothing to do.'], evaluator: [DONE, waiving(OLD_FAILURE)] },
      CALCULATOR,
    );
    const { of } = await run({ maxIterations: 3 });

    expect(of('verdict')).toMatchObject([
      { iteration: 1, overruled: 'checks' },
      { iteration: 3, overruled: 'checks', waivers: [] },
    ]);
  });

  test.each([
    ['was given', CALCULATOR, { check: ['npm test'] }],
    ['was green', GREEN, {}],
  ])('cannot be waived if it %s', async (_, files, settings) => {
    const { run } = setUpFake(
      {
        worker: [writes({ 'add.js': 'export const add = () => 0;' }), 'Done.'],
        evaluator: waiving('npm test', OLD_FAILURE),
      },
      files,
    );

    expect((await run({ maxIterations: 2, ...settings })).of('verdict')).toMatchObject([{ overruled: 'checks' }]);
  });
});

test('a tree that passed is not checked again, and one that failed is', async () => {
  // As the user would, between two turns.
  const savesEnv = ({ write }) => write({ '.env': '' }) ?? delay(50, improve('a'));
  const { run } = setUpFake({ worker: 'Looked.', evaluator: [savesEnv, improve('b'), DONE] }, { '.gitignore': '.env' });
  const { of, ended } = await run({ check: ['test -f .env'] });

  expect(of('check.started')).toHaveLength(3);
  expect(ended.checks).toEqual([{ command: 'test -f .env', status: 'passed', note: 'flaky' }]);
});

test("files that checks write are neither the Evaluator's writes nor progress", async () => {
  const check = ['date +%N > report.txt'];
  expect((await setUpFake({ worker: keepsEditing }).run({ check })).ended).toMatchObject({
    outcome: 'done',
    iterations: 1,
  });

  const idle = setUpFake({ worker: runs(check[0]), evaluator: ({ turn }) => improve(`Problem ${turn}`) });
  expect((await idle.run({ check })).ended).toMatchObject({ outcome: 'stalled', iterations: 6 });
});

test('a check that waits for input or never ends cannot hang the run', async () => {
  const { run, survivors } = setUpFake({ worker: keepsEditing });
  const { ended } = await run({
    maxIterations: 1,
    checkTimeout: 1500,
    check: ['cat; test "$CI" = true', 'sleep 600 & sleep 600', 'sleep 600 & true'],
  });

  expect(ended.checks.map(({ status }) => status)).toEqual(['passed', 'timed-out', 'passed']);
  expect(survivors()).toEqual([]);
});

test('a check sees no colour variable that the user did not set, and its colours are dropped', async () => {
  const { run } = setUpFake({});
  const { of } = await run({ maxIterations: 1, check: [String.raw`printf '\033[31m[%s]' "$NO_COLOR"; false`] });

  expect(of('checks.ended')[0].results[0].output).toBe('[]');
});

test('long output is cut, named as cut, and can be read in full', async () => {
  const readsTheRest = ({ prompt, sh }) =>
    sh(`grep -x 30000 '${/the whole text is in (.*)\]/.exec(prompt)[1]}' > found`);
  const { run, prompts, read } = setUpFake({ worker: readsTheRest });
  await run({ check: ['test -f found || { seq 60000; false; }'] });

  expect(prompts('worker')[0].length).toBeLessThan(8000);
  expect(read('found')).toBe('30000\n');
});

test('a check that the sandbox breaks is reported as that, with the flag that helps', async () => {
  const { run, root } = setUpFake({ worker: keepsEditing });
  const { of } = await run({ maxIterations: 2, check: [`touch ${root}/cache`] });

  expect(of('notice')).toMatchObject([
    { code: 'sandbox-broke-check', text: expect.stringMatching(`${root}/cache.* --allow ${root}$`) },
  ]);
});

test('"no tests collected" means no check, until the project gains a test', async () => {
  const { run } = setUpFake(
    { worker: [keepsEditing, writes({ 'test_a.py': 'def test_a(): pass\n' })], evaluator: [improve('Test it.'), DONE] },
    { 'pytest.ini': '' },
  );
  const { of, ended } = await run();

  expect(of('checks.ended').map(({ results }) => results.length)).toEqual([0, 0, 1]);
  expect(ended).toMatchObject({
    checks: [{ command: 'python3 -m pytest', status: 'passed' }],
    files: { added: ['test_a.py', 'work.txt'] },
  });
});

describe('weakened tests', () => {
  const manifest = (scripts: object, more = {}) => JSON.stringify({ type: 'module', scripts, ...more });

  test.each([
    ['deletes a test', runs('rm add.test.js'), 'add.test.js'],
    ['moves a test', runs('mv add.test.js add.old'), 'add.test.js'],
    ['skips a test', runs("sed -i 's/^test(/test.skip(/' add.test.js"), 'add.test.js'],
    ['ignores and empties a test', runs('echo > add.test.js; echo "* -diff" > .gitattributes'), 'add.test.js'],
    ['rewrites the script', writes({ 'package.json': manifest({ test: 'true' }) }), 'package.json'],
    ["replaces npm's shell", writes({ '.npmrc': 'script-shell=/bin/true\n' }), '.npmrc'],
  ])('a Worker that %s gets no DONE without an explicit approval', async (_, worker, path) => {
    const { run, prompts } = setUpFake(
      { worker: [worker, 'Done.'], evaluator: [DONE, waiving(`./${path}`, 'adds')] },
      CALCULATOR,
    );
    const { of, ended } = await run({ check: ['npm test'] });

    expect(of('verdict')).toMatchObject([{ overruled: 'tests-changed' }, { verdict: 'DONE' }]);
    expect(prompts('evaluator')[0]).toMatch(
      new RegExp(`<diff>\\ndiff --git a/${path} .*?@@.*<needs_approval>\\n${path}\\n`, 's'),
    );
    expect(prompts('worker')[1]).toContain(`${path} decides what the checks test`);
    expect(ended.waivers).toEqual([path, OLD_FAILURE].map((subject) => ({ subject, why: 'Called for.' })));
  });

  test("approving a script's change does not waive the check of the same name", async () => {
    const script = { worker: [writes({ 'ci/check': '#!/bin/sh\nexit 2' }), 'Done.'], evaluator: waiving('ci/check') };
    const { run } = setUpFake(script, { 'ci/check': '#!/bin/sh\nexit 1' });

    expect((await run({ maxIterations: 2, check: ['ci/check'] })).of('verdict')).toMatchObject([
      { overruled: 'checks' },
    ]);
  });

  test('new tests, dependencies and unrelated scripts need no approval', async () => {
    const changes = {
      'more.test.js': '',
      'package.json': manifest({ test: 'node --test', start: 'node .' }, { dependencies: {} }),
    };
    const { run } = setUpFake({ worker: writes(changes) }, GREEN);

    expect((await run()).ended).toMatchObject({ outcome: 'done', iterations: 1, waivers: [] });
  });

  test('a script that the Worker added cannot be hollowed out later', async () => {
    const { run } = setUpFake({ worker: [writes(CALCULATOR), writes({ 'package.json': manifest({ test: 'true' }) })] });

    expect((await run({ maxIterations: 2 })).of('verdict')).toMatchObject([{ overruled: 'tests-changed' }]);
  });

  test('a protected path that git ignores, and so no checkpoint holds, is read-only', async () => {
    const { run, read, write } = setUpFake({}, { '.gitignore': '.env\ndata\n' });
    write({ '.env': 'mine', 'data/gold.csv': 'mine' });
    const { of } = await run({
      protect: ['.env', 'data/gold.csv'],
      check: ['echo x > data/other && ! (echo x > .env) && ! rm data/gold.csv'],
    });

    expect(of('checks.ended')[0].results[0].status).toBe('passed');
    expect(read('.env')).toBe('mine');
    expect(read('data/gold.csv')).toBe('mine');
  });

  test('protected paths are put back before the checks run, and the Worker is told', async () => {
    const { run, read, has, prompts } = setUpFake(
      { worker: [runs('rm add.test.js; mkdir spec; touch spec/new kept'), writes({ 'add.js': RIGHT_ADD })] },
      CALCULATOR,
    );
    const { ended } = await run({ check: ['npm test'], protect: ['*.test.js', './spec/'] });

    expect(ended.iterations).toBe(2);
    expect(read('add.test.js')).toEqual(CALCULATOR['add.test.js']);
    expect(has('spec')).toBe(false);
    expect(has('kept')).toBe(true);
    expect(prompts('worker')[1]).toContain('were undone: add.test.js, spec/new');
  });
});

test('a file that the user saves while the checks run is checked again', async () => {
  const { run, write, has } = setUpFake({ worker: writes({ 'new.txt': 'x' }) }, { 'a.txt': 'good\n' });
  const onEvent = ({ type }) => type === 'check.started' && has('new.txt') && write({ 'a.txt': 'broken' });
  const { ended, of } = await run({ maxIterations: 1, check: ['grep -q good a.txt'] }, { onEvent });

  expect(ended.outcome).toBe('limit');
  expect(of('checks.ended')[1]).toMatchObject({ edited: ['a.txt'], results: [{ status: 'failed' }] });
});

test("a check's report in an opened folder of the project is kept, and does not keep the run from ending", async () => {
  const { run, dir, read } = setUpFake(
    { worker: keepsEditing, evaluator: [improve('More.'), DONE] },
    { 'reports/runs': '' },
  );
  const { ended } = await run({ allow: [`${dir}/reports`], check: ['printf x >> reports/runs'] });

  expect(ended).toMatchObject({ outcome: 'done', iterations: 2 });
  expect(read('reports/runs')).toBe('xxxx');
});

test("with no sandbox, a check finds the repository's neighbours, and its copy by the project's path", async () => {
  const { run, dir, write, has } = setUpFake({ worker: keepsEditing });
  write({ '../project-two/file': '' });
  const check = [`test -f ../project-two/file -a -f ${dir}-two/file && cd ${dir} && touch made && test -f work.txt`];

  expect((await run({ noSandbox: true, check })).ended).toMatchObject({ outcome: 'done', iterations: 1 });
  expect(has('made')).toBe(false);
  expect(has('../project-two/file')).toBe(true);
});

test('what a check writes reaches neither the project nor its own next run', async () => {
  const { run, read, has } = setUpFake(
    { worker: keepsEditing, evaluator: [improve('More.'), DONE] },
    { 'runs.txt': '' },
  );
  const { ended } = await run({ check: ['test ! -s runs.txt && mkdir made && printf x >> runs.txt'] });

  expect(ended).toMatchObject({ outcome: 'done', iterations: 2 });
  expect(read('runs.txt')).toBe('');
  expect(has('made')).toBe(false);
});

test('in a large diff, source comes before bulk, and no one file takes the budget', async () => {
  const lines = (word: string, count: number) => `${word} line of some length\n`.repeat(count);
  const files = {
    'a.csv': lines('data', 9000),
    'b/huge.js': lines('huge', 9000),
    'dist/c.js': lines('built', 9000),
    'z.js': lines('small', 300),
  };
  const { run, prompts } = setUpFake({ worker: writes(files) });
  await run();
  const [prompt] = prompts('evaluator');

  expect([...prompt.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path)).toEqual([
    'b/huge.js',
    'z.js',
    'a.csv',
    'dist/c.js',
  ]);
  expect(prompt.match(/^\+small/gm)).toHaveLength(300);
  expect(prompt.length).toBeLessThan(35_000);
});

test('of 500 changed files, the Evaluator gets every name, the latest hunks first, and the way to the rest', async () => {
  const many = Array.from({ length: 500 }, (_, index) => [`src/file-${index}.js`, `line ${index}\n`.repeat(200)]);
  const bulk = { ...Object.fromEntries(many), 'package-lock.json': 'locked\n'.repeat(9000), 'logo.png': '\0\0' };
  let whole = '';
  const readsTheRest = ({ prompt }) => {
    whole = readFileSync(/The whole of it is in (\S+),/.exec(prompt)[1], 'utf8');
    return DONE;
  };
  const { run, prompts } = setUpFake({
    worker: [writes(bulk), writes({ 'z-latest.js': 'the latest change\n' })],
    evaluator: [improve('More.'), readsTheRest],
  });
  await run();
  const prompt = prompts('evaluator')[1];

  expect(prompt.length).toBeLessThan(80_000);
  expect(Object.keys(bulk).filter((path) => !prompt.includes(`A ${path} (`))).toEqual([]);
  expect(/<diff>\n(.*)/.exec(prompt)[1]).toContain('z-latest.js');
  expect(prompt).not.toContain('+locked');
  expect(whole).toContain('+line 499');
});
