import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gated, json, verdict, write } from '../fixtures/model/moves.ts';
import { writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';
import { KEY } from '../support/terminal.ts';

const PROMPT = '[AgentForge] >';
const PATIENT = { timeout: 20_000 };
/** Says which process the CLI is. With `exec` there is no wrapper; without it, sh stays in the job as npx would. */
const DIRECT = `sh -c 'echo $$ > ../pid; exec "$@"' sh "$@"`;
const WRAPPED = `sh -c '"$@"; exit $?' sh ${DIRECT}`;
const NPX = `npx --offline --no-install -c "./../cli"`;

/** Starts the CLI as a job of an interactive bash. Readline is off, so any mode that is set is the CLI's. */
async function startJob(script: object, args: string[], command = DIRECT, env = {}) {
  const setup = await setUp(script);
  const term = setup.terminal(args, { script: `PS1='$ ' exec bash --norc --noediting -is -- "$@"`, env });
  // A job that is stopped or in the background would outlive a failed test.
  onTestFinished(({ task }) => {
    if (task.result.state !== 'fail') return;
    for (const pid of setup.survivors()) if (fs.existsSync(`/proc/${pid}`)) process.kill(Number(pid), 'SIGKILL');
  });
  await term.shows('$');
  term.submit(`stty -g > ../modes; printf '%q ' exec ${DIRECT} > ../cli; chmod +x ../cli; ${command}`);

  const pid = () => Number(fs.readFileSync(join(setup.root, 'pid'), 'utf8'));
  const stat = () =>
    fs
      .readFileSync(`/proc/${pid()}/stat`, 'latin1')
      .replace(/^.*\) /, '')
      .split(' ');
  const isStopped = () => stat()[0] === 'T';
  const hasTerminal = () => stat()[2] === stat()[5];
  let asked = 0;
  const awaitStop = async () => {
    await expect.poll(isStopped, PATIENT).toBe(true);
    await expect.poll(hasTerminal, PATIENT).toBe(false);
  };
  const expectSaneShell = async () => {
    term.submit(`stty -g | cmp - ../modes && echo sane $((${++asked}))`);
    await term.shows(new RegExp(`stty -g \\| cmp.*sane ${asked}$`, 'ms'));
    expect(term.emulator.buffer.active.type).toBe('normal');
    expect(term.emulator.modes.bracketedPasteMode).toBe(false);
    expect(term.seen.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThanOrEqual(term.seen.raw.lastIndexOf('\x1b[?25l'));
  };
  const suspend = async (stop = () => term.type(KEY.ctrlZ)) => {
    stop();
    await awaitStop();
    await expectSaneShell();
  };
  const background = async () => {
    term.submit('bg');
    await expect.poll(isStopped, PATIENT).toBe(false);
    await expectSaneShell();
  };
  const foreground = () => term.submit('fg; echo "ended $?"');
  const showsLine = (line: string) => expect.poll(() => term.cursor().line, PATIENT).toBe(line);
  return { ...setup, term, pid, stat, awaitStop, expectSaneShell, suspend, background, foreground, showsLine };
}

/** A run whose Worker waits until `finish`. */
async function startRun(args: string[] = [], command = DIRECT) {
  const turn = gated([write('a.txt', 'a')]);
  const script = { worker: () => turn.opened, evaluator: [[verdict('DONE')]] };
  const job = await startJob(script, ['Do it', '-b', 'claude', ...args], command);
  await expect.poll(() => job.model.turns('worker').length, { timeout: 60_000 }).toBe(1);
  return { ...job, finish: turn.open };
}

test.each([
  ['directly', DIRECT],
  ['by sh -c', WRAPPED],
  ['by npx', NPX],
])('the prompt, started %s, keeps its text over Ctrl+Z and fg', async (_, command) => {
  const { term, suspend, background, foreground, showsLine, expectSaneShell } = await startJob(
    {},
    ['-b', 'claude'],
    command,
  );
  await term.shows(PROMPT);
  term.type('한글');
  await showsLine(`${PROMPT} 한글`);
  await suspend(() => term.type(KEY.ctrlZ.repeat(2)));
  foreground();
  await showsLine(`${PROMPT} 한글`);
  await suspend();
  await background();
  foreground();
  await showsLine(`${PROMPT} 한글`);
  term.type(`${KEY.left}a`);
  await showsLine(`${PROMPT} 한a글`);
  expect(term.emulator.modes.bracketedPasteMode).toBe(true);

  term.type(KEY.ctrlC + KEY.ctrlD);
  await term.shows('ended 0');
  await expectSaneShell();
});

test.each([
  ['directly', DIRECT],
  ['by sh -c', WRAPPED],
])('a run in the panes, started %s, survives every way of stopping it', async (_, command) => {
  const { term, pid, stat, awaitStop, suspend, background, foreground, showsLine, expectSaneShell, finish } =
    await startRun([], command);
  let typed = '';
  const typeMore = async () => {
    typed += 'x';
    term.type('x');
    await showsLine(`${PROMPT} ${typed}`);
  };
  const bringBack = async () => {
    foreground();
    await showsLine(`${PROMPT} ${typed}`);
    await expect.poll(() => term.columnsOf(0, '┐'), PATIENT).toEqual([term.emulator.cols - 1]);
    expect(term.emulator.buffer.active.type).toBe('alternate');
    await typeMore();
  };
  const signalJob = (signal: string) => void process.kill(-Number(stat()[2]), signal);
  await typeMore();

  await suspend();
  term.resize(100, 30);
  await bringBack();

  await suspend(() => void process.kill(pid(), 'SIGTSTP'));
  await background();
  await bringBack();

  await suspend(() => signalJob('SIGTSTP'));
  await bringBack();

  signalJob('SIGSTOP');
  await awaitStop();
  await bringBack();

  await suspend();
  finish();
  foreground();
  await term.shows(/Done · 1 iteration.*ended 0/s);
  await expectSaneShell();
});

test('after bg, a run goes on to its end and prints its summary', async () => {
  const { term, suspend, background, expectSaneShell, finish } = await startRun();
  await suspend();
  await background();
  finish();
  term.submit('wait %1; echo "ended $?"');

  await term.shows(/Done · 1 iteration.*ended 0/s);
  await expectSaneShell();
});

test('kill ends a suspended run in good order', async () => {
  const { term, suspend, expectSaneShell, survivors } = await startRun();
  await suspend();
  term.submit('kill %1');

  await term.shows('Stopped on request');
  await expect.poll(survivors, PATIENT).toEqual([String(term.pty.pid)]);
  await expectSaneShell();
});

test('a plain run survives Ctrl+Z and fg', async () => {
  const { term, suspend, foreground, finish } = await startRun(['--plain'], WRAPPED);
  await suspend();
  finish();
  foreground();

  await term.shows(/Done · 1 iteration.*ended 0/s);
});

test('with no shell to return to, Ctrl+Z leaves the prompt working', async () => {
  const term = (await setUp()).terminal(['-b', 'claude']);
  await term.shows(PROMPT);
  term.type(`ab${KEY.ctrlZ}`);
  await expect.poll(() => term.seen.raw.split('\x1b[?2004h').length, PATIENT).toBe(3);
  term.type(`${KEY.left}c`);

  await term.shows(`${PROMPT} acb`);
});

test.each([
  ['directly', DIRECT],
  ['by sh -c', WRAPPED],
])("plan's questions, started %s, keep the choice and the text", async (_, command) => {
  const draft = (criterion: string) => [
    json({ questions: [], steps: ['Add it'], components: [], criteria: [criterion], checks: [] }),
  ];
  const { term, model, bin, read, awaitStop, suspend, background, foreground, showsLine, expectSaneShell } =
    await startJob(
      { planner: [draft('First draft'), draft('Second draft')] },
      ['plan', 'Add dark mode', '-b', 'claude', '-o', 'plan.md'],
      command,
      { EDITOR: 'edit' },
    );
  // It suspends the job as a full-screen editor does.
  writeFiles(bin, { edit: '#!/bin/sh\nkill -TSTP 0\nsed -i "s/Second/Edited/" "$1"\n' });
  await term.shows(/First draft.*Cancel/s);
  term.type(KEY.down);
  await suspend();
  foreground();
  await term.shows(/sane 1\n.*Go ahead with this plan.*Cancel/s);
  term.type(KEY.enter);
  await term.shows('What should change?');
  term.type('Make it');
  await suspend();
  await background();
  foreground();
  await showsLine('? What should change? Make it');
  term.submit(' shorter');
  await term.shows(/Second draft.*Cancel/s);
  term.type(KEY.down + KEY.down + KEY.enter);
  await awaitStop();
  foreground();
  await term.shows(/Edited draft.*Cancel/s);
  term.type(KEY.enter);

  await term.shows('ended 0');
  await expectSaneShell();
  expect(model.turns('planner')[1].prompt).toContain('Make it shorter');
  expect(read('plan.md')).toContain('Edited draft');
});
