import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { type ListedProcess, listProcesses } from './process-list.ts';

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

const listedWith = (variables: string[]): ListedProcess[] =>
  listProcesses().filter(({ environment }) => variables.every((variable) => environment.includes(` ${variable} `)));

/** The processes whose environment has all of these `NAME=value` entries. */
export function processesWith(variables: string[]): number[] {
  if (process.platform !== 'linux') return listedWith(variables).map(({ pid }) => pid);
  const entries = variables.map((variable) => Buffer.from(variable).toString('latin1'));
  const hasEntries = (pid: string): boolean => {
    const environment = readProc(pid, 'environ').split('\0');
    return entries.every((entry) => environment.includes(entry));
  };
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && hasEntries(pid))
    .map(Number);
}

/**
 * Finds the processes that began at or after `since` with all of `variables`, and returns a test of whether any such
 * still runs; `undefined` if none does. On Windows, where processes cannot be listed, one is taken to run.
 */
export function findLeftRunning(variables: string[], since: number): (() => boolean) | undefined {
  if (process.platform === 'win32') return () => true;
  const firstTick = (uptime() * 1000 - (Date.now() - since)) / MS_PER_TICK - 1;
  const isRunning = (): boolean =>
    process.platform === 'linux'
      ? processesWith(variables).some((pid) => Number(startTickOf(pid)) >= firstTick)
      : listedWith(variables).some(({ age }) => age <= Math.ceil((Date.now() - since) / 1000));
  return isRunning() ? isRunning : undefined;
}
