import { existsSync, lutimesSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { Checkout, type Override } from '../git/checkout.ts';
import { borrowRepository } from '../git/copy.ts';
import { readable } from '../git/git.ts';
import { removeAll } from '../git/remove.ts';
import type { Repository } from '../git/repository.ts';
import type { Workspace } from '../git/workspace.ts';
import { entriesOf } from '../sandbox/entries.ts';
import { isWithin } from '../sandbox/policy.ts';
import {
  commandFor,
  type NeededInstall,
  neededInstalls,
  type Situation,
  TOOL_CACHE,
  unmetManifests,
} from './dependencies.ts';
import type { IgnoredEntry, IgnoredFiles } from './ignored-files.ts';
import { changedManifests, ecosystemOfFolder } from './installs.ts';
import { Place, type Project } from './place.ts';
import { relocate } from './relocate.ts';
import { copyEntry, isBuildCache, isReachable, isVirtualEnvironment, statAt, walk } from './walk.ts';

/** What an install makes besides its folder of dependencies. */
const INSTALLED = /(^|\/)(\.pnp\.[\w.]+|\.yarn(\/.*)?|[^/]+\.egg-info|vendor\/bundle)$/;

export interface CopyPlan {
  repository: Repository;
  workspace: Workspace;
  project: Project;
  settings: Settings;
  signal: AbortSignal;
  /** The folder of the run's git objects. */
  objects: string;
  ignored: IgnoredFiles;
  startedAt: number;
  /** The tree before the run's first edit, whose dependencies the project is taken to have. */
  base(): string;
}

export interface Files {
  tree: string;
  overrides?: Override[];
}

/** How the copy differs from the real folder. */
export interface Differences {
  /** Ignored paths that the Worker wrote, from the run's folder. */
  leftOut: string[];
  failedInstall?: { command: string; output: string };
}

/**
 * A checkpoint where its writes reach nothing of the user's: its files, the ignored ones as the user has them, and the
 * dependencies that it declares. Of what commands write in it, only installs and build caches outlast a `checkOut`.
 */
export class ProjectCopy {
  /** Paths that took too long to make to be made each time. */
  #lasting = new Set<string>();
  #installed = { key: '[]', failure: undefined as Differences['failedInstall'] };
  #wantsMissing = false;
  #latest: Situation | undefined;

  private constructor(
    private readonly plan: CopyPlan,
    readonly place: Place,
    readonly checkout: Checkout,
  ) {}

  static async open(plan: CopyPlan): Promise<ProjectCopy> {
    const { repository, objects } = plan;
    const place = await Place.open(plan.project, plan.settings, plan.signal);
    if (!place.isAtProjectPath) await borrowRepository(repository, objects, place.root);
    return new ProjectCopy(
      plan,
      place,
      await Checkout.open(repository, objects, place.root, join(place.folder, 'git')),
    );
  }

  /** Has the next `checkOut` install what the project declares and has no folder for. False if that is no use. */
  installMissing(): boolean {
    const isWorthIt = !this.#wantsMissing && this.#latest !== undefined && unmetManifests(this.#latest).length > 0;
    this.#wantsMissing ||= isWorthIt;
    return isWorthIt;
  }

  async checkOut({ tree, overrides }: Files): Promise<Differences> {
    const { repository, workspace, ignored, base } = this.plan;
    const [{ entries, folders }, manifests] = await Promise.all([
      ignored.survey(),
      changedManifests(workspace, base() || tree, tree),
      this.#showFiles(tree, overrides),
    ]);
    const paths = manifests.map(({ raw }) => readable(raw));
    const situation = {
      repository,
      place: this.place,
      entries,
      saved: ignored.saved,
      manifests: paths,
      wantsMissing: this.#wantsMissing,
    };
    this.#latest = situation;
    const installs = neededInstalls(situation);
    const key = JSON.stringify([
      ...installs.map(({ ecosystem, folder }) => ecosystem + folder),
      ...manifests.map(({ after }) => after),
    ]);
    const mustInstall = key !== this.#installed.key;
    if (mustInstall) for (const path of this.#lasting) await this.#remove(path);

    const emptied = installs.flatMap((install) =>
      install.startsEmpty && (mustInstall || !this.#installed.failure) ? install.entries : [],
    );
    await this.#bring(
      entries,
      emptied,
      installs.flatMap((install) => install.entries),
    );
    for (const path of folders)
      if (isReachable(this.place.root, path, true) && !statAt(join(this.place.root, path)))
        mkdirSync(join(this.place.root, path));
    await this.place.surround();
    if (mustInstall) this.#installed = { key, failure: await this.#install(installs, situation) };

    return { leftOut: this.#leftOut(entries), failedInstall: this.#installed.failure };
  }

  #leftOut(entries: IgnoredEntry[]): string[] {
    const { root, prefix } = this.plan.repository;
    return entries
      .flatMap(({ path, workers }) => (workers.length > 0 && isBuildCache(join(root, path)) ? path : workers))
      .flatMap((path) => (TOOL_CACHE.test(path) ? [] : posix.relative(`/${prefix}`, `/${path}`)));
  }

  async #showFiles(tree: string, overrides: Override[] | undefined): Promise<void> {
    const { checkout, place } = this;
    for (const path of await checkout.strays())
      if (!this.#lasting.has(path) && !isBuildCache(join(place.root, path))) await this.#remove(path);
    await place.dropLayers();
    await checkout.show(tree, overrides);
    if (!this.#latest) await this.#copyTimes();
  }

  /** So that a build which was up to date is not made again. */
  async #copyTimes(): Promise<void> {
    const { repository, startedAt } = this.plan;
    for (const path of await this.checkout.files()) {
      const [real, copy] = [statAt(join(repository.root, path)), statAt(join(this.place.root, path))];
      if (real && copy && real.ctimeMs < startedAt && real.size === copy.size)
        lutimesSync(join(this.place.root, path), real.atime, real.mtime);
    }
    await this.checkout.refresh();
  }

  async #remove(path: string): Promise<void> {
    this.#lasting.delete(path);
    if (isReachable(this.place.root, path)) await removeAll(join(this.place.root, path));
  }

  /** Adds the ignored files that the copy lacks. An install is to write to those in `written`. */
  async #bring(entries: IgnoredEntry[], leftEmpty: IgnoredEntry[], written: IgnoredEntry[]): Promise<void> {
    const { place } = this;
    const { repository, ignored } = this.plan;
    const lacking = entries.filter((entry) => !leftEmpty.includes(entry) && !statAt(join(place.root, entry.path)));
    const [lackingPaths, listed] = [new Set(lacking.map(({ path }) => path)), new Set(entries.map(({ path }) => path))];
    const isWanted = ({ path }: { path: string }): boolean => !listed.has(path) || lackingPaths.has(path);
    for await (const found of walk(ignored.saved, '.', isWanted))
      if (isWanted(found)) copyEntry(ignored.saved, place.root, found);

    for (const entry of lacking) {
      const { path, isLarge, workers } = entry;
      const real = join(repository.root, path);
      if (isLarge && !workers.includes(path) && isReachable(place.root, path, true)) {
        const without = workers.map((within) => posix.relative(path, within));
        const mayBeLayer = !written.includes(entry) && !isBuildCache(real);
        if (mayBeLayer && (await place.layOver(path, without))) continue;
        await place.copyIn(path, without);
        this.#lasting.add(path);
      }
      if (!place.isAtProjectPath) await this.#adaptToPath(path);
    }
  }

  async #adaptToPath(path: string): Promise<void> {
    const { root } = this.plan.repository;
    const copy = join(this.place.root, path);
    if (statAt(copy)?.isSymbolicLink()) {
      const target = resolve(root, dirname(path), readlinkSync(copy));
      if (isWithin(root, target)) return;
      rmSync(copy);
      symlinkSync(target, copy);
    } else if (isVirtualEnvironment(copy) || existsSync(join(copy, 'CMakeCache.txt')))
      await relocate(this.place.root, path, root);
  }

  /** If one fails, the checks still run, with what the project had. */
  async #install(installs: NeededInstall[], situation: Situation): Promise<Differences['failedInstall']> {
    const { place, checkout } = this;
    const { setup } = this.plan.settings;
    const commands = new Set(installs.flatMap((install) => setup ?? commandFor(install, situation) ?? []));
    for (const command of commands) {
      const { status, output } = await place.run(command);
      if (status === 'passed') continue;
      const entries = installs.flatMap((install) => install.entries);
      for (const { path } of entries) await this.#remove(path);
      await this.#bring(situation.entries, [], []);
      await place.surround();
      return { command, output };
    }
    for (const path of commands.size > 0 ? await checkout.strays() : [])
      if (INSTALLED.test(path) || this.#holdsInstall(path, installs)) this.#lasting.add(path);
    return undefined;
  }

  /** Not a folder that a layer lies over, which is empty to us. */
  #holdsInstall(path: string, installs: NeededInstall[]): boolean {
    const copy = join(this.place.root, path);
    const ecosystem = ecosystemOfFolder(copy);
    return installs.some((install) => install.ecosystem === ecosystem) && entriesOf(copy).length > 0;
  }
}
