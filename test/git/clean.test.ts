import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { rollback } from '../../src/operations/checkpoints.ts';
import { clean } from '../../src/operations/clean.ts';
import { MEGABYTE, setUpLargeRuns } from '../support/large-runs.ts';
import { CHECKOUT, writeFiles } from '../support/machine.ts';
import { scratchMachine } from '../support/scratch.ts';

describe('disk space', () => {
  test('is freed and counted, even after git has written its commit-graph and multi-pack-index', async () => {
    const { run, git, holds, keeps, gitSize, cleanAll, fsck } = setUpLargeRuns();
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
    const { run, git, cleanAll, fsck } = setUpLargeRuns(null);
    await run();
    git('gc', '-q');
    await cleanAll();

    expect(git('cat-file', '--batch-all-objects', '--batch-check')).toBe('');
    expect(fsck()).toBe('');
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
    const { run, git, project, fsck, keeps } = setUpLargeRuns();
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
    const { run, git, project, holds, cleanAll, keeps, fsck } = setUpLargeRuns();
    const { ended } = await run();
    const checkpoint = git('rev-parse', `refs/agentforge/${ended.run}/1`);
    execFileSync('sh', ['-ec', `git config user.name Owner; git config user.email owner@example.com; ${script}`], {
      cwd: project.dir,
      env: project.env,
    });
    await cleanAll();

    expect(holds(git('hash-object', 'data.bin'))).toBe(true);
    expect(holds(checkpoint)).toBe(false);
    expect(keeps()).toEqual([]);
    expect(fsck()).toBe('');
  });

  test('the user’s own unreachable blob, although a checkpoint holds the same bytes', async () => {
    const { run, git, write, holds, cleanAll } = setUpLargeRuns();
    write({ 'mine.txt': 'mine\n' });
    const blob = git('hash-object', '-w', 'mine.txt');
    await run();
    await cleanAll();

    expect(holds(blob)).toBe(true);
  });

  test('a file that the user stages while clean is at work', async () => {
    const { run, git, bin, holds, cleanAll, fsck } = setUpLargeRuns();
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
    const { run, git, write, holds, keeps, cleanAll } = setUpLargeRuns();
    await run();
    write({ '.git/index.lock': '' });

    await expect(cleanAll()).rejects.toThrow(/runs were dropped.*index\.lock exists/);
    expect(holds(git('hash-object', 'data.bin'))).toBe(true);
    expect(keeps()).toEqual([]);
  });
});
