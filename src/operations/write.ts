import { realpath, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { loadSettings } from '../config/load.ts';
import { resolveProjectDir } from '../config/paths.ts';
import { readPersonas } from '../config/personas.ts';
import type { SettingsLayer } from '../config/settings.ts';
import { makeStateFolder } from '../config/state-folder.ts';
import { UsageError } from '../errors.ts';
import { createRepository } from '../git/repository.ts';
import { newRunId } from '../journal/store.ts';
import { DRAFT } from '../modes/write.ts';
import type { RunOptions, RunResult } from '../run/options.ts';
import { ensureWritable } from '../run/save-output.ts';
import { startRun } from '../run/start.ts';
import { draftsFolder } from './drafts.ts';
import { criteriaOf } from './project.ts';

export interface WriteOptions extends RunOptions {
  task: string;
  /** The user's own text to start from. It is scored first, so the result is never worse than it. */
  draft?: string;
  /** A file to save the best draft in. */
  output?: string;
}

const DEFAULTS: SettingsLayer = {
  targetScore: 0.95,
  maxIterations: 5,
  scores: { accuracy: 0.25, completeness: 0.2, clarity: 0.2, depth: 0.15, creativity: 0.1, usability: 0.1 },
};

/** Whatever the config says for code, these have no meaning for a text. */
const NOT_FOR_TEXT: SettingsLayer = {
  noCheck: true,
  check: [],
  protect: [],
  allow: [],
  commit: false,
  preview: undefined,
  previewUrl: undefined,
  mode: 'forge',
  compete: [],
  strongerModel: undefined,
};

/** Improves a text until it reaches the target score. The result's `text` is the best draft, however the run ended. */
export async function write(options: WriteOptions): Promise<RunResult> {
  const { task, draft, env = process.env } = options;
  const dir = resolveProjectDir(options.dir ?? '.');
  const settings = { ...(await loadSettings(options.settings ?? {}, dir, env, DEFAULTS)), ...NOT_FOR_TEXT };
  const criteria = criteriaOf([task, ...(options.settings?.require ?? [])]);
  const personas = await readPersonas(settings, dir, env);
  if (draft?.trim() === '') throw new UsageError((t) => t.write.emptyDraft);
  const output = options.output === undefined ? undefined : resolve(options.output);
  if (output) ensureWritable(output);

  const run = newRunId();
  const folder = join(draftsFolder(dir, env), run);
  await makeStateFolder(folder, env);
  await writeFile(join(folder, DRAFT), draft ?? '');
  const repository = await createRepository(await realpath(folder), env);
  const start = {
    run,
    dir,
    goal: task.trim(),
    criteria,
    checks: [],
    interactions: [],
    instructions: [],
    personas,
    uncommitted: [],
    writing: { output, fromDraft: draft !== undefined },
  };
  return startRun({ repository, start, settings, discard: () => rm(folder, { recursive: true }) }, options);
}
