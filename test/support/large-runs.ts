import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { clean } from '../../src/operations/clean.ts';
import { setUpUnconfined } from './fake.ts';
import type { Files } from './machine.ts';

export const MEGABYTE = 1e6;

/** Each run writes a megabyte that does not compress. */
export function setUpLargeRuns(files: Files | null = { 'a.txt': 'one\n' }) {
  const setup = setUpUnconfined({ worker: ({ write }) => write({ 'data.bin': randomBytes(MEGABYTE) }) }, files);
  const holds = (id: string) => setup.git('cat-file', '--batch-all-objects', '--batch-check').includes(id);
  const packFolder = join(setup.dir, '.git/objects/pack');
  return {
    ...setup,
    holds,
    keeps: () => fs.readdirSync(packFolder).filter((name) => name.endsWith('.keep')),
    gitSize: () =>
      Number.parseInt(execFileSync('du', ['-sk', join(setup.dir, '.git')], { encoding: 'utf8' }), 10) * 1024,
    cleanAll: () => clean({ ...setup.project, all: true }),
    fsck: () => setup.git('fsck', '--no-dangling'),
  };
}
