import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rollback } from '../../src/operations/checkpoints.ts';
import { setUpUnconfined, writes } from '../support/fake.ts';
import { setUpWorkspace } from '../support/workspace.ts';

const packFiles = (dir: string, ending: string) =>
  fs.readdirSync(join(dir, '.git/objects/pack')).filter((name) => name.endsWith(ending));

test.each(['project', 'a:"b" 폴더'])(
  'in %s, gc between a snapshot and its checkpoint loses nothing',
  async (folder) => {
    const { open, write, read, git, collectGarbage, fsck } = setUpWorkspace(undefined, folder);
    const workspace = await open();
    const start = await workspace.snapshot();
    await workspace.save(0, start);
    write({ 'notes/mine.txt': 'mine\n', empty: '' });
    await workspace.snapshot();
    collectGarbage();
    write({ 'a.txt': 'two\n' });
    const tree = await workspace.snapshot();
    await workspace.save(1, tree);

    expect(fsck()).toBe('');
    expect(git('show', 'refs/agentforge/run/1:notes/mine.txt')).toBe('mine');
    await workspace.restore(start);
    collectGarbage();
    await workspace.restore(tree);
    expect(read('notes/mine.txt')).toBe('mine\n');
  },
);

test.each(['before', 'after'])('a file from a stash dropped %s the start survives gc', async (when) => {
  const { open, write, git, collectGarbage, fsck } = setUpWorkspace();
  write({ 'a.txt': 'stashed\n', empty: '' });
  git('stash', '-u');
  if (when === 'before') git('stash', 'pop');
  const workspace = await open();
  await workspace.save(0, await workspace.snapshot());
  if (when === 'after') git('stash', 'pop');
  const tree = await workspace.snapshot();
  collectGarbage();
  await workspace.save(1, tree);

  expect(fsck()).toBe('');
  expect(git('show', 'refs/agentforge/run/1:a.txt')).toBe('stashed');
});

test('a commit that is amended and pruned before checkpoint 0 takes no file with it', async () => {
  const { open, git, collectGarbage, fsck } = setUpWorkspace({ 'a.txt': 'one\n', 'b.txt': 'two\n' });
  const workspace = await open();
  git('rm', '-q', '--cached', 'b.txt');
  git('commit', '-q', '--amend', '-m', 'Without b');
  collectGarbage();
  await workspace.save(0, await workspace.snapshot());

  expect(fsck()).toBe('');
  expect(git('show', 'refs/agentforge/run/0:b.txt')).toBe('two');
});

test('gc between runs does not spoil the index that they share', async () => {
  const { open, write, git, collectGarbage, fsck } = setUpWorkspace();
  write({ 'notes/mine.txt': 'mine\n' });
  await open('first');
  collectGarbage();
  const workspace = await open('second');
  await workspace.save(0, await workspace.snapshot());

  expect(fsck()).toBe('');
  expect(git('show', 'refs/agentforge/second/0:notes/mine.txt')).toBe('mine');
});

test('a run does not build on an earlier checkpoint that has lost a file', async () => {
  const { run, write, read, git, dir, project } = setUpUnconfined({ worker: writes({ 'mine.txt': 'changed' }) });
  write({ 'mine.txt': 'mine' });
  git('add', 'mine.txt');
  const blob = git('rev-parse', ':mine.txt');
  git('update-ref', 'refs/agentforge/0-old/0', git('commit-tree', '-m', 'Old', git('write-tree')));
  git('reset', '-q');
  fs.mkdirSync(join(dir, '.git/agentforge/runs/0-old'), { recursive: true });
  fs.rmSync(join(dir, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  await run();

  expect(git('fsck', '--no-dangling')).toBe('');
  await rollback(project, '0');
  expect(read('mine.txt')).toBe('mine');
});

test('a merge of lanes survives gc before it lands', async () => {
  const { open, write, read, collectGarbage } = setUpWorkspace({ 'a.txt': '1\n2\n3\n4\n5\n' });
  const workspace = await open();
  const base = await workspace.snapshot();
  await workspace.save(0, base);
  write({ 'a.txt': 'one\n2\n3\n4\n5\n' });
  const theirs = await workspace.snapshot();
  write({ 'a.txt': '1\n2\n3\n4\nfive\n' });
  const { tree } = await workspace.merge({ base, ours: await workspace.snapshot(), theirs, paths: ['a.txt'] });
  collectGarbage();
  await workspace.restore(tree);

  expect(read('a.txt')).toBe('one\n2\n3\n4\nfive\n');
});

test('a lock that a crash left on a checkpoint does not stop the next save', async () => {
  const { open, write } = setUpWorkspace();
  const workspace = await open();
  const tree = await workspace.snapshot();
  write({ '.git/refs/agentforge/run/0.lock': '' });
  await workspace.save(0, tree);

  expect(await workspace.treeOf(0)).toBe(tree);
});

test('packs stay few, and merging them keeps what the user has committed and drops a stale index of them', async () => {
  const { open, write, git, dir, fsck } = setUpWorkspace();
  const workspace = await open();
  for (let checkpoint = 0; checkpoint < 50; checkpoint++) {
    write({ 'a.txt': `version ${checkpoint}\n` });
    await workspace.save(checkpoint, await workspace.snapshot());
    if (checkpoint !== 5) continue;
    git('commit', '-qam', 'Mine');
    git('update-ref', '-d', 'refs/agentforge/run/5');
    git('multi-pack-index', 'write');
  }

  expect(packFiles(dir, '.pack').length).toBeLessThan(32);
  expect(packFiles(dir, '.keep')).toHaveLength(packFiles(dir, '.pack').length);
  expect(fsck()).toBe('');
  expect(git('show', 'HEAD:a.txt')).toBe('version 5');
});

test('no pack is taken away from a git gc that is running', async () => {
  const { open, write, dir } = setUpWorkspace();
  const workspace = await open();
  const tree = await workspace.snapshot();
  write({ '.git/gc.pid': '' });
  for (let checkpoint = 0; checkpoint < 34; checkpoint++) await workspace.save(checkpoint, tree);

  expect(packFiles(dir, '.pack')).toHaveLength(34);
});

test('a multi-pack-index that git was writing during a merge of packs hides no object, and goes', async () => {
  const { open, write, git, dir, root, fsck } = setUpWorkspace();
  const folder = join(dir, '.git/objects/pack');
  const workspace = await open();
  const save = async (checkpoint: number) => {
    write({ 'a.txt': `version ${checkpoint}\n` });
    await workspace.save(checkpoint, await workspace.snapshot());
  };
  for (let checkpoint = 0; checkpoint < 31; checkpoint++) await save(checkpoint);
  const before = packFiles(dir, '');
  for (const name of before) fs.linkSync(join(folder, name), join(root, name));
  await save(31);
  // Git saw the merged pack beside those that it replaces.
  const gone = before.filter((name) => !fs.existsSync(join(folder, name)));
  for (const name of gone) fs.linkSync(join(root, name), join(folder, name));
  git('multi-pack-index', 'write');
  for (const name of gone) fs.rmSync(join(folder, name));

  for (let checkpoint = 0; checkpoint < 32; checkpoint++)
    expect(git('show', `refs/agentforge/run/${checkpoint}:a.txt`)).toBe(`version ${checkpoint}`);
  await save(32);
  expect(fsck()).toBe('');
});
