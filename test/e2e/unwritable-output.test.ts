import fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { improve, say, scores, verdict, write } from '../fixtures/model/moves.ts';
import { runs, setUpFake } from '../support/fake.ts';
import { LAUNCHER, type Machine } from '../support/machine.ts';
import { cliOn, setUp } from '../support/set-up.ts';

const LOST = /^agentforge: Cannot write to stdout \(E[A-Z]+: .*$/gm;
const TO_FULL_DISK = '"$@" > /dev/full';
/** A file takes 16 KiB and no more, as on a disk that fills. It needs no privileges, and holds for root too. */
const NEARLY_FULL = 'ulimit -f 16;';

/** Runs a bash script in which `"$@"` is the built CLI with `args`. */
const inShell = ({ dir, env }: Machine, script: string, args: string[]) =>
  execa('bash', ['-o', 'pipefail', '-c', script, 'bash', process.execPath, LAUNCHER, ...args], {
    cwd: dir,
    env,
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  });

/** Its diff is larger than a pipe's buffer. */
async function finishedRun() {
  const setup = setUpFake({ worker: runs('seq -f %0100g 3000 > numbers') });
  await setup.run();
  return setup;
}

test('a command whose output is lost says so once and exits 1, unless its reader has left', async () => {
  const setup = await finishedRun();
  const cases = [
    ...['diff', 'export', 'show', 'show --json', 'runs', '--help'].map((command) => [TO_FULL_DISK, command]),
    ...['diff', 'export'].map((command) => [`${NEARLY_FULL} "$@" > ../out`, command]),
  ];
  for (const [script, command] of cases) {
    const { exitCode, stderr } = await inShell(setup, script, command.split(' '));
    expect.soft(exitCode, `${command}: ${script}`).toBe(1);
    expect.soft(stderr.match(LOST) ?? [], `${command}: ${script}`).toHaveLength(1);
  }
  expect((await inShell(setup, TO_FULL_DISK, ['diff', '--lang', 'ko'])).stderr).toContain('표준 출력에 쓸 수 없어');

  expect(await inShell(setup, '"$@" | head -1', ['diff'])).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await inShell(setup, '"$@" > ../out && "$@" | cmp - ../out', ['diff'])).toMatchObject({ exitCode: 0 });
});

test.each([
  ['--json', 'done', 1],
  ['--quiet', 'done', 1],
  ['--plain', 'limit', 3],
])('a run with %s and a full stdout goes on to %s, and exits %i', async (flag, outcome, code) => {
  const setup = await setUp({
    worker: [[write('a.txt', 'a')]],
    evaluator: [[outcome === 'done' ? verdict('DONE') : improve('Not yet')]],
  });
  const { exitCode, stderr } = await inShell(setup, TO_FULL_DISK, ['Do it', '-b', 'claude', '-n', '1', flag]);

  expect(exitCode).toBe(code);
  expect(stderr.match(LOST)).toHaveLength(1);
  expect(JSON.parse((await setup.cli(['show', '--json'])).stdout).outcome).toBe(outcome);
});

test('write exits 1 when its text is lost', async () => {
  const setup = await setUp({ writer: [[say('A draft')]], evaluator: [[verdict('DONE', scores(1))]] }, null);
  const { exitCode, stderr } = await inShell(setup, TO_FULL_DISK, ['write', 'A poem', '-b', 'claude']);

  expect(stderr).toContain('Done');
  expect(exitCode).toBe(1);
  expect(stderr.match(LOST)).toHaveLength(1);
});

test('-o on a full disk changes nothing, and with room it keeps a link and its permissions', async () => {
  const setup = await finishedRun();
  const large = 'mine\n'.repeat(200_000);
  setup.write({ 'out/small.md': 'mine', 'out/large.md': large });

  for (const [limit, path] of [
    [NEARLY_FULL, 'out/small.md'],
    [NEARLY_FULL, 'out/new.md'],
    // Room for the report, but not for the backup.
    ['ulimit -f 512;', 'out/large.md'],
  ]) {
    const { exitCode, stderr } = await inShell(setup, `${limit} "$@"`, ['export', '-o', path]);
    expect.soft(exitCode).toBe(1);
    expect.soft(stderr).toContain(`Cannot save ${path} (E`);
  }
  expect(setup.read('out/small.md').slice(0, 20)).toBe('mine');
  expect(setup.read('out/large.md')).toHaveLength(large.length);
  expect(fs.readdirSync(join(setup.dir, 'out'))).toEqual(['large.md', 'small.md']);

  const target = join(setup.dir, 'out/small.md');
  fs.chmodSync(target, 0o660);
  fs.symlinkSync(target, join(setup.dir, 'link.md'));
  await cliOn(setup)(['export', '-o', 'link.md']);
  expect(setup.read('out/small.md')).toMatch(/^# Done/);
  expect(setup.read('link.md.bak')).toBe('mine');
  expect(fs.statSync(target).mode & 0o777).toBe(0o660);
});
