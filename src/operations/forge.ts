import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readProjectInstructions } from '../agents/project-instructions.ts';
import { UsageError } from '../errors.ts';
import { ruledOutPaths } from '../git/ignored.ts';
import { createRepository, findRepository, recordsFolder } from '../git/repository.ts';
import type { Message } from '../i18n/index.ts';
import { Lessons } from '../journal/lessons.ts';
import { newRunId } from '../journal/store.ts';
import type { Plan } from '../plan/plan-file.ts';
import { describeReading } from '../plan/reading.ts';
import type { RunOptions, RunResult } from '../run/options.ts';
import { startRun } from '../run/start.ts';
import type { PaidPlan } from './plan.ts';
import { criteriaOf, openProject } from './project.ts';

export interface ForgeOptions extends RunOptions {
  goal?: string;
  /** Takes the place of `goal`. Its criteria are what the Evaluator judges. */
  plan?: Plan & Partial<PaidPlan>;
  /** Further background for every role. Unlike the goal and `settings.require`, it is not judged. */
  context?: string;
  /** Checks that run beside the project's own, where `settings.check` replaces them. */
  extraChecks?: string[];
}

/**
 * Works on a goal until it is met or the run has to stop, and resolves to the run's last event either way.
 * Rejects with a `UsageError`, before any model call, if the options or the machine's set-up are wrong.
 */
export async function forge(options: ForgeOptions): Promise<RunResult> {
  const { plan } = options;
  const { dir, env, settings, personas } = await openProject(options);
  const goal = (plan?.goal ?? options.goal ?? '').trim();
  const criteria = criteriaOf([...(plan?.criteria ?? [goal]), ...settings.require]);
  const checks = settings.noCheck ? [] : [...(plan?.checks ?? []), ...(options.extraChecks ?? [])];
  if (plan?.interactions?.length && settings.preview === undefined) throw new UsageError((t) => t.plan.needsPreview);

  // One that git does not recognise may still hold the user's history.
  const hadGitFolder = existsSync(join(dir, '.git'));
  const existing = await findRepository(dir, env);
  const repository = existing ?? (await createRepository(dir, env));
  const lessons = new Lessons(recordsFolder(repository)).offer();
  const start = {
    run: newRunId(),
    dir,
    goal,
    criteria,
    checks,
    plannedChecks: plan?.invented?.filter(
      (command) => checks.includes(command) && !options.extraChecks?.includes(command),
    ),
    personas,
    interactions: plan?.interactions ?? [],
    context:
      [options.context, plan && `The goal: ${goal}`, plan?.notes, lessons].filter(Boolean).join('\n\n') || undefined,
    instructions: readProjectInstructions(repository.root, dir),
    ignored: await ruledOutPaths(repository),
    uncommitted: settings.commit ? await (await import('../git/commit.ts')).uncommittedPaths(repository) : [],
  };
  const isNew = !existing && !hadGitFolder;
  const discard = isNew ? () => rm(join(dir, '.git'), { recursive: true }) : undefined;
  const notices: Record<string, Message | undefined> = {
    'git-init': isNew ? (t) => t.notice.repositoryCreated(dir) : undefined,
    'plan-read': plan && describeReading(plan),
  };
  return startRun({ repository, start, settings, planning: plan?.turns, notices, discard }, options);
}
