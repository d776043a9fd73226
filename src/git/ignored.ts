import { type Git, parentsOf, plumbing, type RawPath, readable, splitNul, toRaw } from './git.ts';
import { DEPENDENCY_FOLDERS } from './private-git.ts';
import type { Repository } from './repository.ts';

const IGNORING = ['--exclude-standard', ...DEPENDENCY_FOLDERS.map((name) => `--exclude=${name}`)];

const listWith = async (git: Git, ...kinds: string[]): Promise<string[]> =>
  splitNul(readable(await git(['ls-files', '-z', ...IGNORING, ...kinds])));
const listFiles = ({ root, env }: Repository, ...kinds: string[]): Promise<string[]> =>
  listWith(plumbing(root, env), ...kinds);

/** The outermost paths that no checkpoint holds, from the root. A folder ends in a slash. */
export async function ignoredPaths(repository: Repository): Promise<string[]> {
  const outermost: string[] = [];
  // Git names a folder that holds only ignored things, and then those things too.
  for (const path of await listFiles(repository, '--others', '--ignored', '--directory')) {
    const last = outermost.at(-1);
    if (!(last?.endsWith('/') && path.startsWith(last))) outermost.push(path);
  }
  return outermost;
}

/** In a monorepo, the files of all other packages. */
export async function filesOutside(repository: Repository): Promise<string[]> {
  const { prefix } = repository;
  return prefix === ''
    ? []
    : (await listFiles(repository, '--cached', '--others')).filter((path) => !path.startsWith(prefix));
}

/** What an ignore rule matches now, from the root. A folder that merely holds such things is left out, since new files in it count. */
export async function ruledOutPaths(
  repository: Repository,
  git = plumbing(repository.root, repository.env),
): Promise<string[]> {
  const paths = await listWith(git, '--others', '--ignored', '--directory', '--', repository.prefix || '.');
  return paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)));
}

/** For a path that is one of `entries`, or lies in a folder that is, finds that entry. */
export function entryFinder(entries: string[]): (path: RawPath) => RawPath | undefined {
  const known = new Set(entries.map(toRaw));
  return (path) =>
    known.size === 0
      ? undefined
      : [path, ...parentsOf(path).map((folder) => `${folder}/`)].find((entry) => known.has(entry));
}

/** The folders that git does not track, from the root. No tree holds one that is empty. */
export async function untrackedFolders(repository: Repository): Promise<string[]> {
  const paths = await listFiles(repository, '--others', '--directory', '--', repository.prefix || '.');
  return paths.flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []));
}
