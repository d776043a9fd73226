import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Inbox, TurnFailure } from '../../src/index.ts';
import { clean } from '../../src/operations/clean.ts';
import { DONE, improve, keepsEditing, setUpFake, writes } from '../support/fake.ts';

const never = () => new Promise(() => {});
const spends = (tokens: number) => (turn) => {
  turn.report({ type: 'usage', usage: { input: tokens, cached: 0, output: 0 } });
  keepsEditing(turn);
};
const journalOf = (dir: string, run: string) => join(dir, '.git/agentforge/runs', run, 'journal.jsonl');

test("resume keeps the settings, findings, conversation and totals, takes a raised limit, and keeps the user's edits", async () => {
  const { run, resume, write, read, callsTo, prompts } = setUpFake({
    worker: spends(100),
    evaluator: [improve('First problem'), DONE],
  });
  const first = await run({ maxIterations: 1, check: ['true'], require: ['Be kind'] });
  write({ 'mine.txt': 'mine', 'agentforge.yaml': 'check: "false"\n' });
  const { ended } = await resume({ maxIterations: 5 });

  expect(ended).toMatchObject({
    run: first.ended.run,
    outcome: 'done',
    iterations: 2,
    usage: { input: 200 },
    checks: [{ command: 'true' }],
  });
  expect(callsTo('worker')[1].conversation).toBe(callsTo('worker')[0].conversation);
  expect(prompts('evaluator')[1]).toMatch(/C2: Be kind.*First problem/s);
  expect(read('mine.txt')).toBe('mine');
  await expect(resume()).rejects.toThrow('is done');
});

test('what defines the goal cannot be changed on resume', async () => {
  const { run, resume } = setUpFake({ worker: keepsEditing, evaluator: improve('More.') });
  await run({ maxIterations: 1 });

  await expect(resume({ noCheck: true })).rejects.toThrow('--no-check is frozen');
});

test('cut after any line, or in the middle of one, the journal resumes to DONE and repeats no finished turn', async () => {
  const { run, resume, dir, prompts } = setUpFake({
    worker: writes({ a: 'x' }),
    evaluator: ({ prompt }) => (prompt.includes('Last verdict') ? DONE : improve('More.')),
  });
  const { ended } = await run({ check: ['true'] });
  const lines = fs.readFileSync(journalOf(dir, ended.run), 'utf8').split(/(?<=\n)/);

  for (let kept = 1; kept < lines.length; kept++) {
    const whole = lines.slice(0, kept).join('');
    fs.writeFileSync(journalOf(dir, ended.run), whole + lines[kept].slice(0, kept % 2 ? 20 : 0));
    const before = prompts('worker').length;

    expect((await resume()).ended).toMatchObject({ outcome: 'done', iterations: 2 });
    expect(prompts('worker').length - before).toBe(2 - (whole.match(/"turn.ended","role":"worker"/g)?.length ?? 0));
  }
});

test("a killed run's verdict is not taken for the next run's", async () => {
  const { run, dir } = setUpFake({ worker: keepsEditing, evaluator: [DONE, improve('Not yet.')] });
  const journal = journalOf(dir, (await run()).ended.run);
  fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replace(/.*"run.ended".*\n/, ''));

  expect((await run({ maxIterations: 1 })).ended.outcome).toBe('limit');
});

test.each([
  ['damaged', (text: string) => text.replace('"type":"checkpoint"', '"type":'), /damaged at line \d+/],
  ['from a newer version', (text: string) => text.replace(/"format":\d+/, '"format":99'), /format 99.*Update/],
])('a journal that is %s is refused with its cause, and can be cleaned', async (_, spoil, message) => {
  const { run, resume, dir, project } = setUpFake({});
  const { ended } = await run();
  fs.writeFileSync(journalOf(dir, ended.run), spoil(fs.readFileSync(journalOf(dir, ended.run), 'utf8')));

  await expect(resume()).rejects.toThrow(message);
  expect((await clean({ ...project, run: ended.run })).dropped).toEqual([ended.run]);
});

test("an interrupted turn's protected edits are undone, and the user's later edits to those paths are kept", async () => {
  const stopper = new AbortController();
  const interrupted = ({ write }) => {
    write({ 'spec.txt': 'by the Worker', 'a.txt': 'x' });
    stopper.abort();
    return never();
  };
  const { run, resume, read, write } = setUpFake({ worker: [interrupted, keepsEditing] }, { 'spec.txt': 'original' });

  expect((await run({ protect: ['spec.txt'] }, { signal: stopper.signal })).ended.outcome).toBe('interrupted');
  expect(read('spec.txt')).toBe('original');
  write({ 'spec.txt': 'by the user' });
  expect((await resume()).ended.outcome).toBe('done');
  expect(read('spec.txt')).toBe('by the user');
});

