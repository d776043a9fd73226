import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Processes } from '../sandbox/processes.ts';

/** The guard empties this folder once it has ended every process, even after a kill -9, and so sets the folder's time. */
const folderIn = (runFolder: string): string => join(runFolder, 'running');

export function recordExitTime(runFolder: string, processes: Processes): void {
  rmSync(folderIn(runFolder), { recursive: true, force: true });
  mkdirSync(folderIn(runFolder), { mode: 0o700 });
  processes.discardAtEnd(mkdtempSync(join(folderIn(runFolder), 'now-')));
}

/** When the run's last process ended. Infinity if that is not known, as after a power cut. */
export function readExitTime(runFolder: string): number {
  const stat = statSync(folderIn(runFolder), { throwIfNoEntry: false });
  return stat && readdirSync(folderIn(runFolder)).length === 0 ? stat.mtimeMs : Number.POSITIVE_INFINITY;
}
