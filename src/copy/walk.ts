import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, type Stats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';

/** Commands write in the folders that are handled here, so no link in them is ever followed. */

export interface Found {
  path: string;
  stat: Stats;
}

export function statAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty for anything but a plain file of at most that size. */
export function textAt(path: string, maxBytes = Number.POSITIVE_INFINITY): string {
  const stat = statAt(path);
  return stat?.isFile() && stat.size <= maxBytes ? readFileSync(path, 'utf8') : '';
}

/** `path` and all within it, parents first. A folder is entered only if `enters` says so. */
export async function* walk(
  root: string,
  path: string,
  enters: (folder: Found) => boolean = () => true,
): AsyncGenerator<Found> {
  for (const pending = [path]; pending.length > 0; ) {
    const next = pending.pop() ?? '';
    const stat = statAt(join(root, next));
    if (!stat) continue;
    yield { path: next, stat };
    if (!stat.isDirectory() || !enters({ path: next, stat })) continue;
    for (const name of await readdir(join(root, next)).catch(() => []))
      pending.push(next === '.' ? name : `${next}/${name}`);
  }
}

/** Whether each folder on the way to `path` is a real one. With `make`, those that are missing are made. */
export function isReachable(root: string, path: string, make = false): boolean {
  const parent = posix.dirname(path);
  if (parent === '.') return true;
  if (!isReachable(root, parent, make)) return false;
  if (make && !statAt(join(root, parent))) mkdirSync(join(root, parent));
  return statAt(join(root, parent))?.isDirectory() === true;
}

/** Copies one file, link or empty folder to a place that is free. What cannot be read is left behind. */
export function copyEntry(from: string, to: string, { path, stat }: Found): void {
  if (!isReachable(to, path, true) || statAt(join(to, path))) return;
  try {
    if (stat.isDirectory()) mkdirSync(join(to, path));
    else
      cpSync(join(from, path), join(to, path), { preserveTimestamps: true, verbatimSymlinks: true, recursive: true });
  } catch (error) {
    if (/^E(NOSPC|DQUOT)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

export const isVirtualEnvironment = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

/** A folder whose tool knows for itself what is out of date, such as cargo's `target` or CMake's. */
export const isBuildCache = (folder: string): boolean =>
  statAt(folder)?.isDirectory() === true &&
  ['CACHEDIR.TAG', 'CMakeCache.txt'].some((name) => existsSync(join(folder, name))) &&
  !isVirtualEnvironment(folder);
