import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Git, plumbing } from './git.ts';
import { borrowingFrom } from './objects.ts';
import { type Repository, recordsFolder } from './repository.ts';

/** Never checkpointed unless the user tracks them, so that a project without a .gitignore still works. */
export const DEPENDENCY_FOLDERS = [
  'node_modules',
  '.venv',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.tox',
];

/** These outrank the project's .gitattributes: bytes are stored as they are, and no file can hide its diff. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding !diff\n';

/** The split index and the untracked cache make a snapshot cost little more than one `stat` of each file. */
const configFor = (objectFormat: string, inherited: string): string => `[core]
repositoryformatversion = 1
bare = false
autocrlf = false
safecrlf = false
sparseCheckout = false
ignoreStat = false
splitIndex = true
untrackedCache = true
bigFileThreshold = 2m
${inherited}
[index]
version = 4
[splitIndex]
sharedIndexExpire = now
[status]
showUntrackedFiles = all
[extensions]
objectFormat = ${objectFormat}
`;

/** What git found out about this file system when the repository was made, and the user's own ignore file. */
async function inheritedConfig({ git }: Repository): Promise<string> {
  const pattern = '^core\\.(filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$';
  const found = await git(['config', '--get-regexp', pattern]).catch(() => '');
  return found.replace(/^core\.(\w+) (.*)$/gm, (_, key: string, value: string) => `${key} = ${JSON.stringify(value)}`);
}

export interface PrivateGit {
  /** Sees the user's objects as well as the run's. */
  read: Git;
  /** Sees the run's alone. Git writes no object that it can already see, even one that `git gc` is about to prune. */
  write: Git;
}

/**
 * A git directory of our own, whose objects are in `objects`. Its index, attributes and config are separate, so
 * the user's index is never touched and no filter, line-ending rule or hook of theirs applies.
 */
export async function openPrivateGit(repository: Repository, folder: string, objects: string): Promise<PrivateGit> {
  const { root, commonDir, objectFormat, env } = repository;
  const userExcludes = join(commonDir, 'info', 'exclude');
  const excludes = existsSync(userExcludes) ? await readFile(userExcludes, 'latin1') : '';
  const files = {
    HEAD: 'ref: refs/heads/unused\n',
    config: configFor(objectFormat, await inheritedConfig(repository)),
    'info/attributes': ATTRIBUTES,
    'info/exclude': `${DEPENDENCY_FOLDERS.join('\n')}\n${excludes}`,
  };
  await Promise.all(['refs', 'info'].map((name) => mkdir(join(folder, name), { recursive: true, mode: 0o700 })));
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(folder, name), content, 'latin1')));
  // Whoever opens this holds the run lock, so an index lock can only be a killed run's.
  await rm(join(folder, 'index.lock'), { force: true });
  const own = { GIT_DIR: folder, GIT_WORK_TREE: root, GIT_OPTIONAL_LOCKS: '1', GIT_OBJECT_DIRECTORY: objects };
  return {
    read: plumbing(root, env, { ...own, ...borrowingFrom(repository, objects) }),
    write: plumbing(root, env, own),
  };
}

/** For listing files against the last snapshot's index. Unlike the user's, that reaches into nested repositories. */
export const snapshotReader = (repository: Repository, cwd: string): Git =>
  plumbing(cwd, repository.env, {
    GIT_DIR: join(recordsFolder(repository), 'git'),
    GIT_WORK_TREE: repository.root,
    GIT_OBJECT_DIRECTORY: join(repository.commonDir, 'objects'),
  });
