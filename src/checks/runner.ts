import { copyFileSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Differences, Files, ProjectCopy } from '../copy/project-copy.ts';
import { isReachable, statAt } from '../copy/walk.ts';
import type { Repository } from '../git/repository.ts';
import { isLockFile, lockFilesAbove } from '../sandbox/locations.ts';
import { lacksDependency, type Ran, runCommand } from './run.ts';
import { type Remedy, writeHooks } from './runners/inject.ts';

/** Commands that were run one after another on the same files. */
export interface Pass extends Differences {
  runs: Ran[];
}

export interface RunnerPlan {
  openCopy(): Promise<ProjectCopy>;
  /** The folder that the lane's agents work in. */
  repository: Repository;
  promptFolder: string;
  conceal(text: string): string;
  onStart(command: string): void;
  onFailure(ran: Ran, copy: ProjectCopy): void;
}

/** Runs commands in a copy of its own, which it opens when that is first needed. */
export class CheckRunner {
  #copy: Promise<ProjectCopy> | undefined;
  #watched = new Map<string, number | undefined>();
  readonly #remedies = new Map<string, Remedy[]>();

  constructor(private readonly plan: RunnerPlan) {}

  /** `written` then tells which of the `watched` files they wrote to. */
  async run(files: Files, commands: string[], watched: string[] = []): Promise<Pass> {
    const copy = await this.#open();
    const differences = await copy.checkOut(files);
    this.#watched = new Map(watched.map((path) => [path, statAt(join(copy.place.dir, path))?.ctimeMs]));
    const runs = await this.#runEach(copy, commands);
    return runs.some(lacksDependency) && copy.installMissing()
      ? this.run(files, commands, watched)
      : { ...differences, runs };
  }

  /** The files that the last commands made or wrote to. */
  async written(): Promise<{ made: string[]; rewritten: string[]; lockFiles: string[] }> {
    const { place, checkout } = await this.#open();
    const { root, dir, prefix } = this.plan.repository;
    const { added, changed } = await checkout.written();
    const above = lockFilesAbove(root, dir).map((path) => relative(root, path));
    return {
      made: added.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : [])),
      rewritten: [...this.#watched].flatMap(([path, before]) =>
        statAt(join(place.dir, path))?.ctimeMs === before ? [] : path,
      ),
      lockFiles: [...new Set([...added, ...changed, ...above])].filter(isLockFile),
    };
  }

  /** Puts lock files from the copy into the project, and says whether any differed. Paths are from the root. */
  async returnLockFiles(paths: string[]): Promise<boolean> {
    const { place } = await this.#open();
    const { root } = this.plan.repository;
    const isPlain = (base: string, path: string): boolean =>
      isReachable(base, path) && statAt(join(base, path))?.isFile() !== false;
    const differing = paths.filter((path) => {
      if (!isPlain(root, path) || !isPlain(place.root, path) || !statAt(join(place.root, path))) return false;
      return !statAt(join(root, path)) || !readFileSync(join(root, path)).equals(readFileSync(join(place.root, path)));
    });
    for (const path of differing) copyFileSync(join(place.root, path), join(root, path));
    return differing.length > 0;
  }

  async close(): Promise<void> {
    await (await this.#copy?.catch(() => undefined))?.place.close();
  }

  #open(): Promise<ProjectCopy> {
    this.#copy ??= this.plan.openCopy();
    return this.#copy;
  }

  async #runEach(copy: ProjectCopy, commands: string[]): Promise<Ran[]> {
    const { repository, promptFolder, conceal, onStart, onFailure } = this.plan;
    const { dir } = copy.place.inside;
    const clean = (text: string): string =>
      conceal(dir === repository.dir ? text : text.split(dir).join(repository.dir));
    const surroundings = { copy, clean, hooks: writeHooks(promptFolder), remedies: this.#remedies };
    const runs: Ran[] = [];
    for (const command of commands) {
      onStart(command);
      const ran = await runCommand(command, surroundings);
      if (ran.status !== 'passed') onFailure(ran, copy);
      runs.push(ran);
    }
    return runs;
  }
}
