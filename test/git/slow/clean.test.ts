import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { stateFolderOf } from '../../../src/agents/environment.ts';
import { setUpLargeRuns } from '../../support/large-runs.ts';
import { restricted, runWithLane } from '../../support/restricted.ts';

test.each([
  ['en', /^Dropped 1 run, kept 0\. Freed 2\.\d MB\.$/],
  ['ko', /확보한 공간: 2\.\d MB/],
])('the freed space is printed in %s', async (lang, line) => {
  const { run, project } = setUpLargeRuns();
  await run();

  expect(restricted(project, `agentforge clean --all --lang ${lang}`)).toMatch(line);
});

describe('read-only folders', () => {
  /** As Go's module cache does, with a link to a folder that is not ours. */
  const lockUp = (outside: string) =>
    `mkdir -p cache/module/closed; touch cache/module/file; ln -s ${outside} cache/link; chmod 0 cache/module/closed; chmod 555 cache/module cache`;

  function setUpOutside() {
    const setup = setUpLargeRuns({ '.gitignore': 'cache\n' });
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
