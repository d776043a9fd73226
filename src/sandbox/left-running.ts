import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';

const MS_PER_TICK = 10;

function readProc(pid: string | number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** When a process began, in ticks since boot. `undefined` once it is gone. Linux only. */
export function startTickOf(pid: string | number): string | undefined {
  const fields = readProc(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

/**
 * Finds the processes that began at or after `since` with all of `variables`, and returns a test of whether any such
 * still runs; `undefined` if none does. Where processes cannot be listed, one is taken to run.
 */
export function findLeftRunning(variables: string[], since: number): (() => boolean) | undefined {
  if (process.platform !== 'linux') return () => true;
  const firstTick = (uptime() * 1000 - (Date.now() - since)) / MS_PER_TICK - 1;
  const isOurs = (pid: string): boolean => {
    const environment = readProc(pid, 'environ').split('\0');
    return variables.every((variable) => environment.includes(variable));
  };
  const isRunning = (): boolean =>
    readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && Number(startTickOf(pid)) >= firstTick && isOurs(pid));
  return isRunning() ? isRunning : undefined;
}
