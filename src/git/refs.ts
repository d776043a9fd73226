import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { AnchorFinder } from './anchors.ts';
import { RunObjects } from './objects.ts';
import { addPack, mergeSmallPacks } from './packs.ts';
import type { Repository } from './repository.ts';

/** One run's checkpoints: `refs/agentforge/<run>/<name>`. A lane's `run` is `<run>/<lane>`. */
export class CheckpointRefs {
  readonly objects: RunObjects;
  readonly anchors: AnchorFinder;
  readonly #base: string;
  #lastSaved: string | undefined;

  constructor(
    private readonly repository: Repository,
    run: string,
  ) {
    this.#base = `refs/agentforge/${run}/`;
    const [mainRun = run] = run.split('/');
    this.objects = new RunObjects(repository, mainRun);
    this.anchors = new AnchorFinder(repository, mainRun);
  }

  /** Returns the checkpoint's commit. */
  async save(name: string | number, tree: string): Promise<string> {
    const ref = `${this.#base}${name}`;
    const { trees, lasting } = this.#lastSaved
      ? { trees: [this.#lastSaved], lasting: true }
      : await this.anchors.find();
    const commit = await this.#publish(ref, tree, trees);
    await this.#update(ref, commit);
    if (!lasting) await this.#confirm(ref, tree, trees);
    this.#lastSaved = tree;
    // The checkpoint is safe either way. If another lane or process got to these packs first, the next save tries again.
    await mergeSmallPacks(this.repository, this.objects.folder).catch(() => {});
    return commit;
  }

  /** Gives the user's repository a commit of `tree`, with all its objects that `bases` lack. */
  async #publish(ref: string, tree: string, bases: string[]): Promise<string> {
    const { objects, repository } = this;
    const [commit, entries] = await Promise.all([
      // Only the copy in the pack has to reach the disk.
      objects.git(['-c', 'core.fsync=none', 'commit-tree', '--no-gpg-sign', '-m', ref, tree]).then((id) => id.trim()),
      objects.entriesBeyond(tree, bases),
    ]);
    await addPack(repository, objects.folder, [commit, tree, ...entries.map(({ id }) => id)]);
    return commit;
  }

  async #update(ref: string, commit: string): Promise<void> {
    const { git, commonDir } = this.repository;
    await git(['update-ref', ref, commit]).catch(async () => {
      // Git has waited for the lock. Only this run writes the ref, so one that is still there was left by a crash.
      await rm(join(commonDir, `${ref}.lock`), { force: true });
      await git(['update-ref', ref, commit]);
    });
  }

  /** If HEAD moved before the ref existed, a `git gc` may be about to prune what they shared. */
  async #confirm(ref: string, tree: string, bases: string[]): Promise<void> {
    const held = await this.anchors.outsideRun();
    if (bases.every((base) => held.includes(base))) return;
    await this.#publish(ref, tree, []).catch(async (error: unknown) => {
      await this.repository.git(['update-ref', '-d', ref]);
      throw error;
    });
  }

  async treeOf(name: string | number): Promise<string> {
    return (await this.repository.git(['rev-parse', '--verify', `${this.#base}${name}^{tree}`])).trim();
  }

  /** Saves what a restoration is about to replace, and returns the name that brings it back. */
  async saveUndo(tree: string): Promise<string> {
    const taken = [...(await this.list()).keys()].filter((name) => name.startsWith('undo-'));
    const name = `undo-${taken.length + 1}`;
    await this.save(name, tree);
    return name;
  }

  /** Each checkpoint's tree, by name, in counting order. */
  async list(): Promise<Map<string, string>> {
    const listing = await this.repository.git([
      'for-each-ref',
      '--sort=version:refname',
      '--format=%(tree) %(refname)',
      this.#base,
    ]);
    const rows = [...listing.matchAll(/^(\w+) (.+)$/gm)];
    return new Map(rows.map(([, tree = '', ref = '']) => [ref.slice(this.#base.length), tree]));
  }

  async deleteAll(): Promise<void> {
    const commands = [...(await this.list()).keys()].map((name) => `delete ${this.#base}${name}\n`);
    await this.repository.git(['update-ref', '--stdin'], { input: commands.join('') });
  }
}
