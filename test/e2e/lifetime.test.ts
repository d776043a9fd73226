import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shell, verdict } from '../fixtures/model/moves.ts';
import { parseEvents } from '../support/events.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const STUBBORN = `(setsid nohup sh -c 'trap "" TERM HUP; sleep 600' >/dev/null 2>&1 &); touch started; sleep 600`;
const SOON = { timeout: 60_000, interval: 25 };
const WITHIN_TWO_SECONDS = { timeout: 2000, interval: 50 };

describe.each(CLIS)('%s', (backend) => {
  test.each([[[]], [['--no-sandbox']]])(
    'after kill -9 nothing is alive and nothing is left in the project (%j)',
    async (flags) => {
      const { cli, has, survivors, dir, home } = await setUp({ worker: [[shell(STUBBORN)]] });
      const running = cli(['Do it', '-b', backend, ...flags]);
      await expect.poll(() => has('started'), SOON).toBe(true);
      expect(survivors().length).toBeGreaterThan(3);
      running.kill('SIGKILL');

      await expect.poll(survivors, WITHIN_TWO_SECONDS).toEqual([]);
      await expect.poll(() => readdirSync(dir).sort(), SOON).toEqual(['.git', 'started']);
      await expect
        .poll(() => readdirSync(join(home, '.local/state'), { recursive: true }).join(), SOON)
        .not.toContain('prompts-');
    },
  );

  test('Ctrl+C stops the turn, checkpoints it and says how to resume', async () => {
    const { cli, run, has, survivors, model, git, dir } = await setUp({ worker: [[shell(STUBBORN)]] });
    const running = cli(['Do it', '-b', backend]);
    await expect.poll(() => has('started'), SOON).toBe(true);
    running.kill('SIGINT');
    const { exitCode, stdout } = await running;

    const [, id] = /Go on: agentforge resume --run (\S+)/.exec(stdout);
    expect(exitCode).toBe(130);
    expect(survivors()).toEqual([]);
    expect(readdirSync(dir).sort()).toEqual(['.git', 'started']);
    expect(git('ls-tree', '--name-only', `refs/agentforge/${id}/1`)).toBe('started');
    model.play({ evaluator: [[verdict('DONE')]] });
    expect((await run(['resume', '--run', id])).ended).toMatchObject({ run: id, outcome: 'done' });
  });
});

test.each(['SIGTERM', 'SIGHUP', 'SIGKILL'])('%s during a check leaves nothing running', async (signal) => {
  const { cli, has, survivors, bin } = await setUp();
  const running = cli(['Do it', '-b', 'claude', '--json', '--allow', bin, '--check', `cd ${bin}; ${STUBBORN}`]);
  await expect.poll(() => has('../bin/started'), SOON).toBe(true);
  running.kill(signal as NodeJS.Signals);
  const { stdout } = await running;

  expect(parseEvents(stdout).at(-1).outcome).toBe(signal === 'SIGKILL' ? undefined : 'interrupted');
  await expect.poll(survivors, WITHIN_TWO_SECONDS).toEqual([]);
});

test('a second Ctrl+C exits at once', async () => {
  const { cli, has, survivors, bin } = await setUp();
  const running = cli([
    'Do it',
    '-b',
    'claude',
    '--no-sandbox',
    '--check',
    `trap "" TERM; touch ${bin}/started; while :; do sleep 1; done`,
  ]);
  await expect.poll(() => has('../bin/started'), SOON).toBe(true);
  running.stderr.once('data', () => running.kill('SIGINT'));
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;

  expect(exitCode).toBe(130);
  expect(stdout).not.toContain('Interrupted');
  await expect.poll(survivors, WITHIN_TWO_SECONDS).toEqual([]);
});

test('a second run in the same folder is refused by name, and a killed run blocks nothing', async () => {
  const { cli, run, has, model, write } = await setUp({ worker: [[shell(STUBBORN)]] });
  write({ 'package/file': '' });
  const first = cli(['Do it', '-b', 'claude']);
  await expect.poll(() => has('started'), SOON).toBe(true);

  for (const args of [
    ['Do more', '-b', 'claude'],
    ['Do more', '-d', 'package'],
    ['resume'],
    ['rollback', '0'],
    ['clean', '--all'],
  ]) {
    expect(await cli(args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(`Run \\d{8}-\\S+ \\(process ${first.pid}\\)`),
    });
  }
  first.kill('SIGKILL');
  await first;
  model.play({ evaluator: [[verdict('DONE')]] });
  expect(await run(['resume'])).toMatchObject({ stderr: '', exitCode: 0 });
});