test("the Evaluator's BLOCKED waits for an answer, which both roles then see", async () => {
  const { run, resume, prompts } = setUpFake({ worker: keepsEditing, evaluator: ['BLOCKED: Which database?', DONE] });

  expect((await run()).ended).toMatchObject({ outcome: 'blocked', reason: 'Which database?' });
  expect((await resume()).ended.outcome).toBe('blocked');
  expect(prompts('worker')).toHaveLength(1);
  expect((await resume({}, { answer: 'SQLite' })).ended.outcome).toBe('done');
  for (const role of ['worker', 'evaluator'])
    expect(prompts(role)[1]).toContain('"Which database?", the user answered: SQLite');
});

test('budgets count across resumes, and a spent one buys no further turn', async () => {
  const { run, resume, prompts } = setUpFake({ worker: spends(600), evaluator: [improve('More.'), DONE] });

  expect((await run({ maxTokens: 1000 })).ended).toMatchObject({
    outcome: 'budget',
    usage: { input: 1200 },
    reason: expect.stringContaining('--max-tokens 1k'),
  });
  expect((await resume()).ended.outcome).toBe('budget');
  expect(prompts('evaluator')).toHaveLength(1);
  expect((await resume({ maxTokens: 5000 })).ended.outcome).toBe('done');
  expect(prompts('worker')).toHaveLength(2);
});

test('--max-time stops a turn and saves its edits', async () => {
  const { run } = setUpFake({ worker: (turn) => keepsEditing(turn) ?? never() });
  const { ended, of } = await run({ maxTime: 2000 });

  expect(ended.outcome).toBe('budget');
  expect(of('checkpoint').at(-1).changed).toEqual(['work.txt']);
});

test('a passing failure is retried three times with growing waits, and then ends the run with its edits saved', async () => {
  const { run } = setUpFake({
    worker: (turn) => keepsEditing(turn) ?? Promise.reject(new TurnFailure('transient', 'overloaded')),
  });
  const { ended, of } = await run({ retryDelay: 50 });

  expect(of('wait.started').map(({ at, until }) => Math.ceil((until - at) / 50))).toEqual([1, 4, 16]);
  expect(ended).toMatchObject({
    outcome: 'failed',
    iterations: 1,
    reason: expect.stringContaining('overloaded'),
    files: { added: ['work.txt'] },
  });
});

test('a note reaches both roles, holds back a DONE that did not know it, and survives a resume', async () => {
  const inbox = new Inbox();
  const steered = () => inbox.note('Make it blue') ?? DONE;
  const { run, resume, prompts } = setUpFake({
    worker: keepsEditing,
    evaluator: [steered, improve('Not blue.'), DONE],
  });

  expect((await run({ maxIterations: 2 }, { inbox })).of('verdict')[0].overruled).toBe('steered');
  await resume({ maxIterations: 3 });
  for (const role of ['worker', 'evaluator'])
    expect(prompts(role).map((prompt) => prompt.includes('- Make it blue'))).toEqual([false, true, true]);
});

test('a full disk stops the run cleanly, and it resumes once there is room', async () => {
  const { dir, env, root } = setUpFake({}, null);
  const program = `
    import fs from 'node:fs';
    import { forge, resume } from ${JSON.stringify(join(process.cwd(), 'dist/index.js'))};
    let turns = 0;
    const work = () => {
      fs.writeFileSync('a.txt', 'x');
      try { if (turns++ === 0) fs.writeFileSync('../filler', Buffer.alloc(2 ** 22)); } catch {}
      return 'Finished.';
    };
    const open = (role) => async () => ({ id: '', payer: 'key', close: async () => {}, turn: async () => (role === 'worker' ? work() : 'DONE') });
    const backends = [{ name: 'fake', connect: ({ role }) => ({ open: open(role) }) }];
    const first = await forge({ goal: 'Do it', backends, settings: { backend: 'fake', noSandbox: true } });
    fs.rmSync('../filler');
    console.log(JSON.stringify([first.outcome, first.reason, (await resume({ backends })).outcome]));`;
  const disk = join(root, 'small-disk');
  fs.mkdirSync(disk);
  const mount = [
    '--dev-bind',
    '/',
    '/',
    '--size',
    String(2 ** 21),
    '--tmpfs',
    disk,
    '--dir',
    `${disk}/project`,
    '--chdir',
    `${disk}/project`,
  ];
  const output = execFileSync('bwrap', [...mount, 'node', '--input-type=module', '-e', program], {
    cwd: dir,
    env,
    encoding: 'utf8',
  });

  expect(JSON.parse(output)).toEqual(['failed', expect.stringMatching(/^The disk is full.*resume/s), 'done']);
});

