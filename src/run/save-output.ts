import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, RunStop, UsageError } from '../errors.ts';

/** Finds out before any model call that the result could not be saved. */
export function ensureWritable(path: string): void {
  try {
    if (existsSync(path) && statSync(path).isDirectory()) throw new Error('EISDIR');
    accessSync(existsSync(path) ? path : dirname(resolve(path)), constants.W_OK);
  } catch (error) {
    throw new UsageError((t) => t.settings.unwritable(path, messageOf(error)));
  }
}

/** Leaves no part of a file behind. */
function createFile(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    if (existsSync(path)) rmSync(realpathSync(path));
    throw error;
  }
}

/** The old file is touched only once the new text and the backup are both on the disk. Returns the backup's path. */
function replaceFile(path: string, text: string, mode: number): string {
  let backup = `${path}.bak`;
  for (let count = 2; existsSync(backup); count++) backup = `${path}.bak${count}`;
  const target = realpathSync(path);
  const draft = join(dirname(target), `.agentforge-${randomUUID()}`);
  try {
    writeFileSync(draft, text, { mode, flush: true });
    // The umask may have taken some permissions away.
    chmodSync(draft, mode);
    copyFileSync(path, backup);
    renameSync(draft, target);
    return backup;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Writes a result. A different file that was there is first copied beside it, and the copy's path is returned. */
export function saveOutput(path: string, text: string): string | undefined {
  ensureWritable(path);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (!existing) createFile(path, text);
    else if (!existing.isFile()) writeFileSync(path, text);
    else if (readFileSync(path, 'utf8') !== text) return replaceFile(path, text, existing.mode);
    return undefined;
  } catch (error) {
    throw new RunStop('failed', (t) => t.usage.notSaved(path, messageOf(error)));
  }
}
