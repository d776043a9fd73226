import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { plan } from '../../src/operations/plan.ts';
import { RECOMMENDED } from '../../src/plan/negotiate.ts';
import { DONE, improve, keepsEditing, runs, setUpFake, writes } from '../support/fake.ts';

const asking = (...run: object[]) => ({ ...DONE, run });
const withRepro = (repro: string) => ({ verdict: 'IMPROVE', findings: [{ id: 'F1', problem: 'It is wrong.', repro }] });
const dropping = (subject: string, why = 'It was wrong.') => ({ ...DONE, waivers: [{ subject, why }] });

describe('commands that the Evaluator asks for', () => {
  test('run on the files as they are and as they were, and the verdict that came with them does not count', async () => {
    const evaluator = [
      asking({ command: 'cat a', at: 'now' }, { command: 'cat a; false', at: 'start' }),
      improve('Slower.'),
    ];
    const { run, prompts } = setUpFake({ worker: writes({ a: 'after' }), evaluator }, { a: 'before' });
    const { ended, verdicts } = await run({ maxIterations: 1 });

    expect(verdicts).toEqual(['IMPROVE']);
    expect(prompts('evaluator')[1]).toMatch(
      /at="now" status="passed">\nafter\n.*at="start" status="failed">\nbefore\n/s,
    );
    expect(ended.trials).toEqual([
      { command: 'cat a', on: 'now', status: 'passed' },
      { command: 'cat a; false', on: 'start', status: 'failed' },
    ]);
  });

  test('write to nothing: not the project, an opened folder, or what the checks see later', async () => {
    const command = (root: string) =>
      `echo x > a; touch ~/planted ${root}/project/new ${root}/open/new node_modules/new; echo $MY_TOKEN`;
    const evaluator = [() => asking({ command: command(root) }), improve('More.'), DONE];
    const { run, read, write, has, root, env, prompts } = setUpFake({ worker: keepsEditing, evaluator }, { a: 'mine' });
    write({ 'node_modules/old': '' });
    mkdirSync(join(root, 'open'));
    const settings = { allow: [join(root, 'open')], check: ['test ! -e ~/planted -a ! -e node_modules/new'] };
    const { ended } = await run(settings, { env: { ...env, MY_TOKEN: 'hush42' } });

    expect(ended).toMatchObject({ outcome: 'done', iterations: 2 });
    expect(read('a')).toBe('mine');
    expect(has('new')).toBe(false);
    expect(readdirSync(join(root, 'open'))).toEqual([]);
    expect(prompts('evaluator')[1]).not.toContain('hush42');
  });

  test('are limited in time and in rounds', async () => {
    const { run, prompts } = setUpFake({
      worker: keepsEditing,
      evaluator: ({ turn }) => asking({ command: `sleep ${turn && '0.0'}${turn}; test ${turn} != 0 || sleep 60` }),
    });
    const { of } = await run({ checkTimeout: 1000 });

    expect(of('trial').map(({ status }) => status)).toEqual(['timed-out', 'passed', 'passed']);
    expect(prompts('evaluator')).toHaveLength(4);
    expect(prompts('evaluator')[3]).toContain('No more can be');
  });
});

describe("a finding's repro", () => {
  test('joins the checks, and while it fails the Worker gets its output and the Evaluator is not called', async () => {
    const worker = [keepsEditing, keepsEditing, writes({ fixed: '' })];
    const { run, prompts } = setUpFake({ worker, evaluator: [withRepro('ls fixed'), DONE] });
    const { ended, of } = await run();

    expect(of('verdict').map(({ iteration }) => iteration)).toEqual([1, 3]);
    for (const prompt of prompts('worker').slice(1))
      expect(prompt).toMatch(/<failed_check command="ls fixed".*No such file/s);
    expect(ended).toMatchObject({ outcome: 'done', checks: [{ command: 'ls fixed', status: 'passed' }] });
  });

  test('goes with the stage that it was about, when that is rolled back', async () => {
    const script = {
      worker: keepsEditing,
      scout: { improvements: ['More'] },
      evaluator: ({ prompt }) => (prompt.includes('S1.1') ? withRepro('false') : DONE),
    };
    const { ended, of } = await setUpFake(script).run({ mode: 'refine', stages: 1, maxIterations: 5 });

    expect(of('restored')).toHaveLength(1);
    expect(ended).toMatchObject({ outcome: 'done', checks: [] });
  });

  test('does not join them if it passes', async () => {
    const { ended } = await setUpFake({ worker: keepsEditing, evaluator: [withRepro('true'), DONE] }).run();

    expect(ended).toMatchObject({ outcome: 'done', checks: [] });
  });

  test.each(['false', 'F1'])(
    'blocks DONE, across a resume, until it is withdrawn as %s with a reason',
    async (subject) => {
      const evaluator = [withRepro('false'), dropping(subject, ''), dropping(subject)];
      const { run, resume } = setUpFake({ worker: [keepsEditing, 'It is wrong.'], evaluator });
      await run({ maxIterations: 1 });
      const { ended, of } = await resume({ maxIterations: 3 });

      expect(of('verdict')).toMatchObject([{ overruled: 'checks' }, { verdict: 'DONE' }]);
      expect(ended).toMatchObject({ checks: [], waivers: [{ subject: 'false', why: 'It was wrong.' }] });
    },
  );
});

