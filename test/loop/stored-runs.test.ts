import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { catalogues } from '../../src/i18n/index.ts';
import { resume } from '../../src/index.ts';
import { diff, rollback } from '../../src/operations/checkpoints.ts';
import { draftsFolder } from '../../src/operations/drafts.ts';
import { exportRun, listRuns, showRun } from '../../src/operations/history.ts';
import { ANSWER, scriptedBackend } from '../fixtures/stored/scenarios.js';
import { CHECKOUT } from '../support/machine.ts';
import { scratchMachine } from '../support/scratch.ts';

// These stand for what users have saved. A release adds a folder, and never changes one.
const RELEASES = join(CHECKOUT, 'test/fixtures/stored/runs');
const STORED = fs.readdirSync(RELEASES).flatMap((release) => {
  const expected = JSON.parse(fs.readFileSync(join(RELEASES, release, 'expected.json'), 'utf8'));
  return Object.entries<any>(expected).map(([name, facts]) => ({ release, name, ...facts }));
});

function unpack(release: string, name: string) {
  const machine = scratchMachine({ clis: [] });
  execFileSync('tar', ['-xzf', join(RELEASES, release, `${name}.tar.gz`), '--no-same-owner', '-C', machine.root]);
  const project = { dir: machine.dir, env: machine.env };
  // Drafts are filed under the folder that they were started in.
  const drafts = draftsFolder(project.dir, project.env);
  if (fs.existsSync(dirname(drafts))) fs.renameSync(join(dirname(drafts), fs.readdirSync(dirname(drafts))[0]), drafts);
  return { ...machine, project };
}

describe.each(STORED)('the $name run of $release', ({ release, name, listed, diff: patch, resumed }) => {
  test('is listed, shown and exported', async () => {
    const { project } = unpack(release, name);

    expect(await listRuns(project)).toEqual([listed]);
    expect(await showRun(project)).toMatchObject({ run: listed.run, outcome: listed.state, usage: listed.usage });
    expect(String(await diff(project))).toBe(patch);
    for (const format of ['md', 'html', 'json'])
      expect(await exportRun({ ...project, format }, catalogues.en)).toContain(listed.run);
  });

  test('rolls back, and forward again', async () => {
    const { project, git, read } = unpack(release, name);
    const before = git('status', '--porcelain');
    const { undo = '0' } = await rollback(project, '0');

    expect(git('status', '--porcelain')).toBe('?? notes.md');
    await rollback(project, undo);
    expect(git('status', '--porcelain')).toBe(before);
    expect(read('notes.md')).toBe('Not committed.\n');
  });

  test('resumes to the end that its own release reached, with the same model calls', async () => {
    const { project } = unpack(release, name);
    const calls = {};
    const backend = scriptedBackend((role) => {
      calls[role] = (calls[role] ?? 0) + 1;
    });
    const resuming = resume({ ...project, backends: [backend], answer: name.endsWith('blocked') ? ANSWER : undefined });

    if (resumed) expect({ ...(await resuming), calls }).toMatchObject(resumed);
    else await expect(resuming).rejects.toThrow('is done');
  });
});
