import { expect, test } from 'vitest';
import { DONE, improve, keepsEditing, setUpFake } from '../support/fake.ts';

const stallsOf = ({ of }) => of('stall').map(({ iteration, cause }) => `${iteration} ${cause}`);
const newProblem = ({ turn }) => improve(`Problem ${turn}`);

test('a Worker that changes nothing is redirected twice, and then the run ends', async () => {
  const { run, callsTo } = setUpFake({
    worker: 'May I proceed?',
    evaluator: ({ turn }) => improve(`Problem ${turn}`, { progress: true }),
  });
  const result = await run();

  expect(result.ended.outcome).toBe('stalled');
  expect(stallsOf(result)).toEqual(['2 no-change', '4 no-change', '6 no-change']);
  expect(new Set(callsTo('worker').map(({ conversation }) => conversation)).size).toBe(3);
  expect(callsTo('worker')[4].prompt).toMatch(/Tried, and failed:\n- Up to iteration 2.*\n- Up to iteration 4/);
});

test('flipping between two trees is no progress', async () => {
  const { run } = setUpFake({
    worker: ({ write, turn }) => write({ 'a.txt': String(turn % 2) }),
    evaluator: newProblem,
  });

  expect(stallsOf(await run())).toEqual(['4 no-change', '6 no-change', '8 no-change']);
});

test('the same check output, times aside, is a stall', async () => {
  const { run } = setUpFake({
    worker: keepsEditing,
    evaluator: ({ turn }) => ({ verdict: 'IMPROVE', reason: `Try ${turn}`, progress: false }),
  });
  const result = await run({ check: ['echo "1 failed in 0.$(date +%N)s at $(date +%T)"; false'] });

  expect(result.ended.outcome).toBe('stalled');
  expect(stallsOf(result)).toEqual(['3 same-output', '6 same-output', '9 same-output']);
});

test.each([
  ['the same finding', 'IMPROVE: the button is missing', 3],
  ['one finding in new words', ({ turn }) => improve(`Wording ${turn}`, { progress: false }), 3],
  ['a finding that is raised again after it was fixed', ({ turn }) => improve(`Problem ${turn % 2}`), 4],
])('%s is a stall', async (_, evaluator, first) => {
  const result = await setUpFake({ worker: keepsEditing, evaluator }).run();

  expect(result.ended.outcome).toBe('stalled');
  expect(stallsOf(result)[0]).toBe(`${first} same-findings`);
});

test('an Evaluator that only ever redirects ends the run', async () => {
  const { run } = setUpFake({ worker: keepsEditing, evaluator: 'REDIRECT: try another way' });

  expect((await run()).ended).toMatchObject({ outcome: 'stalled', iterations: 3 });
});

test.each([
  ['the Evaluator sees progress', 'echo build broken', improve('Not finished.', { progress: true })],
  ['the check output moves', 'echo "$(ls | wc -l) files migrated"', 'IMPROVE: not finished'],
])('a migration that stays red for 15 iterations finishes when %s', async (_, output, unfinished) => {
  const { run } = setUpFake({
    worker: ({ write, turn }) => write({ [`module-${turn + 1}`]: '' }),
    evaluator: ({ prompt }) => (prompt.includes('status="passed"') ? DONE : unfinished),
  });
  const result = await run({ check: [`${output}; test -f module-16`] });

  expect(result.ended.outcome).toBe('done');
  expect(result.ended.iterations).toBe(16);
  expect(stallsOf(result)).toEqual([]);
});

test('a run that ends short names its best checkpoint: checks first, then criteria, then the latest', async () => {
  const met = (count: number) =>
    improve(`${count} met`, { progress: true, criteria: [1, 2, 3].map((n) => ({ id: `C${n}`, met: n <= count })) });
  const { run } = setUpFake({ worker: keepsEditing, evaluator: [met(1), met(2), met(2), met(0)] });

  expect((await run({ maxIterations: 5, check: ['! grep "version 4" work.txt'] })).ended).toMatchObject({
    outcome: 'limit',
    best: 3,
  });
});

test('a stalled run stays stalled on resume, unless it is given a hint', async () => {
  const { run, resume, prompts } = setUpFake({
    worker: 'Hmm.',
    evaluator: ({ prompt }) => (prompt.includes('Look in lib/') ? DONE : improve('Nothing.')),
  });
  await run();

  expect((await resume()).ended.outcome).toBe('stalled');
  expect(prompts('worker')).toHaveLength(6);
  expect((await resume({}, { answer: 'Look in lib/' })).ended).toMatchObject({ outcome: 'done', iterations: 7 });
});
