import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diff, rollback } from '../../../src/operations/checkpoints.ts';
import { setUpFake, writes } from '../../support/fake.ts';

test('GIT_DIR and GIT_INDEX_FILE from the caller reach neither us nor the checks', async () => {
  const { run, git, root, env, dir } = setUpFake({ worker: writes({ 'a.txt': 'x' }) });
  git('init', '-q', join(root, 'other'));
  const before = fs.readdirSync(join(root, 'other/.git'), { recursive: true });
  const stray = { ...env, GIT_DIR: join(root, 'other/.git'), GIT_INDEX_FILE: join(root, 'other/.git/index') };
  const { ended } = await run({ check: [`test "$(git rev-parse --absolute-git-dir)" = ${dir}/.git`] }, { env: stray });

  expect(ended).toMatchObject({ outcome: 'done', files: { added: ['a.txt'] } });
  expect(fs.readdirSync(join(root, 'other/.git'), { recursive: true })).toEqual(before);
});

test('in a monorepo, what the user commits, stages and edits outside the package is left alone', async () => {
  const userWorks = ({ write }) => {
    write({ 'index.js': 'worker' });
    setup.write({ 'other/b': 'committed' });
    setup.git('commit', '-qm', 'Mine', 'other/b');
    setup.write({ 'other/c': 'staged' });
    setup.git('add', 'other/c');
    setup.write({ 'other/b': 'edited' });
  };
  const setup = setUpFake(
    { worker: userWorks },
    { '패키지 a/index.js': 'old', 'other/b': 'old', 'package-lock.json': '{}' },
  );
  const project = { ...setup.project, dir: join(setup.dir, '패키지 a') };
  const { ended } = await setup.run({ check: ['printf {} > ../package-lock.json && ! touch ../other/d'] }, project);

  expect(ended.outcome).toBe('done');
  expect(ended.files).toEqual({ added: [], changed: ['index.js'], deleted: [] });
  expect(String(await diff(project))).toMatch(/^diff --git a\/index.js b\/index.js/);
  await rollback(project, '0');
  expect(setup.git('status', '--porcelain')).toBe('M other/b\nA  other/c');
  expect(setup.git('log', '-1', '--format=%s')).toBe('Mine');
});
