import { join } from 'node:path';
import * as z from 'zod';
import { geminiHome } from '../../sandbox/locations.ts';
import type { AgentEnvironment } from '../backend.ts';
import { hooksSchema, namesSchema, projectSettings, userSettings } from '../settings-files.ts';

export const serversSchema = z.record(z.string(), z.looseObject({ trust: z.boolean().optional() })).default({});

/** What we do not name passes through unchanged, and nothing is added to what gemini tells apart from an empty list. */
const settingsSchema = z.looseObject({
  security: z.looseObject({ auth: z.looseObject({ selectedType: z.string().optional() }).optional() }).optional(),
  mcpServers: serversSchema,
  mcp: z.looseObject({ allowed: z.array(z.string()).optional(), excluded: namesSchema }).prefault({}),
  tools: z.looseObject({ allowed: z.array(z.string()).optional(), exclude: namesSchema }).prefault({}),
  skills: z.looseObject({ disabled: namesSchema }).prefault({}),
  policyPaths: namesSchema,
  hooks: hooksSchema,
});
export type GeminiSettings = z.infer<typeof settingsSchema>;

export const readUserSettings = (env: NodeJS.ProcessEnv): GeminiSettings =>
  userSettings(join(geminiHome(env), 'settings.json'), settingsSchema);

export const readProjectSettings = (environment: AgentEnvironment): GeminiSettings[] =>
  projectSettings(environment, '.gemini/settings.json', settingsSchema);
