import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import which from 'which';
import { stateFolderOf } from '../../src/agents/environment.ts';
import { rollback } from '../../src/operations/checkpoints.ts';
import { clean } from '../../src/operations/clean.ts';
import { setUpFake } from '../support/fake.ts';
import { CHECKOUT, type Files, writeFiles } from '../support/machine.ts';
import { restricted, runWithLane } from '../support/restricted.ts';
import { scratchMachine } from '../support/set-up.ts';

const MEGABYTE = 1e6;

/** Each run writes a megabyte that does not compress. */
function setUpRuns(files: Files | null = { 'a.txt': 'one\n' }) {
  const setup = setUpFake({ worker: ({ write }) => write({ 'data.bin': randomBytes(MEGABYTE) }) }, files);
  const holds = (id: string) => setup.git('cat-file', '--batch-all-objects', '--batch-check').includes(id);
  const packFolder = join(setup.dir, '.git/objects/pack');
  return {
    ...setup,
    holds,
    keeps: () => fs.readdirSync(packFolder).filter((name) => name.endsWith('.keep')),
    gitSize: () =>
      Number.parseInt(execFileSync('du', ['-sk', join(setup.dir, '.git')], { encoding: 'utf8' }), 10) * 1024,
    cleanAll: () => clean({ ...setup.project, all: true }),
    fsck: () => setup.git('fsck', '--no-dangling'),
  };
}

describe('disk space', () => {
  test('is freed and counted, even after git has written its commit-graph and multi-pack-index', async () => {
    const { run, git, holds, keeps, gitSize, cleanAll, fsck } = setUpRuns();
    await run();
    git('gc', '-q');
    git('multi-pack-index', 'write');
    const before = gitSize();
    const { freed } = await cleanAll();

    expect(freed).toBeGreaterThan(MEGABYTE);
    expect(Math.abs(before - gitSize() - freed)).toBeLessThan(MEGABYTE / 10);
    expect(holds(git('hash-object', 'data.bin'))).toBe(false);
    expect(keeps()).toEqual([]);
    expect(fsck()).toBe('');
  });

  test('is freed in a repository whose only commits are checkpoints', async () => {
    const { run, git, cleanAll, fsck } = setUpRuns(null);
    await run();
    git('gc', '-q');
    await cleanAll();

    expect(git('cat-file', '--batch-all-objects', '--batch-check')).toBe('');
    expect(fsck()).toBe('');
  });

  test.each([
    ['en', /^Dropped 1 run, kept 0\. Freed 2\.\d MB\.$/],
    ['ko', /확보한 공간: 2\.\d MB/],
  ])('is printed in %s', async (lang, line) => {
    const { run, project } = setUpRuns();
    await run();

    expect(restricted(project, `agentforge clean --all --lang ${lang}`)).toMatch(line);
  });

  test('is freed for a run of 0.1.0, whose objects are loose', async () => {
    const { root, dir, env, git } = scratchMachine({ clis: [] });
    const stored = join(CHECKOUT, 'test/fixtures/stored/runs/0.1.0');
    execFileSync('tar', ['-xzf', join(stored, 'forge-finished.tar.gz'), '--no-same-owner', '-C', root]);
    await clean({ dir, env, all: true });

    expect(git('fsck', '--unreachable')).not.toMatch(/commit|blob/);
  });
});