describe('a DONE', () => {
  const judging = (...ids: string[]) => ({ ...DONE, criteria: ids.map((id) => ({ id, met: true })) });
  const flawed = [
    ['leaves out a criterion', judging('C1'), 'It did not judge C2.'],
    [
      'lists an open finding',
      { ...judging('C1', 'C2'), findings: [{ problem: 'Broken.' }] },
      'It listed an open finding.',
    ],
  ] as const;

  test.each(flawed)('that %s is asked for once more, and then does not count', async (_, reply, reminder) => {
    const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: [reply, reply, reply, judging('c1', 'C2')] });
    const { of } = await run({ require: ['Document it'] });

    expect(of('verdict')).toMatchObject([{ overruled: 'incomplete' }, { verdict: 'DONE' }]);
    expect(prompts('evaluator').map((prompt) => prompt.includes(reminder))).toEqual([false, true, false, true]);
  });

  test('that is bare counts at once', async () => {
    const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: 'DONE: It works.' });

    expect((await run({ require: ['Document it'] })).ended.outcome).toBe('done');
    expect(prompts('evaluator')).toHaveLength(1);
  });
});

test("the Worker's caveats reach the Evaluator and the summary, and its claims do not", async () => {
  const replies = ['All is perfect.\n- **ASSUMED:** UTC\nNOT DONE: the docs', 'NOT DONE: Windows'];
  const worker = (turn) => keepsEditing(turn) ?? replies[turn.turn];
  const { run, prompts } = setUpFake({ worker, evaluator: [improve('Write the docs.'), DONE] });
  const { ended } = await run();

  expect(prompts('evaluator')[0]).toContain('ASSUMED: UTC\nNOT DONE: the docs\n');
  expect(prompts('evaluator')[0]).not.toContain('perfect');
  expect(ended.caveats).toEqual([
    { kind: 'assumed', text: 'UTC' },
    { kind: 'not-done', text: 'Windows' },
  ]);
});

describe("a plan's checks", () => {
  async function planned(checks: string[], evaluator: any, dialogue = RECOMMENDED) {
    const setup = setUpFake({
      planner: { criteria: ['It works'], checks },
      worker: [runs('touch made'), 'It cannot pass.'],
      evaluator,
    });
    const notices = [];
    const onEvent = (event) => event.type === 'notice' && notices.push(event.text);
    const options = { ...setup.project, backends: [setup.backend], settings: { backend: 'fake' }, onEvent };
    return { ...setup, notices, plan: await plan({ ...options, goal: 'Go', dialogue }) };
  }

  test('are tried in a copy before it is accepted, and one that can never start is left out', async () => {
    const { plan, notices, has } = await planned(
      ['touch litter', './still-to-come.sh', 'no-such-program x', 'if ('],
      DONE,
    );

    expect(plan.checks).toEqual(['touch litter', './still-to-come.sh']);
    expect(notices.join('\n')).toMatch(/passes already.*fails for now.*no-such-program: not found.*Syntax error/s);
    expect(has('litter')).toBe(false);
  });

  test('can be dropped by the Evaluator if the Planner invented them', async () => {
    const { plan, run } = await planned(['false'], dropping('false'));

    expect((await run({ maxIterations: 2 }, { plan })).ended).toMatchObject({
      outcome: 'done',
      waivers: [{ subject: 'false' }],
    });
  });

  test('cannot be dropped once they have passed', async () => {
    const { plan, run } = await planned(['test ! -f made'], dropping('test ! -f made'));

    expect((await run({ maxIterations: 2 }, { plan })).of('verdict')).toMatchObject([{ overruled: 'checks' }]);
  });

  test('cannot be dropped if the user wrote them, or named them too', async () => {
    const reviews = [
      { action: 'edit', plan: { goal: 'Go', criteria: ['It works'], checks: ['false'], notes: '' } },
      { action: 'accept' },
    ];
    const edited = await planned([], dropping('false'), { ...RECOMMENDED, review: async () => reviews.shift() as any });
    const named = await planned(['false'], dropping('false'));

    expect((await edited.run({ maxIterations: 2 }, { plan: edited.plan })).ended.outcome).toBe('limit');
    expect((await named.run({ maxIterations: 2, check: ['false'] }, { plan: named.plan })).ended.outcome).toBe('limit');
  });
});
