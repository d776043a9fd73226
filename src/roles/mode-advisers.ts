import * as z from 'zod';
import { jsonAdviser } from './json-reply.ts';
import analystPrompt from './prompts/analyst.txt?raw';
import investigatorPrompt from './prompts/investigator.txt?raw';
import judgePrompt from './prompts/judge.txt?raw';
import navigatorPrompt from './prompts/navigator.txt?raw';
import redTeamPrompt from './prompts/red-team.txt?raw';
import scoutPrompt from './prompts/scout.txt?raw';
import splitPrompt from './prompts/split.txt?raw';
import splitReviewPrompt from './prompts/split-review.txt?raw';
import strategiesPrompt from './prompts/strategies.txt?raw';

/** The advisory roles that modes are composed of. */

const text = z.string().default('');
const lines = z.array(z.string()).default([]);

const strategySchema = z.object({ name: z.string(), approach: z.string(), variants: lines });
export const proposer = jsonAdviser(
  'strategist',
  strategiesPrompt,
  z.object({ strategies: z.array(strategySchema).min(1), searches: lines }),
  'strategies',
);

export const analyst = jsonAdviser(
  'analyst',
  analystPrompt,
  z.object({ observations: z.array(z.string()), hypotheses: lines }),
);

export const investigator = jsonAdviser(
  'investigator',
  investigatorPrompt,
  z.object({ evidence: text, result: z.enum(['confirmed', 'refuted', 'unknown']) }),
);

export const redTeam = jsonAdviser(
  'critic',
  redTeamPrompt,
  z.object({ drop: z.array(z.object({ number: z.number(), why: text })) }),
);

export const judge = jsonAdviser('judge', judgePrompt, z.object({ reason: text, winner: z.number() }));

const partSchema = z.object({ name: z.string(), goal: z.string(), files: lines, after: lines, checks: lines });
const splitSchema = z.object({ interfaces: text, parts: z.array(partSchema).min(1), searches: lines });
export type Part = z.infer<typeof partSchema>;
export type Split = z.infer<typeof splitSchema>;
export const splitter = jsonAdviser('planner', splitPrompt, splitSchema, 'split');

export const splitReviewer = jsonAdviser(
  'evaluator',
  splitReviewPrompt,
  z.object({ problems: z.array(z.string()) }),
  'split-review',
);

const stepSchema = z.enum([
  'correct',
  'critique',
  'stronger-model',
  'propose-hypotheses',
  'test-hypotheses',
  'new-strategies',
  'run-candidates',
  'select',
]);
export type NavigatorStep = z.infer<typeof stepSchema>;
export const navigator = jsonAdviser('navigator', navigatorPrompt, z.object({ guidance: text, step: stepSchema }));

export const scout = jsonAdviser('scout', scoutPrompt, z.object({ improvements: z.array(z.string()) }));