test('clean drops old runs with their refs, and keeps recent ones and the latest', async () => {
  const { run, dir, git, project, read } = setUpFake({ worker: keepsEditing });
  const ids = [];
  for (let count = 0; count < 3; count++) ids.push((await run()).ended.run);
  for (const id of [ids[0], ids[2]]) fs.utimesSync(journalOf(dir, id), 0, 0);

  expect(await clean(project)).toMatchObject({ dropped: [ids[0]], kept: [ids[2], ids[1]] });
  expect(git('for-each-ref', 'refs/agentforge')).not.toContain(ids[0]);
  await clean({ ...project, all: true });
  expect(git('for-each-ref', 'refs/agentforge')).toBe('');
  expect(read('work.txt')).toBe('version 2\n');
});

function interruptedAfter(files) {
  const stopper = new AbortController();
  const turn = ({ write, report }) => {
    report({ type: 'text', text: 'Working.' });
    write(files);
    stopper.abort();
    return never();
  };
  return { turn, signal: stopper.signal };
}

test('an interrupted first turn goes on in its conversation, and its edits count as the iteration’s work', async () => {
  const { turn, signal } = interruptedAfter({ 'a.txt': 'x' });
  const { run, resume, callsTo, prompts } = setUpFake({ worker: [turn, 'I promise that it works.'] });
  await run({}, { signal });
  const { of } = await resume();

  expect(callsTo('worker')[1].conversation).toBe(callsTo('worker')[0].conversation);
  expect(prompts('worker')[1]).toContain('Your last turn was cut off');
  expect(of('checkpoint')[0].changed).toEqual(['a.txt']);
  expect(prompts('evaluator')[0]).not.toContain('I promise');
});

test("going back after a resume undoes the interrupted turn's work, and not the user's edits", async () => {
  const { turn, signal } = interruptedAfter({ 'b.txt': 'x' });
  const { run, resume, write, read, has } = setUpFake({
    worker: [writes({ 'a.txt': 'x' }), turn, 'Done.'],
    evaluator: [improve('More.'), 'REDIRECT: Start again.', DONE],
    strategist: { plan: 'Start again.', checkpoint: 0 },
  });
  await run({}, { signal });
  write({ 'a.txt': 'mine' });
  const { of } = await resume();

  expect(read('a.txt')).toBe('mine');
  expect(has('b.txt')).toBe(false);
  expect(of('restored')[0].undo).toBe('undo-1');
});

test('a note and a check that no turn has had survive a stop', async () => {
  const { turn, signal } = interruptedAfter({});
  const inbox = new Inbox();
  signal.addEventListener('abort', () => [inbox.note('Use tabs'), inbox.addCheck('true')]);
  const { run, resume, prompts } = setUpFake({ worker: [turn, keepsEditing] });
  await run({}, { signal, inbox });

  expect((await resume()).ended.checks).toMatchObject([{ command: 'true' }]);
  expect(prompts('evaluator')[0]).toContain('Use tabs');
});

test('an Evaluator that is rate-limited half-way each time is not paid for ever', async () => {
  const limited = ({ report }) => {
    report({ type: 'text', text: 'Reading.' });
    throw new TurnFailure('rate', 'Slow down.');
  };
  const { run, prompts } = setUpFake({ worker: keepsEditing, evaluator: limited });

  expect((await run({ maxWait: 0 })).ended.outcome).toBe('limit');
  expect(prompts('evaluator')).toHaveLength(4);
});

test.each([
  [6, 'done'],
  [99, 'failed'],
])('%i outages, with real work between them, end as %s', async (outages, outcome) => {
  const works = ({ turn, report }) => {
    for (const id of 'abcde') report({ type: 'tool.ended', id, failed: false, output: '' });
    if (turn < outages) throw new TurnFailure('transient', 'Overloaded.');
  };

  expect((await setUpFake({ worker: works }).run()).ended.outcome).toBe(outcome);
});
