import * as z from 'zod';
import { interactionSchema } from '../values.ts';
import { jsonAdviser } from './json-reply.ts';
import template from './prompts/planner.txt?raw';
import system from './prompts/planner-system.txt?raw';
import { render } from './render.ts';
import type { Task } from './role.ts';

const lines = z.array(z.string());

const draftSchema = z.object({
  /** The recommended choice comes first. */
  questions: z.array(z.object({ question: z.string(), choices: lines.default([]) })).default([]),
  steps: lines.default([]),
  components: lines.default([]),
  criteria: lines.min(1),
  checks: lines.default([]),
  interactions: z.array(interactionSchema).default([]),
  searches: lines.default([]),
});

export type Draft = z.infer<typeof draftSchema>;
export type Question = Draft['questions'][number];

export const planner = jsonAdviser('planner', system, draftSchema);

export interface PlannerBrief {
  task: Task;
  /** The checks that run whatever the plan says. */
  checks: string[];
  /** The project's files, for a model that cannot look. */
  files?: string;
  draft?: string;
}

export const plannerPrompt = (brief: PlannerBrief): string =>
  render(template, { files: undefined, draft: undefined, ...brief });
