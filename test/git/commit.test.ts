import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DONE, runs, setUpUnconfined, writes } from '../support/fake.ts';
import { writeFiles } from '../support/machine.ts';

const FILES = { 'a.txt': 'a\n', 'gone.txt': 'x\n', 'mine.txt': 'mine\n' };

function setUpCommit(worker, files: Record<string, string> | null = FILES, evaluator: object = DONE) {
  const setup = setUpUnconfined({ worker, evaluator }, files);
  writeFiles(setup.home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  return setup;
}

test("--commit makes one commit of the run's own changes, through the user's hooks", async () => {
  const { run, write, git, has } = setUpCommit(runs('echo b >> a.txt; rm gone.txt; echo x > "새 *.txt"'));
  write({
    'staged.txt': 'x',
    'mine.txt': 'edited\n',
    '새 메모.txt': 'x',
    '.git/hooks/pre-commit': '#!/bin/sh\ntouch .git/hook-ran\n',
  });
  git('add', 'staged.txt');
  const { ended } = await run({ commit: true, check: ['touch report.xml'] }, { goal: '# Make it work\nin detail' });

  expect(git('log', '--format=%h %an %s').split('\n')).toEqual([
    `${ended.commit} Owner # Make it work`,
    expect.stringMatching('Start'),
  ]);
  expect(git('-c', 'core.quotePath=false', 'show', '--name-status', '--no-renames', '--format=')).toBe(
    'M\ta.txt\nD\tgone.txt\nA\t새 *.txt',
  );
  expect(git('-c', 'core.quotePath=false', 'status', '--porcelain')).toBe(
    'M mine.txt\nA  staged.txt\n?? "새 메모.txt"',
  );
  expect(has('.git/hook-ran')).toBe(true);
});

test('--commit makes the first commit of a new repository', async () => {
  const { run, git } = setUpCommit(writes({ 'a.txt': 'x' }), null);
  await run({ commit: true });

  expect(git('ls-tree', '--name-only', 'HEAD')).toBe('a.txt');
  expect(git('status', '--porcelain')).toBe('');
});

test.each([
  ['both changed one file', { 'a.txt': 'mine too\n' }, /both you and the run changed a\.txt/],
  [
    'a hook refuses',
    { '.git/hooks/pre-commit': '#!/bin/sh\necho lint failed\nexit 1\n' },
    /did not go through.*lint failed/,
  ],
  ['a hook hangs', { '.git/hooks/pre-commit': '#!/bin/sh\nsleep 600\n' }, /did not go through.*timed out/],
  ['a merge is under way', { '.git/MERGE_HEAD': `${'0'.repeat(40)}\n` }, /merge or rebase is under way/],
])('--commit commits nothing when %s', async (_, files, message) => {
  const { run, write, git, survivors } = setUpCommit(runs('echo b >> a.txt; touch new.txt'));
  write(files);
  const { ended, notices } = await run({ commit: true, checkTimeout: 2000 });

  expect(notices).toMatch(message);
  expect(ended.outcome).toBe('done');
  expect(ended.commit).toBeUndefined();
  expect(git('rev-list', '--count', 'HEAD')).toBe('1');
  expect(git('diff', '--cached')).toBe('');
  expect(survivors()).toEqual([]);
});

test('--commit never runs a hook that the Worker wrote', async () => {
  const { run, git, has } = setUpCommit(writes({ 'hooks/pre-commit': '#!/bin/sh\ntouch ../escaped\n' }));
  git('config', 'core.hooksPath', 'hooks');
  const { notices } = await run({ commit: true });

  expect(notices).toContain('the run changed git hooks');
  expect(has('../escaped')).toBe(false);
});

test('--commit does not turn a submodule into a folder', async () => {
  const { run, git, write } = setUpCommit(writes({ 'lib/x.js': 'changed' }));
  write({ 'lib/x.js': 'x' });
  git('-C', 'lib', 'init');
  git('-C', 'lib', 'add', '.');
  git('-C', 'lib', 'commit', '-m', 'Start');
  git('add', 'lib');
  git('commit', '-m', 'Add lib');

  expect((await run({ commit: true })).notices).toMatch(/submodule.*lib\/x\.js/);
  expect(git('ls-tree', 'HEAD', 'lib')).toMatch(/^160000/);
});

describe('--commit takes all that the work needs, and no litter', () => {
  const committed = ({ git }) => git('show', '--name-only', '--format=').split('\n');
  const PACKAGE = { 'package.json': '{}', 'package-lock.json': '{}' };
  const REFRESH = ['cp package.json package-lock.json; date +%N > report.xml'];

  test('a lock file that a check refreshed', async () => {
    const setup = setUpCommit(writes({ 'package.json': '{ "dependencies": {} }' }), PACKAGE);
    await setup.run({ commit: true, check: REFRESH });

    expect(committed(setup)).toEqual(['package-lock.json', 'package.json']);
    expect(setup.has('report.xml')).toBe(false);
  });

  test("but not one that was refreshed for the user's uncommitted dependency", async () => {
    const setup = setUpCommit(writes({ 'a.txt': 'x' }), PACKAGE);
    setup.write({ 'package.json': '{ "mine": 1 }' });
    await setup.run({ commit: true, check: REFRESH });

    expect(committed(setup)).toEqual(['a.txt']);
  });

  test.each([
    ['clean', {}, ['app/package.json', 'package-lock.json']],
    ['already changed by the user', { 'package-lock.json': 'mine' }, undefined],
  ])("a monorepo's lock file above -d, if it was %s", async (_, mine, expected) => {
    const installs = runs('echo 1 > package.json; echo 1 > ../package-lock.json');
    const setup = setUpCommit(installs, { ...PACKAGE, 'app/package.json': '{}' });
    setup.write(mine);
    const { ended } = await setup.run({ commit: true }, { dir: join(setup.dir, 'app') });

    if (expected) expect(committed(setup)).toEqual(expected);
    else expect(ended.notCommitted).toMatch(/both you and the run changed \.\.\/package-lock\.json/);
  });

  test('a file that a check made and the Worker then edited, which the Evaluator approves', async () => {
    const evaluator = { ...DONE, waivers: [{ subject: 'config.ini', why: 'Asked for.' }] };
    const setup = setUpCommit(runs('echo edited > config.ini; date +%N > report.xml'), undefined, evaluator);
    await setup.run({
      commit: true,
      check: ['test -f config.ini || echo default > config.ini; date +%N > report.xml'],
    });

    expect(committed(setup)).toEqual(['config.ini']);
    expect(setup.prompts('evaluator')[0]).toContain('+edited');
  });

  test("no report that the Worker's own run of the checks made first", async () => {
    const command = 'touch new.txt; sh test.sh';
    const worker = ({ report, sh }) =>
      report({ type: 'tool.started', id: '1', kind: 'run', title: command }) ?? sh(command);
    const setup = setUpCommit(worker, { 'test.sh': 'test -f new.txt && echo fine > report.xml\n' });
    const { notices } = await setup.run({ commit: true, check: ['sh test.sh'] });

    expect(committed(setup)).toEqual(['new.txt']);
    expect(notices).toMatch(/Left out of the commit.*report\.xml/);
  });

  test('a name that is not UTF-8', async () => {
    const setup = setUpCommit(runs(String.raw`echo x > "$(printf 'caf\351.txt')"`));
    await setup.run({ commit: true });

    expect(committed(setup)).toEqual([String.raw`"caf\351.txt"`]);
    expect(setup.git('status', '--porcelain')).toBe('');
  });

  test('nothing, and no refusal, if the user has committed the work meanwhile', async () => {
    const evaluator = () => setup.git('commit', '-am', 'By hand') && 'DONE';
    const setup = setUpUnconfined({ worker: writes({ 'a.txt': 'b' }), evaluator }, FILES);
    const { ended } = await setup.run({ commit: true });

    expect(ended).toMatchObject({ outcome: 'done', commit: undefined });
    expect(ended.notCommitted).toBeUndefined();
  });
});
