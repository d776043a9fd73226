import { existsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { UsageError } from '../errors.ts';
import { resetBorrowed, writeEmptyBlob } from './borrowed.ts';
import { canStore, folderTest, statOf } from './files.ts';
import { joinNul, type RawPath, readable, splitNul, toRaw } from './git.ts';
import { DEPENDENCY_FOLDERS, openPrivateGit, type PrivateGit } from './private-git.ts';
import type { CheckpointRefs } from './refs.ts';
import type { Repository } from './repository.ts';

const MAX_FILES = 500_000;
const MAX_TOTAL_BYTES = 4 * 2 ** 30;
const ADD_ATTEMPTS = 3;

/** How things stood when the run began. A later change to the ignore rules neither exposes nor hides a file of the user's. */
export interface Outset {
  /** The ignored file or folder that a path was, or lay in. */
  ignoredAs(path: RawPath): RawPath | undefined;
  heldPaths(): Promise<RawPath[]>;
}

/** Records the folder's files as git trees, through a private index that is kept so that only changes are read. */
export class Snapshots {
  /** What is in no snapshot although the user does not ignore it: dependency folders, and files too large or unreadable. */
  readonly uncovered = new Set<string>();
  /** The `.git` of each submodule and nested repository. Their files are recorded like any others. */
  readonly nestedGitPaths: string[] = [];
  readonly #scope: string[];
  #tree: string | undefined;
  /** The first snapshot may use the user's objects, so that a large, clean tree is not stored again. */
  #mayBorrow = true;
  #anchored = false;

  private constructor(
    private readonly repository: Repository,
    readonly git: PrivateGit,
    private readonly refs: CheckpointRefs,
    private readonly folder: string,
    private readonly outset: Outset,
  ) {
    this.#scope = ['--', repository.prefix || '.'];
  }

  static async open(repository: Repository, refs: CheckpointRefs, folder: string, outset: Outset): Promise<Snapshots> {
    const git = await openPrivateGit(repository, folder, refs.objects.folder);
    // An index that a crash has damaged is made again.
    await git.write(['write-tree', '--missing-ok']).catch(() => rm(join(folder, 'index'), { force: true }));
    const snapshots = new Snapshots(repository, git, refs, folder, outset);
    const tree = await snapshots.take();
    await Promise.all([snapshots.#findNestedRepositories(tree), snapshots.#findUnignoredDependencies()]);
    return snapshots;
  }

  /** The tree of the files as they are now. `alsoPaths` are included even if they are ignored. */
  async take(alsoPaths: RawPath[] = []): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await (this.#anchored ? this.#record(alsoPaths) : this.#recordAnchored(alsoPaths));
      } catch (error) {
        // A file can vanish or change while git reads it.
        if (attempt === ADD_ATTEMPTS || error instanceof UsageError) throw error;
      }
    }
  }

  /** `git status` also lists how the index differs from HEAD, which costs nothing while HEAD is a recent checkpoint. */
  follow(commit: string): void {
    writeFileSync(join(this.folder, 'HEAD'), `${commit}\n`);
  }

  /** Makes the next snapshot start from the ignore rules afresh. */
  forget(): void {
    this.#tree = undefined;
  }

  /** A snapshot whose objects are all the run's own or an anchor's. The index may name others, from an earlier run. */
  async #recordAnchored(alsoPaths: RawPath[]): Promise<string> {
    const first = await this.#record(alsoPaths);
    this.#mayBorrow = false;
    const { paths, lasting } = await resetBorrowed(this.git, this.refs, first);
    const tree = paths.length === 0 ? first : await this.#record([...alsoPaths, ...paths]);
    this.#anchored = lasting;
    return tree;
  }

  async #record(alsoPaths: RawPath[]): Promise<string> {
    const { read, write } = this.git;
    const add = this.#mayBorrow ? read : write;
    const known = this.#tree;
    this.#tree = undefined;
    const paths = await this.#changedPaths();
    const rulesChanged = known === undefined || paths.some((path) => posix.basename(path) === '.gitignore');
    const { dropped, tracked } = rulesChanged ? await this.#reviewIgnored() : { dropped: [], tracked: [] };
    const leaving = new Set(dropped);
    const staying = paths.filter((path) => !leaving.has(path) && !this.#wasIgnored(path));
    const { added, removed } = this.#sort([...staying, ...tracked, ...alsoPaths]);
    removed.push(...dropped);

    if (removed.length > 0)
      await write(['update-index', '--force-remove', '-z', '--stdin'], { input: joinNul(removed) });
    if (added.length > 0)
      await add(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: joinNul(added) });
    const tree =
      known && added.length + removed.length === 0 ? known : (await write(['write-tree', '--missing-ok'])).trim();
    if (alsoPaths.length === 0) this.#tree = tree;
    return tree;
  }

  #wasIgnored(path: RawPath): boolean {
    const entry = this.outset.ignoredAs(path);
    if (entry) this.#reportUncovered(entry);
    return entry !== undefined;
  }

  #reportUncovered(path: RawPath): void {
    this.uncovered.add(readable(path.slice(toRaw(this.repository.prefix).length)));
  }

  async #changedPaths(): Promise<RawPath[]> {
    // Any pathspec turns the untracked cache off, so the root gets none.
    const scope = this.repository.prefix ? this.#scope : [];
    const status = await this.git.read(['status', '--porcelain', '-z', '--no-renames', '--no-branch', ...scope]);
    const paths = splitNul(status).flatMap((entry) => (entry[1] === ' ' ? [] : entry.slice('XY '.length)));
    const nested = paths.filter((path) => path.endsWith('/') && !this.outset.ignoredAs(path));
    if (nested.length === 0) return paths;

    // Git looks inside a nested repository once the index has any entry there. The next listing reports it as deleted.
    const emptyBlob = await writeEmptyBlob(this.git);
    const entries = nested.map((folder) => `100644 ${emptyBlob}\t${folder}.agentforge-placeholder`);
    // The untracked cache would go on listing the folder, so it is dropped. The next listing makes a new one.
    await this.git.write(['update-index', '--no-untracked-cache', '-z', '--index-info'], { input: joinNul(entries) });
    return this.#changedPaths();
  }

  /** An ignored path belongs in a snapshot only while the user tracks it, or if the run began with it. */
  async #reviewIgnored(): Promise<{ dropped: RawPath[]; tracked: RawPath[] }> {
    const { root, gitDir, git: usersGit } = this.repository;
    const listIgnored = ['ls-files', '--cached', '--ignored', '--exclude-standard', '--full-name', '-z'];
    const ourExcludes = join(this.folder, 'info', 'exclude');
    const [ours, theirs] = await Promise.all([
      this.git.read([...listIgnored, ...this.#scope]),
      existsSync(join(gitDir, 'index')) ? usersGit([...listIgnored, `--exclude-from=${ourExcludes}`]) : '',
    ]);
    const tracked = new Set(splitNul(theirs).filter((path) => statOf(root, path)));
    const untracked = splitNul(ours).filter((path) => !tracked.has(path));
    const held = new Set(untracked.length > 0 ? await this.outset.heldPaths() : []);
    return { dropped: untracked.filter((path) => !held.has(path)), tracked: [...tracked] };
  }

  #sort(paths: RawPath[]): { added: RawPath[]; removed: RawPath[] } {
    const { root, dir } = this.repository;
    const added: RawPath[] = [];
    const removed: RawPath[] = [];
    const isFolder = folderTest(root);
    let bytes = 0;
    for (const path of paths) {
      const stat = isFolder(posix.dirname(path)) ? statOf(root, path) : undefined;
      if (!stat?.isFile() && !stat?.isSymbolicLink()) removed.push(path);
      else if (canStore(root, path, stat)) {
        added.push(path);
        bytes += stat.size;
      } else {
        removed.push(path);
        this.#reportUncovered(path);
      }
      if (added.length > MAX_FILES || bytes > MAX_TOTAL_BYTES) {
        throw new UsageError((t) => t.setup.tooManyFiles(dir, MAX_FILES, MAX_TOTAL_BYTES / 2 ** 30));
      }
    }
    return { added, removed };
  }

  async #findUnignoredDependencies(): Promise<void> {
    const { dir, git: usersGit } = this.repository;
    const present = DEPENDENCY_FOLDERS.filter((name) => existsSync(join(dir, name)));
    if (present.length === 0) return;
    const listing = await usersGit([
      'ls-files',
      '--others',
      '--exclude-standard',
      '--directory',
      '--no-empty-directory',
      '-z',
      '--',
      ...present,
    ]);
    for (const path of splitNul(listing)) this.uncovered.add(readable(path));
  }

  async #findNestedRepositories(tree: string): Promise<void> {
    const folders = splitNul(await this.git.read(['ls-tree', '-r', '-d', '--name-only', '-z', tree]));
    const gitPaths = folders.map((folder) => join(this.repository.root, readable(folder), '.git'));
    this.nestedGitPaths.push(...gitPaths.filter(existsSync));
  }
}
