import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { CLOCK_GRAIN_MS, fileTimes } from '../git/file-times.ts';
import { ruledOutPaths, untrackedFolders } from '../git/ignored.ts';
import { snapshotReader } from '../git/private-git.ts';
import type { Repository } from '../git/repository.ts';
import { isLockFile, workspaceDependencies } from '../sandbox/locations.ts';
import { parseJson } from '../text/parse-json.ts';
import { copyEntry, type Found, isReachable, statAt, walk } from './walk.ts';

const MAX_ENTRY = { files: 1000, bytes: 64 * 2 ** 20 };
const MAX_TOTAL = { files: 5000, bytes: 256 * 2 ** 20 };
/** Compiled Python is made again at no cost, and could stand in for its source. */
const NEVER_BROUGHT = /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache)$/;

const recordSchema = z.object({ savedAt: z.number(), large: z.array(z.string()), folders: z.array(z.string()) });
type SavedRecord = z.infer<typeof recordSchema>;

/** A file or folder that no checkpoint holds. Paths are from the repository's root. */
export interface IgnoredEntry {
  path: string;
  /** It was too large to be saved, so a copy gets the real one, less the Worker's part. */
  isLarge: boolean;
  /** What the Worker has added or changed in it. A folder that it made stands for all within. */
  workers: string[];
}

export interface IgnoredPlan {
  repository: Repository;
  /** A folder of the run's that outlasts a stop. */
  folder: string;
  /** Files that are in no checkpoint although git does not ignore them, from the run's folder. */
  uncovered: ReadonlySet<string>;
  isWorkersTime(at: number): boolean;
}

/** Keeps the project's ignored files as the user has them, whatever the Worker does to the real ones. */
export class IgnoredFiles {
  /** Holds the small ones, at their paths from the root. */
  readonly saved: string;
  readonly #recordPath: string;
  readonly #inTurn = pLimit(1);

  constructor(private readonly plan: IgnoredPlan) {
    [this.saved, this.#recordPath] = [join(plan.folder, 'files'), join(plan.folder, 'record.json')];
  }

  /** Saves what has changed outside the Worker's turns. It has to be called before the first. */
  save(): Promise<{ paths: string[]; record: SavedRecord }> {
    return this.#inTurn(async () => {
      const [now, paths, record] = [Date.now(), await this.#list(), await this.#readRecord()];
      const isUsers = (at: number): boolean => at >= record.savedAt - CLOCK_GRAIN_MS && !this.plan.isWorkersTime(at);
      const room = { ...MAX_TOTAL };
      if (record.savedAt > 0) await this.#dropDeleted(isUsers);
      for (const path of paths)
        if (!record.large.includes(path) && !(await this.#saveEntry(path, isUsers, room))) record.large.push(path);
      writeFileSync(this.#recordPath, JSON.stringify({ ...record, savedAt: now }));
      return { paths, record };
    });
  }

  /** Also names the untracked folders that the project began with and still has. */
  async survey(): Promise<{ entries: IgnoredEntry[]; folders: string[] }> {
    const { paths, record } = await this.save();
    const entries: IgnoredEntry[] = [];
    for (const path of paths)
      entries.push({ path, isLarge: record.large.includes(path), workers: await this.#workersIn(path) });
    return { entries, folders: record.folders.filter((path) => existsSync(join(this.plan.repository.root, path))) };
  }

  async #readRecord(): Promise<SavedRecord> {
    mkdirSync(this.saved, { recursive: true, mode: 0o700 });
    const stored = existsSync(this.#recordPath) ? parseJson(readFileSync(this.#recordPath, 'utf8')) : undefined;
    return (
      recordSchema.safeParse(stored).data ?? {
        savedAt: 0,
        large: [],
        folders: await untrackedFolders(this.plan.repository),
      }
    );
  }

  async #list(): Promise<string[]> {
    const { repository, uncovered } = this.plan;
    const { root, dir, prefix } = repository;
    const paths = [
      ...(await ruledOutPaths(repository, snapshotReader(repository, root))),
      ...[...uncovered].map((path) => prefix + path),
      // The lock files above the run's folder are handed over as the Worker leaves them.
      ...workspaceDependencies(root, dir)
        .filter((path) => !isLockFile(path))
        .map((path) => relative(root, path).replaceAll('\\', '/')),
    ].map((path) => path.replace(/\/$/, ''));
    return [...new Set(paths)].filter((path) => !NEVER_BROUGHT.test(path) && isReachable(root, path));
  }

  /** False if it is too large. */
  async #saveEntry(path: string, isUsers: (at: number) => boolean, room: typeof MAX_TOTAL): Promise<boolean> {
    const { root } = this.plan.repository;
    const changed: Found[] = [];
    let bytes = 0;
    for await (const found of walk(root, path, (folder) => !NEVER_BROUGHT.test(folder.path))) {
      if (!isUsers(found.stat.ctimeMs) || NEVER_BROUGHT.test(found.path)) continue;
      bytes += found.stat.size;
      if (
        changed.push(found) <= Math.min(MAX_ENTRY.files, room.files) &&
        bytes <= Math.min(MAX_ENTRY.bytes, room.bytes)
      )
        continue;
      this.#drop(path);
      return false;
    }
    [room.files, room.bytes] = [room.files - changed.length, room.bytes - bytes];
    for (const found of changed) {
      if (!found.stat.isDirectory() || !statAt(join(this.saved, found.path))?.isDirectory()) this.#drop(found.path);
      copyEntry(root, this.saved, found);
    }
    return true;
  }

  async #dropDeleted(isUsers: (at: number) => boolean): Promise<void> {
    const { repository } = this.plan;
    const { changedAt } = fileTimes({ ...repository, dir: repository.root });
    for await (const { path } of walk(this.saved, '.')) {
      const { at, exists } = changedAt(path);
      if (!exists && isUsers(at)) this.#drop(path);
    }
  }

  #drop(path: string): void {
    if (isReachable(this.saved, path)) rmSync(join(this.saved, path), { recursive: true, force: true });
  }

  async #workersIn(path: string): Promise<string[]> {
    const { repository, isWorkersTime } = this.plan;
    const isWorkers = ({ stat }: Found): boolean => isWorkersTime(stat.isDirectory() ? stat.birthtimeMs : stat.ctimeMs);
    const paths: string[] = [];
    for await (const found of walk(repository.root, path, (folder) => !isWorkers(folder)))
      if (isWorkers(found)) paths.push(found.path);
    return paths;
  }
}
