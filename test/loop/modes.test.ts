import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Inbox, TurnFailure } from '../../src/index.ts';
import { DONE, improve, keepsEditing, setUpFake } from '../support/fake.ts';

const propose = (...names: string[]) => ({
  strategies: names.map((name) => ({ name, approach: `Go by ${name}.`, variants: ['First way.', 'Second way.'] })),
});
const wayOf = (prompt: string) => /Go by (\w+)/.exec(prompt)?.[1];
const signsItsWork = ({ prompt, write }) => write({ [`${wayOf(prompt)}.txt`]: 'x' });
const DEEPTHINK = { mode: 'deepthink', hypotheses: 0, redTeam: 'off' };

test('the red team never drops every approach', async () => {
  const { run } = setUpFake({
    strategist: propose('a', 'b'),
    critic: { drop: [4, 1, 2, 3].map((number) => ({ number })) },
    worker: signsItsWork,
  });
  const { of, ended } = await run({ ...DEEPTHINK, subStrategies: 2, redTeam: 'aggressive' });

  expect(of('lane.ended')).toHaveLength(1);
  expect(ended.files.added).toEqual(['b.txt']);
});

test('--jobs caps how many run at once, and the crash of one does not end the rest', async () => {
  let [atOnce, most] = [0, 0];
  const worker = async (turn) => {
    most = Math.max(most, ++atOnce);
    await delay(1500);
    atOnce--;
    if (wayOf(turn.prompt) === 'a') throw new Error('planted crash');
    if (wayOf(turn.prompt) === 'b') throw new TurnFailure('billing', 'no credit');
    signsItsWork(turn);
  };
  const { run } = setUpFake({ strategist: propose('a', 'b', 'c'), worker });
  const { of, ended } = await run({ ...DEEPTHINK, jobs: 2 });

  expect(most).toBe(2);
  expect(ended.outcome).toBe('done');
  expect(ended.files.added).toEqual(['c.txt']);
  expect(
    of('lane.ended')
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(['done', 'failed', 'failed']);
});

test('if no candidate passes, the nearest goes on in the ordinary loop', async () => {
  const worker = (turn) => (wayOf(turn.prompt) ? signsItsWork(turn) : turn.write({ finished: '' }));
  const { run } = setUpFake({ strategist: propose('a', 'b'), worker });
  const { ended } = await run({ ...DEEPTHINK, corrections: 0, check: ['test -f b.txt', 'test -f finished'] });

  expect(ended).toMatchObject({ outcome: 'done', iterations: 2, files: { added: ['b.txt', 'finished'] } });
});

test('landing never overwrites what the user edited meanwhile, and --commit leaves it out', async () => {
  const worker = ({ prompt, write }) => {
    if (prompt.includes('<unmerged>')) return 'Kept it.';
    write({ 'shared.txt': 'candidate\n', 'new.txt': 'x' });
    setup.write({ 'shared.txt': 'user\n', 'mine.txt': 'x' });
  };
  const setup = setUpFake({ strategist: propose('a'), worker }, { 'shared.txt': 'old\n' });
  setup.git('config', 'user.name', 'Owner');
  setup.git('config', 'user.email', 'owner@example.com');
  await setup.run({ ...DEEPTHINK, commit: true });

  expect(setup.read('shared.txt')).toBe('user\n');
  expect(setup.git('show', '--name-only', '--format=')).toBe('new.txt');
  expect(setup.prompts('worker')[1]).toMatch(/<unmerged>.*\+candidate/s);
});

test('a budget is shared by all lanes, and resume finishes them', async () => {
  const spends = (turn) =>
    turn.report({ type: 'usage', usage: { input: 400, cached: 0, output: 0 } }) ?? signsItsWork(turn);
  const { run, resume, prompts } = setUpFake({
    strategist: propose('a', 'b', 'c'),
    worker: spends,
    judge: { winner: 3 },
  });

  expect((await run({ ...DEEPTHINK, jobs: 1, maxTokens: 700 })).ended.outcome).toBe('budget');
  expect((await resume({ maxTokens: 5000 })).ended).toMatchObject({
    outcome: 'done',
    usage: { input: 1200 },
    files: { added: ['c.txt'] },
  });
  expect(prompts('worker')).toHaveLength(3);
});

test('in a monorepo a worktree has the other packages, and --setup takes the place of copying what is ignored', async () => {
  const { run, dir, write } = setUpFake(
    { strategist: propose('a'), worker: signsItsWork },
    { 'app/index.js': '', 'lib/index.js': '', '.gitignore': 'deps\n' },
  );
  write({ 'deps/copied': '', 'app/deps/installed': '' });
  const check = ['test -f ../lib/index.js -a -f deps/installed'];
  const copied = await run({ ...DEEPTHINK, check: [`${check} -a -f ../deps/copied`] }, { dir: join(dir, 'app') });
  const prepared = await run(
    { ...DEEPTHINK, check, setup: 'test ! -d ../deps && mkdir deps && touch deps/installed' },
    { dir: join(dir, 'app') },
  );

  expect(copied.of('lane.ended')[0]).toMatchObject({ passed: true, paths: ['a.txt'] });
  expect(prepared.of('lane.ended')[0]).toMatchObject({ passed: true });
});

test.each(['deepthink', 'team', 'adaptive', 'refine'])(
  '%s is the ordinary loop when all its advisers fail',
  async (mode) => {
    const { run } = setUpFake({ worker: keepsEditing, evaluator: ['REDIRECT: no', DONE] });

    expect((await run({ mode })).ended).toMatchObject({ outcome: 'done', iterations: 2 });
  },
);

test('team sends back a split whose parts wait for each other, without asking the Evaluator', async () => {
  const parts = [
    { name: 'a', goal: 'A', after: ['b'] },
    { name: 'b', goal: 'B', after: ['a'] },
  ];
  const { run, prompts } = setUpFake({ planner: { parts }, worker: keepsEditing });
  const { of } = await run({ mode: 'team' });

  expect(prompts('planner')[1]).toContain('"a" comes after a part that is unknown or that waits for it');
  expect(of('lane.ended')).toEqual([]);
  expect(prompts('evaluator')).toHaveLength(1);
});

test('adaptive can walk through hypotheses and candidates to a selection', async () => {
  const steps = ['propose-hypotheses', 'test-hypotheses', 'new-strategies', 'run-candidates', 'select'];
  const { run, prompts } = setUpFake({
    worker: (turn) => (wayOf(turn.prompt) ? signsItsWork(turn) : 'Stuck.'),
    evaluator: ({ prompt }) => (prompt.includes('b.txt') ? DONE : improve('Nothing yet.')),
    navigator: steps.map((step) => ({ step })),
    analyst: { observations: [], hypotheses: ['It is the cache'] },
    investigator: { result: 'refuted' },
    strategist: propose('a', 'b'),
    judge: { winner: 1 },
  });
  const { ended } = await run({ mode: 'adaptive', redTeam: 'off', corrections: 0 });

  expect(ended).toMatchObject({ outcome: 'done', iterations: 3, files: { added: ['b.txt'] } });
  expect(prompts('navigator')[0]).toContain('<steps>\ncorrect, critique, propose-hypotheses, new-strategies\n');
  expect(prompts('navigator')[2]).toContain('It is the cache [refuted]');
});

test('refine hears a note that came while the Scout found nothing', async () => {
  const inbox = new Inbox();
  const scout = () => inbox.note('Use tabs') ?? { improvements: [] };
  const { run, prompts } = setUpFake({ worker: keepsEditing, scout });

  expect((await run({ mode: 'refine' }, { inbox })).ended).toMatchObject({ outcome: 'done', iterations: 2 });
  expect(prompts('worker')[1]).toContain('Use tabs');
});
