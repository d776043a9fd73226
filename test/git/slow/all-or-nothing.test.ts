import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rollback } from '../../../src/operations/checkpoints.ts';
import { parseEvents } from '../../support/events.ts';
import { runs, setUpFake } from '../../support/fake.ts';
import { LAUNCHER, writeFiles } from '../../support/machine.ts';
import { restricted, runWithLane } from '../../support/restricted.ts';

const FILES = {
  'a.txt': 'one\n',
  'big.bin': 'x'.repeat(2 ** 20),
  'folder/inner': 'x\n',
  'gone/deep/file': 'x\n',
  plain: 'x\n',
  'z/changed': 'one\n',
  'y/kept': 'x\n',
};
const EDITS = `echo two > a.txt; : > big.bin; rm -r folder gone plain; ln -s a.txt folder; mkdir plain; echo x > plain/inner
  echo new > added; echo new > y/added; echo two > z/changed`;
/** Every name outside .git, with its type, mode and content. */
const LIST = "find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} ';' | grep -v '^\\. ' | sort";

async function afterRun() {
  const setup = setUpFake({ worker: runs(EDITS) }, FILES);
  const list = () => execFileSync('sh', ['-c', LIST], { cwd: setup.dir, encoding: 'utf8' }).trim();
  const start = list();
  await setup.run();
  return { ...setup, list, start };
}

test.each([
  ['a read-only folder with a file to change', (dir) => ['--ro-bind', `${dir}/z`, `${dir}/z`]],
  ['a read-only folder with a file to delete', (dir) => ['--ro-bind', `${dir}/y`, `${dir}/y`]],
  ['a read-only folder where a file belongs', (dir) => ['--ro-bind', `${dir}/plain`, `${dir}/plain`]],
  ['a last file that cannot be renamed', (dir) => ['--bind', `${dir}/z/changed`, `${dir}/z/changed`]],
  ['a read-only git folder', (dir) => ['--ro-bind', `${dir}/.git`, `${dir}/.git`]],
])('a rollback that meets %s changes nothing, and works once that is put right', async (_, mounts) => {
  const { project, dir, list, start } = await afterRun();
  const before = list();

  expect(restricted(project, '! agentforge rollback 0 2>&1', mounts(dir))).toMatch(/Nothing was changed.*try again/s);
  expect(list()).toBe(before);
  await rollback(project, '0');
  expect(list()).toBe(start);
});

test('on a full disk a rollback changes nothing, and works with room, with the git folder on another disk', async () => {
  const { project, dir, root, start } = await afterRun();
  const disk = join(root, 'small-disk');
  fs.mkdirSync(disk);
  const script = `cp -R ${dir}/* ${disk}; cd ${disk}; mkdir work; mv [!w]* work; echo "gitdir: ${dir}/.git" > work/.git
    head -c 1500000 /dev/zero > filler; cd work
    ${LIST}; echo ===; ! agentforge rollback 0 2>&1; echo ===; ${LIST}; echo ===
    rm ../filler; agentforge rollback 0 > /dev/null; ${LIST}`;
  const output = restricted(project, script, ['--size', String(2 ** 21), '--tmpfs', disk]);
  const [before, message, after, restored] = output.split('===').map((part) => part.trim());

  expect(message).toMatch(/Nothing was changed.*Free some disk space/s);
  expect(after).toBe(before);
  expect(restored).toBe(start);
});

test('a lane that cannot land in full changes nothing, and the run says so', () => {
  const setup = setUpFake({}, FILES);
  const { project, dir, git } = setup;
  const events = parseEvents(restricted(project, runWithLane(setup, EDITS), ['--ro-bind', `${dir}/z`, `${dir}/z`]));

  expect(events.at(-1)).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('Nothing was changed') });
  expect(git('status', '--porcelain')).toBe('');
});

test('checkpoints are saved and restored when the objects are on a mount of their own', async () => {
  const { project, dir, list, start, git } = await afterRun();
  restricted(project, 'agentforge rollback 0', ['--bind', `${dir}/.git/objects`, `${dir}/.git/objects`]);

  expect(list()).toBe(start);
  expect(git('fsck', '--no-dangling')).toBe('');
});

test.each([1, 4, 5, 9])(
  'a rollback killed after rename %i loses nothing, and the next leaves no litter',
  async (count) => {
    const { project, dir, env, root, list, write } = await afterRun();
    write({ 'a.txt': 'in no checkpoint yet\n' });
    const before = list();
    writeFiles(root, {
      'kill.cjs': `const fs = require('node:fs');
      const rename = fs.renameSync;
      let left = ${count};
      fs.renameSync = (from, to) => {
        rename(from, to);
        if (/\\.agentforge-/.test(from + to) && --left === 0) process.kill(process.pid, 'SIGKILL');
      };
      require('node:module').syncBuiltinESMExports();`,
    });
    const killed = spawnSync(process.execPath, ['-r', join(root, 'kill.cjs'), LAUNCHER, 'rollback', '0'], {
      cwd: dir,
      env,
    });

    expect(killed.signal).toBe('SIGKILL');
    await rollback(project, 'undo-1');
    expect(list()).toBe(before);
  },
);
