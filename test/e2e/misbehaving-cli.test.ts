import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_LOG_BYTES } from '../../src/journal/activity-log.ts';
import { imitateClaude } from '../fixtures/imitation-claude.ts';
import { setUp } from '../support/set-up.ts';

/** Faults that the real CLIs cannot be made to show. */
async function runImitation(behaviour: Parameters<typeof imitateClaude>[1]) {
  const setup = await setUp({}, {}, { clis: [] });
  imitateClaude(setup.bin, behaviour);
  return { ...setup, ...(await setup.run(['Do it', '-b', 'claude', '--retry-delay', '0'])) };
}

test.each([
  [
    'fills stderr before it reads stdin',
    {
      atStart:
        "fs.writeSync(2, 'x'.repeat(60_000)); for (let i = 0; i < 100; i++) await write(process.stderr, 'x'.repeat(60_000));",
    },
  ],
  ['never exits and ignores SIGTERM', { atStart: "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);" }],
  [
    'leaves a child holding its stdout',
    { atStart: "spawn('sleep', ['600'], { stdio: 'inherit', detached: true }).unref();" },
  ],
  [
    'prints noise and events that we do not know',
    {
      eachTurn:
        "console.log('Update available!'); await send({ type: 'novelty' }); await send(null); await send({ type: 'result' });",
    },
  ],
])('a CLI that %s still gets its work done', async (_, behaviour) => {
  const { ended, survivors } = await runImitation(behaviour);

  expect(ended.outcome).toBe('done');
  expect(survivors()).toEqual([]);
});

test('a CLI that exits 0 in the middle of each turn is never taken for done, nor retried for ever', async () => {
  const { ended, of } = await runImitation({ eachTurn: "console.error('internal error'); process.exit(0);" });

  expect(ended.outcome).toBe('failed');
  expect(of('turn.failed')).toHaveLength(4);
  expect(ended.reason).toContain('internal error');
});

test('a flood of output, with one 50 MB line, leaves a capped log and a small journal', async () => {
  const { ended, dir } = await runImitation({
    eachTurn:
      "if (isWorker) { await tool('x'.repeat(50e6)); for (let i = 0; i < 3000; i++) await tool('y'.repeat(20_000)); }",
  });
  const sizeOf = (name: string) => statSync(join(dir, '.git/agentforge/runs', ended.run, name)).size;

  expect(ended.outcome).toBe('done');
  for (const name of ['activity.log', 'activity.log.1']) expect(sizeOf(name)).toBeLessThanOrEqual(MAX_LOG_BYTES);
  expect(sizeOf('journal.jsonl')).toBeLessThan(10_000);
});
