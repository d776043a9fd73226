import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readable, splitNul } from './git.ts';
import { snapshotReader } from './private-git.ts';
import type { Repository } from './repository.ts';

/** A file's time comes from a coarse clock, which runs behind ours. */
export const CLOCK_GRAIN_MS = 12;

/** When files changed. Paths are from the run's folder. */
export interface FileTimes {
  /** What differs from the last snapshot. It writes nothing, so it can run beside one. */
  touched(): Promise<string[]>;
  /** For a file that is gone, `at` is when the nearest folder above it last changed. */
  changedAt(path: string): { at: number; exists: boolean };
}

function changeTimeOf(path: string): number | undefined {
  try {
    // Unlike the time of modification, no program can set it.
    return lstatSync(path).ctimeMs;
  } catch {
    return undefined;
  }
}

const nearestChange = (folder: string): number => changeTimeOf(folder) ?? nearestChange(dirname(folder));

export function fileTimes(repository: Repository): FileTimes {
  const { dir } = repository;
  const git = snapshotReader(repository, dir);
  return {
    touched: async () => splitNul(readable(await git(['ls-files', '-z', '-mo', '--exclude-standard']))),
    changedAt(path) {
      const at = changeTimeOf(join(dir, path));
      return { at: at ?? nearestChange(dirname(join(dir, path))), exists: at !== undefined };
    },
  };
}
