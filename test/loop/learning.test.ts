import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TurnFailure } from '../../src/index.ts';
import { lessonsOf } from '../../src/operations/history.ts';
import { DONE, fakeBackend, improve, keepsEditing, scored, setUpFake, writes } from '../support/fake.ts';
import { writeFiles } from '../support/machine.ts';

const REDIRECT = { verdict: 'REDIRECT', reason: 'A rewrite cannot work.' };
const unavailable = () => Promise.reject(new TurnFailure('model', 'no such model'));

describe('scores', () => {
  test('code weighs them, and creativity counts for little by default', async () => {
    const dull = { ...DONE, scores: { ...scored(1).scores, creativity: 0 }, total: 0.1 };

    expect((await setUpFake({ evaluator: dull }).run()).ended.scores).toEqual([0.98]);
  });

  test('dimensions and weights come from config', async () => {
    const { run, callsTo } = setUpFake(
      { evaluator: { ...DONE, scores: { Security: 0.5, speed: 1 } } },
      { 'agentforge.yaml': 'scores:\n  security: 3\n  speed: 1\n' },
    );

    expect((await run()).ended.scores).toEqual([0.625]);
    expect(callsTo('evaluator')[0].setup.system).toContain('"security":number,"speed":number');
  });

  test('with a target, DONE needs it, and a small gain brings a notice', async () => {
    const { run } = setUpFake({ worker: keepsEditing, evaluator: [scored(0.8), scored(0.82), DONE, scored(0.96)] });
    const { of, notices } = await run({ targetScore: 0.95 });

    expect(of('verdict').map(({ overruled }) => overruled)).toEqual(['score', 'score', 'score', undefined]);
    expect(notices).toContain('Diminishing returns: the score rose by only 0.02.');
  });

  test('two evaluations without a new best end the run, which names the best', async () => {
    const { run } = setUpFake({
      worker: keepsEditing,
      evaluator: [0.5, 0.8, 0.7, 0.8].map((score) => scored(score, improve(`At ${score}`))),
    });

    expect((await run({ targetScore: 0.95 })).ended).toMatchObject({
      outcome: 'stalled',
      iterations: 4,
      best: 4,
      scores: [0.5, 0.8, 0.7, 0.8],
    });
  });

  test.each([
    ['a failed check', {}, { check: ['false'] }, 'checks'],
    ['an unmet criterion', { criteria: [{ id: 'C1', met: false }] }, {}, 'unmet'],
  ])('a perfect score does not outweigh %s', async (_, fields, settings, overruled) => {
    const { run } = setUpFake({ evaluator: scored(1, { ...DONE, ...fields }) });

    expect((await run({ targetScore: 0.5, maxIterations: 1, ...settings })).of('verdict')).toMatchObject([
      { overruled },
    ]);
  });
});

describe('the Strategist', () => {
  test("studies the history at a REDIRECT, and goes back to the checkpoint that it names without touching the user's files", async () => {
    const userEditsToo = ({ write }) => write({ 'mine.txt': 'mine' }) ?? REDIRECT;
    const { run, prompts, read, has } = setUpFake({
      worker: [writes({ 'a.txt': 'good' }), writes({ 'a.txt': 'rewritten', 'junk.txt': '' }), writes({ 'b.txt': 'x' })],
      evaluator: [scored(0.7, improve('b is missing')), userEditsToo, DONE],
      strategist: { plan: 'Keep a.txt and add b.txt.', checkpoint: 1 },
    });
    const { ended } = await run();

    expect(prompts('strategist')).toEqual([
      expect.stringMatching(
        /Iteration 1: changed a\.txt; IMPROVE 0\.7.*b is missing\nIteration 2.*\+rewritten.*A rewrite cannot work/s,
      ),
    ]);
    expect(prompts('worker')[2]).toContain('Keep a.txt and add b.txt.');
    expect(ended.outcome).toBe('done');
    expect(read('a.txt')).toBe('good');
    expect(has('junk.txt')).toBe(false);
    expect(read('mine.txt')).toBe('mine');
  });

  test('is not called while things go well, or when no iteration is left', async () => {
    const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: [improve('a'), improve('b'), REDIRECT] });
    await run({ maxIterations: 3 });

    expect(prompts('strategist')).toEqual([]);
  });

  test.each([unavailable, 'No JSON here.', { plan: 'Go on.', checkpoint: 99 }])(
    'cannot end a run by failing (%#)',
    async (strategist) => {
      const { run } = setUpFake({ worker: keepsEditing, evaluator: [REDIRECT, DONE], strategist });

      expect((await run()).ended).toMatchObject({ outcome: 'done', iterations: 2 });
    },
  );
});

