import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { hang, say, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CLIS, LAUNCHER, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const evaluator = [[verdict('DONE')]];

async function setUpCommit(worker, files = { 'a.txt': 'a\n' }) {
  const setup = await setUp({ worker, evaluator }, files);
  writeFiles(setup.home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  return { ...setup, committed: () => setup.git('show', '--name-only', '--format=').split('\n') };
}

describe.each(CLIS)('on %s', (backend) => {
  test("--commit takes all of the Worker's files, and none that the user saved while the model thought", async () => {
    const thinks = async () => {
      setup.write({ 'mine.txt': 'mine\n' });
      await delay(1000);
      return [
        write('edited.txt', 'x\n'),
        shell('echo x > named.txt'),
        shell('for n in 1 2; do echo x > "made-$n"; done'),
        shell('echo x > slow.txt; sleep 1'),
        shell('echo x > before-refusal.txt; touch /refused'),
      ];
    };
    const setup = await setUpCommit(thinks);
    const { ended, exitCode } = await setup.run(['-b', backend, '--commit', 'Go']);

    expect(exitCode).toBe(0);
    expect(setup.committed()).toEqual([
      'before-refusal.txt',
      'edited.txt',
      'made-1',
      'made-2',
      'named.txt',
      'slow.txt',
    ]);
    // codex announces a refused command only if it took 150 ms, so that file may be in doubt or not.
    const doubtful = ended.doubtful.filter((path) => backend !== 'codex' || path !== 'before-refusal.txt');
    expect(doubtful).toEqual(['made-1', 'made-2']);
  });

  test("a file that the user saves after the Worker's commands have ended is the user's", async () => {
    const setup = await setUpCommit([[shell('echo x > work.txt'), say('Finished.')]]);
    setup.model.beforeAnswer = async ({ role, toolResults }) => {
      if (role !== 'worker' || toolResults.length === 0) return;
      await delay(300);
      setup.write({ 'mine.txt': 'mine\n' });
    };
    await setup.run(['-b', backend, '--commit', 'Go']);

    expect(setup.committed()).toEqual(['work.txt']);
  });
});

test("what a background process writes between tool calls is not taken for the user's", async () => {
  const starts = shell('setsid sh -c "sleep 1; echo x > late.txt" </dev/null >/dev/null 2>&1 &');
  const setup = await setUpCommit([[starts, say('Finished.')]]);
  setup.model.beforeAnswer = async ({ role, toolResults }) => {
    if (role === 'worker' && toolResults.length > 0) await vi.waitUntil(() => setup.has('late.txt'), 10_000);
  };
  await setup.run(['-b', 'claude', '--no-sandbox', '--commit', 'Go']);

  expect(setup.committed()).toEqual(['late.txt']);
});

test("after a kill -9, unread notes are kept, and what the user saves before the resume is the user's", async () => {
  const setup = await setUpCommit([[write('work.txt', 'x\n'), hang()], [say('Finished.')]]);
  const terminal = setup.terminal(['-b', 'claude', '--commit', 'Go']);
  await vi.waitUntil(() => setup.has('work.txt'), 30_000);
  terminal.submit('Use tabs');
  await terminal.shows('For the next turn');
  terminal.close();
  await vi.waitUntil(() => setup.survivors().length === 0, 10_000);
  await delay(1000);
  setup.write({ 'mine.txt': 'mine\n' });
  const { ended } = await setup.run(['resume']);

  expect(setup.model.turns('worker')[1].prompt).toContain('- Use tabs');
  expect(setup.committed()).toEqual(['work.txt']);
  expect(ended.doubtful).toEqual(['work.txt']);
});

test('a commit that is refused exits 5, and one that is made comes with the command that undoes it', async () => {
  const {
    cli,
    write: save,
    git,
    dir,
    env,
    read,
  } = await setUpCommit([[write('new.txt', 'x\n')], [shell('echo b > a.txt')]]);
  save({ '.git/hooks/pre-commit': '#!/bin/sh\necho lint failed\nexit 1\n' });

  expect(await cli(['-b', 'claude', '--commit', '-q', 'Go'])).toMatchObject({
    exitCode: 5,
    stdout: expect.stringMatching(/^Done.*did not go through.*lint failed/s),
  });
  fs.rmSync(join(dir, '.git/hooks/pre-commit'));
  const { stdout } = await cli(['-b', 'claude', '--commit', '-q', 'Go']);
  execFileSync('sh', ['-c', /Undo the commit: (.*)/.exec(stdout)[1]], { cwd: dir, env });
  expect(stdout).not.toContain('rollback 0');
  expect(read('a.txt')).toBe('a\n');
  expect(git('status', '--porcelain')).toBe('?? new.txt');
});

test.each([
  ['read-only', (folder: string) => ['--ro-bind', folder, folder], /mkdir/],
  ['full', (folder: string) => ['--size', '4096', '--tmpfs', folder], /ENOSPC/],
])('a %s state folder is named, before any model call', async (_, mount, cause) => {
  const { root, dir, env, model } = await setUp();
  const state = join(root, 'state');
  fs.mkdirSync(state);

  for (const words of [['Go'], ['write', 'A poem'], ['plan', '--yes', 'Go']]) {
    const args = ['--dev-bind', '/', '/', ...mount(state), 'node', LAUNCHER, ...words, '-b', 'claude', '--no-sandbox'];
    const options = { cwd: dir, env: { ...env, XDG_STATE_HOME: state }, extendEnv: false, reject: false };
    const { exitCode, stderr } = await execa('bwrap', args, options);

    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/Cannot write to the state folder .*XDG_STATE_HOME/);
    expect(stderr).toMatch(cause);
  }
  expect(model.requests).toEqual([]);
});
