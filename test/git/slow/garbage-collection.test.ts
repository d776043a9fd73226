import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { setUpWorkspace } from '../../support/workspace.ts';

test('checkpoints and rollbacks stay exact while gc, prune and repack run without pause', async () => {
  const { open, write, read, dir, env, git, fsck } = setUpWorkspace({ 'a/0': '', 'a/1': '', 'b/2': '', 'b/3': '' });
  const paths = ['a/0', 'a/1', 'b/2', 'b/3'];
  const commands = ['gc -q --prune=now', 'prune --expire=now', 'repack -adq', 'pack-refs --all', 'repack -Adq'];
  let working = true;
  const collecting = (async () => {
    // One of them may lose a race for a ref or a pack, and give up. The repository must be whole all the same.
    for (let turn = 0; working; turn++)
      await execa('git', commands[turn % commands.length].split(' '), {
        cwd: dir,
        env,
        extendEnv: false,
        reject: false,
      });
  })();
  const saved: { tree: string; texts: string[] }[] = [];
  try {
    const workspace = await open();
    const steps = fc.sample(fc.tuple(fc.constantFrom(...paths), fc.nat(12), fc.nat(3)), {
      seed: 20270101,
      numRuns: 45,
    });
    for (const [path, version, choice] of steps) {
      write({ [path]: `version ${version}\n` });
      const tree = await workspace.snapshot();
      await workspace.save(saved.length, tree);
      saved.push({ tree, texts: paths.map(read) });
      if (choice > 0) continue;
      const earlier = saved[version % saved.length];
      await workspace.restore(earlier.tree);
      expect(paths.map(read)).toEqual(earlier.texts);
    }
  } finally {
    working = false;
    await collecting;
  }

  git('gc', '-q', '--prune=now');
  expect(fsck()).toBe('');
  expect(saved.map((_, checkpoint) => git('rev-parse', `refs/agentforge/run/${checkpoint}^{tree}`))).toEqual(
    saved.map(({ tree }) => tree),
  );
});