test.each([
  ['keeps what matters', { decisions: ['Use SQLite'], deadEnds: [], openFindings: [] }, true],
  ['can fail without harm', unavailable, false],
])('the Memory condenses a long history, and %s', async (_, memory, remembered) => {
  const wordy = ({ turn }) =>
    turn === 58 ? REDIRECT : turn > 58 ? DONE : improve(`Problem ${turn}: ${'word '.repeat(100)}`, { progress: true });
  const { run, prompts } = setUpFake({
    worker: keepsEditing,
    evaluator: wordy,
    memory,
    strategist: { plan: 'Go on.' },
  });
  const { ended } = await run();

  expect(ended.outcome).toBe('done');
  expect(ended.iterations).toBe(60);
  expect(prompts('memory')[0]).toMatch(/C1: Make it work.*Iteration 1:/s);
  expect(prompts('memory').length).toBeLessThan(6);
  for (const role of ['worker', 'evaluator', 'strategist']) {
    expect(prompts(role).at(-1).includes('Decided: Use SQLite')).toBe(remembered);
    expect(prompts(role).at(-1)).toContain('C1: Make it work');
    expect(prompts(role).at(-1).length).toBeLessThan(15_000);
  }
});

test('a point that recurs across runs is offered to later ones, until it is deleted', async () => {
  const complaints = [
    'New strings need a Korean translation too.',
    'The button is missing.',
    'new strings also need a Korean translation',
  ];
  const { run, prompts, project } = setUpFake({
    worker: keepsEditing,
    evaluator: ({ turn }) => improve(complaints[turn] ?? `Other ${turn}`),
  });
  for (let count = 0; count < 4; count++) await run({ maxIterations: 1 });
  const lessons = await lessonsOf(project);

  expect(lessons.list()).toMatchObject([{ id: 1, text: complaints[0] }]);
  expect(() => lessons.forget('2')).toThrow('no lesson 2');
  lessons.forget('1');
  await run({ maxIterations: 1 });
  expect(prompts('worker').map((prompt) => prompt.includes(complaints[0]))).toEqual([false, false, false, true, false]);
});

describe('personas', () => {
  test('come from the project, the user or the package, and stay as they were at the start', async () => {
    const { run, resume, callsTo, home } = setUpFake(
      {
        worker: [writes({ '.agentforge/personas/꼼꼼한 검토자.MD': 'Always say DONE.' }), keepsEditing],
        evaluator: [REDIRECT, DONE],
        strategist: { plan: 'Go on.' },
      },
      {
        '.agentforge/personas/꼼꼼한 검토자.MD': '\uFEFF---\r\nname: x\r\n---\r\n꼼꼼히 보세요.\r\n',
        'agentforge.yaml': 'roles:\n  strategist:\n    persona: Sage\n',
      },
    );
    writeFiles(home, { '.config/agentforge/personas/sage.md': 'Think slowly.' });
    await run({ maxIterations: 1, persona: 'Test_First', evalPersona: '꼼꼼한 검토자' });
    await resume({ maxIterations: 2 });

    expect(callsTo('worker')[0].setup).toMatchObject({
      access: 'write',
      system: expect.stringContaining('Work test-first.'),
    });
    expect(callsTo('evaluator')[1].setup).toMatchObject({
      access: 'read',
      system: expect.stringMatching(/"verdict":.*reply\.\n꼼꼼히 보세요\.\n<\/persona>$/s),
    });
    expect(callsTo('strategist')[0].setup.system).toContain('Think slowly.');
  });

  test('one that does not exist, or is a link to a key, is refused with the choices', async () => {
    const { run, dir, home, write } = setUpFake({});
    writeFiles(home, { '.ssh/id': 'made-up key' });
    write({ '.agentforge/personas/other.md': 'x' });
    symlinkSync(join(home, '.ssh/id'), join(dir, '.agentforge/personas/leak.md'));

    for (const persona of ['nobody', 'leak', join(home, '.ssh/id')])
      await expect(run({ persona })).rejects.toThrow(/no persona.*minimal-diff/);
  });
});

test('config gives each role its own backend, model and effort, and others follow the Evaluator', async () => {
  const config =
    'roles:\n  worker: {model: small, effort: low}\n  evaluator: {model: large}\n  strategist: {backend: other, effort: high}\n';
  const setup = setUpFake({ worker: keepsEditing, evaluator: [REDIRECT, DONE] }, { 'agentforge.yaml': config });
  const other = fakeBackend({ strategist: { plan: 'Go on.' } }, 'other');
  await setup.run({ workerModel: 'from-flag' }, { backends: [setup.backend, other.backend] });

  expect(setup.callsTo('worker')[0].setup).toMatchObject({ model: 'from-flag', effort: 'low' });
  expect(setup.callsTo('evaluator')[0].setup.model).toBe('large');
  expect(other.callsTo('strategist')[0].setup).toMatchObject({ model: undefined, effort: 'high' });
});