describe('what stays', () => {
  test('a kept run can still be rolled back to files that a dropped run stored', async () => {
    const { run, git, project, fsck, keeps } = setUpRuns();
    const { ended } = await run();
    const first = git('hash-object', 'data.bin');
    await run();
    await clean({ ...project, run: ended.run });

    expect(fsck()).toBe('');
    expect(keeps()).not.toEqual([]);
    await rollback(project, '0');
    expect(git('hash-object', 'data.bin')).toBe(first);
  });

  test.each([
    ['committed', 'git add -A; git commit -qm Mine'],
    ['staged', 'git add -A'],
    ['stashed, and dropped', 'git stash -qu; git stash pop -q'],
    ['staged in another worktree', 'git worktree add -q ../other; cp data.bin ../other; git -C ../other add -A'],
    ['tagged, and untagged', 'git tag -am Mine mine $(git hash-object -w data.bin); git tag -d mine'],
    ['written as a tree', 'touch more; git add -A; git write-tree; git reset -q'],
  ])('a file of a checkpoint that the user has %s', async (_, script) => {
    const { run, git, project, holds, cleanAll, keeps, fsck } = setUpRuns();
    const { ended } = await run();
    const checkpoint = git('rev-parse', `refs/agentforge/${ended.run}/1`);
    restricted(project, `git config user.name Owner; git config user.email owner@example.com; ${script}`);
    await cleanAll();

    expect(holds(git('hash-object', 'data.bin'))).toBe(true);
    expect(holds(checkpoint)).toBe(false);
    expect(keeps()).toEqual([]);
    expect(fsck()).toBe('');
  });

  test('the user’s own unreachable blob, although a checkpoint holds the same bytes', async () => {
    const { run, git, write, holds, cleanAll } = setUpRuns();
    write({ 'mine.txt': 'mine\n' });
    const blob = git('hash-object', '-w', 'mine.txt');
    await run();
    await cleanAll();

    expect(holds(blob)).toBe(true);
  });

  test('a file that the user stages while clean is at work', async () => {
    const { run, git, bin, holds, cleanAll, fsck } = setUpRuns();
    await run();
    git('commit-graph', 'write', '--reachable');
    // The commit-graph is rewritten once clean has chosen what to delete.
    const real = which.sync('git');
    writeFiles(bin, { git: `#!/bin/sh\ncase "$*" in *commit-graph*) ${real} add -A;; esac\nexec ${real} "$@"\n` });
    await cleanAll();

    expect(holds(git('rev-parse', ':data.bin'))).toBe(true);
    expect(fsck()).toBe('');
  });

  test('everything, while a commit waits for its message', async () => {
    const { run, git, write, holds, keeps, cleanAll } = setUpRuns();
    await run();
    write({ '.git/index.lock': '' });

    await expect(cleanAll()).rejects.toThrow(/runs were dropped.*index\.lock exists/);
    expect(holds(git('hash-object', 'data.bin'))).toBe(true);
    expect(keeps()).toEqual([]);
  });
});

describe('read-only folders', () => {
  /** As Go's module cache does, with a link to a folder that is not ours. */
  const lockUp = (outside: string) =>
    `mkdir -p cache/module/closed; touch cache/module/file; ln -s ${outside} cache/link; chmod 0 cache/module/closed; chmod 555 cache/module cache`;

  function setUpOutside() {
    const setup = setUpRuns({ '.gitignore': 'cache\n' });
    const outside = join(setup.root, 'outside');
    fs.mkdirSync(outside, { mode: 0o500 });
    return { ...setup, outside, outsideMode: () => fs.statSync(outside).mode & 0o777 };
  }

  test('do not stop clean', async () => {
    const { run, project, env, outside, outsideMode } = setUpOutside();
    const state = stateFolderOf((await run()).ended.run, env);
    fs.mkdirSync(state, { recursive: true });
    restricted(project, `(cd ${state}; ${lockUp(outside)}); agentforge clean --all`);

    expect(fs.existsSync(state)).toBe(false);
    expect(outsideMode()).toBe(0o500);
  });

  test.each([
    ['ends', ''],
    ['is killed', 'kill -9 $RUN_PID'],
  ])('leave no worktree when a run with lanes %s', async (_, then) => {
    const setup = setUpOutside();
    const { project, root, outside, outsideMode } = setup;
    const work = `pwd > ${root}/worktree; echo x > a.txt; ${lockUp(outside)}; ${then}`;
    restricted(project, `${runWithLane(setup, work)} || true`);
    const worktree = fs.readFileSync(join(root, 'worktree'), 'utf8').trim();
    await vi.waitUntil(() => !fs.existsSync(worktree), { timeout: 10_000 });

    expect(worktree).toContain('candidate-1');
    expect(outsideMode()).toBe(0o500);
  });
});
