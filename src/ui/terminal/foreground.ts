import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Our process group, and the one that has the terminal. Node has no call for either. */
function processGroups(): (string | undefined)[] {
  try {
    const [, , own, , , foreground] = readFileSync('/proc/self/stat', 'latin1')
      .replace(/^.*\) /s, '')
      .split(' ');
    return [own, foreground];
  } catch {
    const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)]);
    return String(stdout).trim().split(/\s+/);
  }
}

/** Whether another job has the terminal. Reading it or changing its mode would then stop us. */
export function isInBackground(): boolean {
  const [own, foreground] = processGroups();
  return Number(foreground) > 0 && foreground !== own;
}
