import * as z from 'zod';
import type { Settings } from '../config/settings.ts';
import type { CheckResult, PageEvidence, Trial } from '../values.ts';
import template from './prompts/evaluator.txt?raw';
import system from './prompts/evaluator-system.txt?raw';
import followUpTemplate from './prompts/follow-up.txt?raw';
import pageTemplate from './prompts/page.txt?raw';
import { render } from './render.ts';
import { type Adviser, READER, type Task } from './role.ts';
import { readVerdict, type VerdictReply, verdictReplySchema } from './verdict.ts';

export function evaluatorFor({ scores, preview }: Settings): Adviser<VerdictReply> {
  const dimensions = Object.keys(scores);
  const scoresSchema = z.object(
    Object.fromEntries(dimensions.map((name) => [name, z.number().nullable().default(null)])),
  );
  const schema = verdictReplySchema.extend({ scores: scoresSchema.prefault({}) });
  return {
    ...READER,
    name: 'evaluator',
    system,
    values: { scores: dimensions.map((name) => `${JSON.stringify(name)}:number`).join(',') },
    schema: preview ? schema : schema.omit({ steps: true }),
    read: readVerdict,
  };
}

/** It holds none of the Worker's claims of success, since judges follow confident wording. */
export interface Evidence {
  task: Task;
  /** The diff or the draft, in its tag. */
  work: string;
  /** The total score that DONE needs. */
  target: number | undefined;
  needsApproval: string;
  hasMissingTests: boolean;
  /** Old tests that fail without the Worker's additions to the test files. */
  hidden: string;
  checks: (CheckResult & { counts: string | undefined; oldFailure: string | undefined; mayDrop: boolean })[];
  oldFailures: string;
  /** By how they do on the starting code. */
  newTests: Record<'failed' | 'passed' | 'unknown', string> | false;
  caveats: string[];
  earlierVerdicts: string;
  /** Only when the Worker changed nothing. */
  reply: string | undefined;
}

export const evaluatorPrompt = (evidence: Evidence): string => render(template, { ...evidence, note: undefined });

export const pagePrompt = (visits: PageEvidence[], mayAsk: boolean): string =>
  render(pageTemplate, { visits, mayAsk, problem: undefined });

export interface FollowUp {
  trials: (Trial & { output: string })[];
  mayRun: boolean;
  /** What was wrong with its DONE. */
  flaws: { leftOut: string; hasFindings: boolean } | undefined;
}

/** Empty the first time that it is asked. */
export const followUpPrompt = (followUp: FollowUp): string => render(followUpTemplate, followUp);
