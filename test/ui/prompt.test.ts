import { describe, expect, test } from 'vitest';
import { EXIT_CODES } from '../../src/cli/exit-codes.ts';
import { gated, hang, improve, say, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';
import { KEY } from '../support/terminal.ts';

const DONE = [[verdict('DONE', { summary: 'There is a red button.' })]];
const PROMPT = '[AgentForge] >';

async function openPrompt(script = {}, { files = {}, args = ['-b', 'claude'], ...options } = {} as any) {
  const setup = await setUp(script, files);
  const term = setup.terminal(args, options);
  await term.shows(PROMPT);
  return { ...setup, term };
}

test.each([60, 80, 200])('Korean input keeps its width and the real cursor at %i columns', async (columns) => {
  const { term } = await openPrompt({}, { columns });
  term.type('한글a');
  await expect.poll(term.cursor).toEqual({ line: `${PROMPT} 한글a`, column: 20 });
  term.type(KEY.left + KEY.backspace);
  await expect.poll(term.cursor).toEqual({ line: `${PROMPT} 한a`, column: 17 });

  term.type(KEY.ctrlC + '가'.repeat(100));
  await expect.poll(() => term.everything().match(/가/g)?.length).toBe(100);
  const { line, column } = term.cursor();
  expect(column).toBe(15 + 2 * line.trim().length);
});

test('/ opens a menu with descriptions, and @ completes a file', async () => {
  const { term } = await openPrompt({}, { files: { 'src/다크 모드.css': '', 'src/app.ts': '' } });
  term.type('/');
  await term.shows(/\/plan +Agree on steps/);
  term.type('ro');
  await expect.poll(term.everything).not.toContain('/plan');
  term.type(KEY.tab);
  await expect.poll(() => term.cursor().line).toBe(`${PROMPT} /rollback`);

  term.type(`${KEY.ctrlC}Fix @다크`);
  await term.shows('→ src/다크 모드.css');
  term.type(KEY.tab);
  await expect.poll(() => term.cursor().line).toBe(`${PROMPT} Fix @"src/다크 모드.css"`);
});

test('a pasted goal arrives whole, a follow-up knows the last run, and history outlasts the session', async () => {
  const { term, model, terminal } = await openPrompt({
    worker: (_, turn) => [write(`button-${turn}.css`, 'x')],
    evaluator: DONE,
  });
  const pasted = Array.from({ length: 30 }, (_, index) => `줄 ${index}`).join('\n');
  const runsDone = (count: number) =>
    expect.poll(() => term.everything().match(/Done · 1/g)?.length, { timeout: 60_000 }).toBe(count);
  term.submit(`\x1b[200~${pasted.replaceAll('\n', '\r')}\x1b[201~`);
  await runsDone(1);
  term.submit('now make it blue');
  await runsDone(2);
  term.submit('/new');
  term.submit('/usr/bin/env is a goal');
  await runsDone(3);

  const [first, second, third] = model.turns('worker').map(({ prompt }) => prompt);
  expect(first).toContain(`C1: ${pasted}\n`);
  expect(second).toMatch(/C1: now make it blue.*There is a red button.*button-0\.css/s);
  expect(third).not.toContain('<context>');
  term.type(KEY.ctrlD);
  expect(await term.exited).toBe(0);

  const next = terminal([]);
  await next.shows(PROMPT);
  next.type(KEY.up);
  await next.shows(`${PROMPT} /usr/bin/env is a goal`);
});

test('slash commands set up a run, and review, undo and resume it', async () => {
  const script = { worker: (_, turn) => [write('a.txt', `try ${turn}\n`)], evaluator: [[improve('More.')], ...DONE] };
  const { term, model, has } = await openPrompt(script, { args: ['-n', '1'] });
  const steps = [
    ['/diff', 'There is no run in'],
    ['/stop', 'No run is under way'],
    ['/statsu', 'Did you mean /status?'],
    ['/backend gpt', 'no backend named "gpt"'],
    ['/backend claude', 'Evaluator: claude'],
    ['/backend eval codex', 'Evaluator: codex'],
    ['/model worker claude-sonnet-5-6', 'Worker: claude · claude-sonnet-5-6'],
    ['/check test -f a.txt', 'Checks: automatic, test -f a.txt'],
    ['/help', /\/pause +Pause after.*\/exit/s],
    ['Write a.txt', /Not done: limit reached.*Go on: \/resume/s],
    ['/diff', '+try 0'],
    ['/rollback 0', 'To undo this: /rollback undo-1'],
    ['/lang ko', '작업자: claude'],
    ['/resume', '미완료: 한도 도달'],
  ] as const;
  for (const [typed, expected] of steps) {
    term.submit(typed);
    await term.shows(expected);
  }

  expect(has('a.txt')).toBe(false);
  expect(model.requests.map(({ protocol }) => protocol)).toEqual(['anthropic', 'anthropic', 'responses']);
  expect(model.requests[0].raw).toContain('claude-sonnet-5-6');
});

describe('steering', () => {
  test('text typed during a run reaches the Worker at its next turn, and the Evaluator; /pause holds the loop', async () => {
    const first = gated([write('a', 'x')]);
    const { term, model } = await openPrompt({
      worker: (_, turn) => (turn === 0 ? first.opened : [write('b', 'x')]),
      evaluator: DONE,
    });
    term.submit('Add a button');
    await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(1);
    term.submit('파란색으로');
    term.submit('/pause');
    await term.shows(/For the next turn: 파란색으로.*paused/s);
    first.open();
    await term.shows('DONE does not count yet');
    expect(model.turns('worker')).toHaveLength(1);

    term.submit('/resume');
    await term.shows('Done · 2 iterations');
    for (const role of ['worker', 'evaluator']) expect(model.turns(role)[1].prompt).toContain('- 파란색으로');
  });

  test.each(CLIS)('Esc interrupts the turn of %s and continues its conversation', async (backend) => {
    const { term, model } = await openPrompt(
      { worker: [[shell('touch begun'), hang()], [write('b', 'x')]], evaluator: DONE },
      { args: ['-b', backend] },
    );
    term.submit('Add a button');
    await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(2);
    term.type('Use blue');
    await term.shows(`${PROMPT} Use blue`);
    term.type(KEY.escape);
    await term.shows('Done · 1 iteration');

    expect(model.turns('worker')[1].prompt).toContain('- Use blue');
    expect(model.turns('worker')[1].raw).toContain('touch begun');
  });

  test('BLOCKED asks in place and rings the bell', async () => {
    const { term, model } = await openPrompt({
      worker: [[say('BLOCKED: Which colour?')], [write('b', 'x')]],
      evaluator: DONE,
    });
    term.submit('Add a button');
    await term.shows(/Question: Which colour\?.*\[Answer\] >/s);
    expect(term.seen.bells).toBe(1);
    term.submit('Blue');
    await term.shows('Done · 2 iterations');

    expect(model.turns('worker')[1].prompt).toContain('the user answered: Blue');
  });

  test('an open question does not outlast --max-time', async () => {
    const { terminal } = await setUp({ worker: [[say('BLOCKED: Which colour?')]] });
    const term = terminal(['Add a button', '-b', 'claude', '--max-time', '8s']);
    await term.shows('Which colour?');

    expect(await term.exited).toBe(EXIT_CODES.budget);
  });
});

describe('with no CLI', () => {
  test('the first run says what to install and offers the demo', async () => {
    const { terminal, root } = await setUp({}, null, { clis: [] });
    const term = terminal([], { columns: 120, env: { TMPDIR: root } });
    await term.shows(/npm install -g @openai\/codex.*claude-code.*gemini-cli.*agentforge demo/s);
    term.type(KEY.enter);
    await term.shows('WORKER · scripted');

    expect(await term.exited).toBe(0);
    expect(term.everything()).toMatch(
      /the agents are scripted.*Done · 3 iterations.*changed index\.html.*node --test: passed/s,
    );
  });

  test('the demo works in a pipe, in Korean, and leaves a run that can be reviewed', async () => {
    const { cli, root, env } = await setUp({}, null, { clis: [] });
    const { stdout } = await cli(['demo', '--lang', 'ko'], { env: { ...env, TMPDIR: root } });

    expect(stdout).toMatch(/대본대로.*node --test: 실패.*IMPROVE.*완료 · 반복 3회/s);
    expect((await cli(/agentforge (diff .*)/.exec(stdout)[1].split(' '))).stdout).toContain('+<button');
  });
});

test("/check adds to the project's own checks, and /persona off outranks the config file", async () => {
  const files = { Makefile: 'test:\n\ttrue\n', 'agentforge.yaml': 'persona: mine.md\n', 'mine.md': 'Speak in rhyme.' };
  const { term, model } = await openPrompt({ worker: [[write('a', 'x')]], evaluator: DONE }, { files });
  for (const line of ['/check test -f a', '/persona off', 'Write a']) term.submit(line);
  await term.shows('Done · 1 iteration');

  expect(model.turns('worker')[0].prompt).toContain('`test -f a` `make test`');
  expect(model.turns('worker')[0].raw).not.toContain('Speak in rhyme');
});
