import * as z from 'zod';
import { jsonAdviser } from './json-reply.ts';
import system from './prompts/strategist-system.txt?raw';

export const strategist = jsonAdviser(
  'strategist',
  system,
  z.object({
    plan: z.string().min(1),
    checkpoint: z.number().nullable().default(null),
    searches: z.array(z.string()).default([]),
  }),
  'plan',
);
