import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { startTickOf } from '../sandbox/left-running.ts';
import { isWithin } from '../sandbox/policy.ts';

const claimSchema = z.object({ run: z.string(), dir: z.string(), pid: z.number(), started: z.string() });
type Claim = z.infer<typeof claimSchema>;

/** Tells a process from a later one with the same id. `undefined` once it is gone. */
function startOf(pid: number): string | undefined {
  try {
    if (process.platform === 'linux') return startTickOf(pid);
    process.kill(pid, 0);
    return process.platform === 'win32'
      ? ''
      : execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env: { PATH: '/bin' } });
  } catch {
    return undefined;
  }
}

function readClaim(path: string): Claim | undefined {
  try {
    return claimSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

function lockFolder(gitDir: string): string {
  const folder = join(gitDir, 'agentforge', 'locks');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The runs that are working in a repository now. A dead run's claim is removed. */
export function liveClaims(gitDir: string, except?: string): Claim[] {
  const folder = lockFolder(gitDir);
  const paths = readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : []));
  return paths.flatMap((path) => {
    const claim = readClaim(path);
    if (claim && startOf(claim.pid) === claim.started) return path === except ? [] : [claim];
    rmSync(path, { force: true });
    return [];
  });
}

/**
 * Claims a folder, with all above and below it, for as long as `work` takes. Each process posts its own claim and then
 * looks for others, so two can never both win, and no stale lock has to be broken.
 */
export async function withLock<T>(
  { gitDir, dir }: { gitDir: string; dir: string },
  run: string,
  work: () => Promise<T>,
): Promise<T> {
  const path = join(lockFolder(gitDir), `${randomUUID()}.json`);
  const claim: Claim = { run, dir, pid: process.pid, started: startOf(process.pid) ?? '' };
  writeFileSync(`${path}.new`, JSON.stringify(claim));
  renameSync(`${path}.new`, path);
  try {
    const rival = liveClaims(gitDir, path).find((other) => isWithin(other.dir, dir) || isWithin(dir, other.dir));
    if (rival) throw new UsageError((t) => t.setup.alreadyRunning(rival.run, rival.pid, rival.dir));
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}
