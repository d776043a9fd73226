import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import guardSource from '../../src/sandbox/guard.cjs?raw';
import { findLeftRunning, processesWith } from '../../src/sandbox/left-running.ts';
import { secondsOf } from '../../src/sandbox/process-list.ts';

async function start(env: NodeJS.ProcessEnv, ...args: string[]) {
  const child = spawn('/bin/sh', ['-c', 'echo; read line', ...args], { env, detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

function pretend(platform: string) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
}

// As FreeBSD, the code asks ps with flags that Linux's own ps takes too.
describe.each(['linux', 'freebsd'])('on %s', (platform) => {
  test('only a process with all of the variables, whole and not as arguments, is found', async () => {
    const MARK = randomUUID();
    const variables = [`MARK=${MARK}`, 'ROLE=작업 자'];
    const ours = await start({ MARK, LONG: 'x\n'.repeat(5000), ROLE: '작업 자' });
    await start({ MARK });
    await start({ MARK: `${MARK}0`, ROLE: '작업 자' });
    await start({ OTHER_MARK: MARK, ROLE: '작업 자' });
    await start({}, ...variables);
    pretend(platform);

    expect(processesWith(variables)).toEqual([ours.pid]);
  });

  test('a process counts as left running from its start to its end', async () => {
    const MARK = randomUUID();
    const since = Date.now() - 100;
    const child = await start({ MARK });
    pretend(platform);
    const isRunning = findLeftRunning([`MARK=${MARK}`], since);

    expect(isRunning?.()).toBe(true);
    expect(findLeftRunning([`MARK=${MARK}`], Date.now() + 5000)).toBeUndefined();
    child.kill();
    await once(child, 'exit');
    expect(isRunning?.()).toBe(false);
  });

  test('the guard ends a stray, and neither a stranger nor itself', async () => {
    const MARK = randomUUID();
    const strayEnded = once(await start({ MARK }), 'exit');
    const stranger = await start({ MARK: randomUUID() });
    const source = `Object.defineProperty(process, 'platform', { value: '${platform}' });${guardSource}`;
    const guard = await execa(process.execPath, ['-e', source, `MARK=${MARK}`], {
      input: '',
      extendEnv: false,
      env: {},
    });

    expect(guard.exitCode).toBe(0);
    expect((await strayEnded)[1]).toBe('SIGTERM');
    expect(stranger.signalCode).toBeNull();
  });
});

test.each([
  ['00:07', 7],
  ['01:02:03', 3723],
  ['2-00:00:01', 172_801],
])("ps's elapsed time %s is %i seconds", (elapsed, seconds) => expect(secondsOf(elapsed)).toBe(seconds));
