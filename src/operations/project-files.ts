import { readdir } from 'node:fs/promises';
import { plumbing, readable, splitNul } from '../git/git.ts';

/** The files that a goal might mention. Outside a repository, those at the top. */
export async function listProjectFiles(dir: string): Promise<string[]> {
  const listing = plumbing(
    dir,
    process.env,
  )(['ls-files', '--cached', '--others', '--exclude-standard', '--exclude=node_modules', '-z']);
  return listing.then(
    (paths) => splitNul(readable(paths)),
    () => readdir(dir).catch(() => []),
  );
}
