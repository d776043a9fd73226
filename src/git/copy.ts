import { existsSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { Checkout } from './checkout.ts';
import { joinLines, plumbing } from './git.ts';
import { filesOutside, ignoredPaths } from './ignored.ts';
import type { Repository } from './repository.ts';

/** Ignored data or build output beyond this is left behind, in KiB. */
const MAX_CARRIED_KIB = 4 * 2 ** 20;

/** Shares blocks where the file system can, and never links, so that no write reaches the original. */
export async function copyWhole(from: string, to: string, env: NodeJS.ProcessEnv): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  if (process.platform !== 'linux')
    return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  // Several times faster than Node's own on a node_modules. A file that cannot be read is simply not brought along.
  await execa('cp', ['-a', '--reflink=auto', '-T', from, to], { env, reject: false, cleanup: false });
}

export async function isSmallEnough(path: string): Promise<boolean> {
  const { stdout } = await execa('du', ['-sk', path], { reject: false, cleanup: false });
  return !(Number.parseInt(stdout, 10) > MAX_CARRIED_KIB);
}

/** What a worktree needs and no checkpoint holds, from the root: ignored files and, in a monorepo, all outside the run's folder. */
export async function uncheckpointedPaths(repository: Repository, withIgnored: boolean): Promise<string[]> {
  const paths = await filesOutside(repository);
  for (const path of withIgnored ? await ignoredPaths(repository) : []) {
    if (!path.endsWith('/') || (await isSmallEnough(join(repository.root, path)))) paths.push(path);
  }
  return paths;
}

/**
 * Makes `root` a repository of its own that borrows the user's objects and the run's, and has the user's branches and tags.
 * The user's repository is not told of it, so there is no worktree entry or branch that a crash could leave behind.
 * Its HEAD is the user's, or else a commit of `tree`.
 */
export async function borrowRepository(
  source: Repository,
  runObjects: string,
  root: string,
  tree?: string,
): Promise<Repository> {
  const { prefix, commonDir, objectFormat, env } = source;
  const [dir, gitDir] = [join(root, prefix, '.'), join(root, '.git')];
  await mkdir(dir, { recursive: true });
  await plumbing(root, env)(['init', '--quiet', '--template=', `--object-format=${objectFormat}`]);
  await mkdir(join(gitDir, 'objects', 'info'), { recursive: true });
  await writeFile(join(gitDir, 'objects', 'info', 'alternates'), joinLines([join(commonDir, 'objects'), runObjects]));
  const refs = await source.git([
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    'refs/heads',
    'refs/tags',
    'refs/remotes',
  ]);
  await writeFile(join(gitDir, 'packed-refs'), refs, 'latin1');
  if (existsSync(join(commonDir, 'shallow'))) await cp(join(commonDir, 'shallow'), join(gitDir, 'shallow'));

  const git = plumbing(dir, env);
  const head = tree
    ? await git(['commit-tree', '--no-gpg-sign', '-m', 'Start', tree])
    : await source.git(['rev-parse', '--verify', 'HEAD']).catch(() => '');
  if (head) await writeFile(join(gitDir, 'HEAD'), head).then(() => git(['read-tree', 'HEAD']));
  return { ...source, dir, root, gitDir, git };
}

/** A copy of the project for an agent to work in, whose `git diff` shows what differs from `base`. */
export async function checkOutCopy(
  source: Repository,
  runObjects: string,
  root: string,
  trees: { base: string; now: string },
  carried: string[],
): Promise<Repository> {
  const { env } = source;
  const worktree = await borrowRepository(source, runObjects, root, trees.base);
  await (await Checkout.open(source, runObjects, root, join(worktree.gitDir, 'checkout'))).show(trees.now);

  const folders = carried.filter((path) => path.endsWith('/'));
  for (const path of folders) await copyWhole(join(source.root, path), join(root, path), env);
  for (const path of carried.filter((entry) => !entry.endsWith('/'))) {
    await cp(join(source.root, path), join(root, path), {
      recursive: true,
      verbatimSymlinks: true,
      force: false,
    }).catch(() => {});
  }
  return worktree;
}
