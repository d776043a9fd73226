import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { improve, shell, verdict } from '../fixtures/model/moves.ts';
import { parseEvents } from '../support/events.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const KILLS_PER_RUN = 5;
const RUNS = process.env.CI ? 10 : 30;
const STEPS = 6;

/** Each reply follows from the prompt alone, so a turn that is taken twice does the same thing twice. */
const script = {
  worker: ({ prompt }) => {
    const step = /Write step (\d)/.exec(prompt)?.[1] ?? '1';
    return [shell(`echo ${step} > step-${step}.txt`)];
  },
  evaluator: ({ prompt }) => {
    const next = Array.from({ length: STEPS }, (_, index) => index + 1).find(
      (step) => !prompt.includes(`b/step-${step}.txt`),
    );
    return [next ? improve(`Write step ${next}`, { progress: true }) : verdict('DONE')];
  },
};

/** A kill comes a few milliseconds after the nth event of an attempt, or during start-up when n is 0. */
const killPoint = fc.record({ events: fc.integer({ min: 0, max: 12 }), ms: fc.integer({ min: 0, max: 40 }) });
const plans = fc.sample(fc.array(killPoint, { minLength: KILLS_PER_RUN, maxLength: KILLS_PER_RUN }), {
  seed: 20270101,
  numRuns: RUNS,
});

test.each(plans.map((points, index) => ({ index, points, backend: CLIS[index % 3] })))(
  'run $index on $backend, killed five times, ends with the same tree',
  async ({ points, backend }) => {
    const { cli, git, dir, survivors, write, read } = await setUp(script, { 'kept.txt': 'committed\n' });
    write({ 'kept.txt': 'uncommitted\n', 'staged.txt': 'staged\n' });
    git('add', 'staged.txt');
    const userState = () => [git('rev-parse', 'HEAD'), git('ls-files', '--stage')];
    const before = userState();
    const runs = join(dir, '.git/agentforge/runs');
    const hasBegun = () =>
      existsSync(runs) &&
      readdirSync(runs).some(
        (run) =>
          existsSync(join(runs, run, 'journal.jsonl')) &&
          read(`.git/agentforge/runs/${run}/journal.jsonl`).includes('\n'),
      );
    const start = () =>
      cli(
        hasBegun() ? ['resume', '--json'] : ['Write the steps', '--json', '-b', backend, '--check', 'test -f kept.txt'],
      );

    for (const { events, ms } of points) {
      const running = start();
      let seen = 0;
      const reached = new Promise((resolve) => {
        running.stdout.on('data', (chunk) => {
          seen += String(chunk).split('\n').length - 1;
          if (seen >= events) resolve(undefined);
        });
      });
      await (events === 0 ? delay(100 + 10 * ms) : Promise.race([reached, running]).then(() => delay(ms)));
      running.kill('SIGKILL');
      expect((await running).signal).toBe('SIGKILL');
      await expect.poll(survivors, { timeout: 2000, interval: 20 }).toEqual([]);
    }

    const ended = parseEvents((await start()).stdout).at(-1);
    const steps = Array.from({ length: STEPS }, (_, index) => `step-${index + 1}.txt`);
    expect(ended).toMatchObject({
      outcome: 'done',
      iterations: STEPS,
      files: { added: steps, changed: [], deleted: [] },
    });
    expect(readdirSync(dir).sort()).toEqual(['.git', 'kept.txt', 'staged.txt', ...steps]);
    expect([read('kept.txt'), ...steps.map(read)].join('')).toBe('uncommitted\n1\n2\n3\n4\n5\n6\n');
    expect(userState()).toEqual(before);
    expect(git('fsck', '--no-dangling', '--strict')).toBe('');
    expect(survivors()).toEqual([]);
  },
);
