import * as z from 'zod';
import type { Settings } from '../config/settings.ts';
import type { CheckResult, PageEvidence } from '../values.ts';
import template from './prompts/evaluator.txt?raw';
import system from './prompts/evaluator-system.txt?raw';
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
  checks: (CheckResult & { oldFailure: string | undefined })[];
  earlierVerdicts: string;
  /** Only when the Worker changed nothing. */
  reply: string | undefined;
}

export const evaluatorPrompt = (evidence: Evidence): string => render(template, { ...evidence, note: undefined });

export const pagePrompt = (visits: PageEvidence[], mayAsk: boolean): string =>
  render(pageTemplate, { visits, mayAsk, problem: undefined });
