import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../sandbox/policy.ts';
import { readable, splitNul } from './git.ts';
import type { Repository } from './repository.ts';

/** The folders of submodules that are not checked out. The user's git would heed the config of a repository put there. */
export async function emptySubmodules({ root, dir, git }: Repository): Promise<string[]> {
  const file = join(root, '.gitmodules');
  if (!existsSync(file)) return [];
  const listed = await git(['config', '-z', '--file', file, '--get-regexp', '^submodule\\..*\\.path$']).catch(() => '');
  return splitNul(listed)
    .map((entry) => join(root, readable(entry.slice(entry.indexOf('\n') + 1))))
    .filter((folder) => isWithin(root, folder) && !isWithin(folder, dir) && !existsSync(join(folder, '.git')));
}
