import { createHash } from 'node:crypto';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RunStore } from '../journal/store.ts';
import { type Git, plumbing, type RawPath } from './git.ts';
import { removeAll } from './remove.ts';
import { type Repository, recordsFolder } from './repository.ts';

export interface Entry {
  mode: string;
  id: string;
  path: RawPath;
}

/** Apart from the run's other records, since it is needed before the run is known to begin. */
export const objectsFolder = (repository: Repository): string => join(recordsFolder(repository), 'objects');

export const emptyTreeOf = ({ objectFormat }: Repository): string =>
  createHash(objectFormat).update('tree 0\0').digest('hex');

/** Git's variables for writing objects to `folder`, while it can also read the user's. */
export const borrowingFrom = ({ commonDir }: Repository, folder: string): NodeJS.ProcessEnv => ({
  GIT_OBJECT_DIRECTORY: folder,
  // Quoted, since a colon would split the path.
  GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonDir, 'objects')),
});

/** The objects that a run and its lanes write. They are kept outside the user's store, where `git gc` would prune them. */
export class RunObjects {
  readonly folder: string;
  /** Sees the user's objects too. */
  readonly git: Git;

  constructor(
    private readonly repository: Repository,
    private readonly run: string,
  ) {
    this.folder = join(objectsFolder(repository), run);
    this.git = plumbing(repository.root, repository.env, borrowingFrom(repository, this.folder));
  }

  /** Makes the folder, and removes those of runs that failed to begin. */
  async prepare(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const runs = [this.run, ...new RunStore(recordsFolder(this.repository)).ids()];
    const parent = dirname(this.folder);
    for (const name of await readdir(parent)) if (!runs.includes(name)) await removeAll(join(parent, name));
  }

  /** The files and folders of `tree` that none of `bases` has at the same path. */
  async entriesBeyond(tree: string, bases: string[]): Promise<Entry[]> {
    const { prefix } = this.repository;
    const compare = async (base: string): Promise<Entry[]> => {
      const flags = ['-r', '-t', '-z', '--no-renames', '--diff-filter=d'];
      const output = await this.git(['diff-tree', ...flags, base, tree, '--', prefix || '.']);
      const records = [...output.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)];
      return records.map(([, mode = '', id = '', path = '']) => ({ mode, id, path }));
    };
    const lists = await Promise.all((bases.length > 0 ? bases : [emptyTreeOf(this.repository)]).map(compare));
    return lists.reduce((entries, others) => {
      const paths = new Set(others.map(({ path }) => path));
      return entries.filter(({ path }) => paths.has(path));
    });
  }
}
