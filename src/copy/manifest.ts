import * as z from 'zod';
import { parseJson } from '../text/parse-json.ts';

const manifestSchema = z.looseObject({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().optional().catch(undefined),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** A package.json. One that cannot be read has no scripts. */
export const parseManifest = (text: string): Manifest =>
  manifestSchema.safeParse(parseJson(text.trim())).data ?? { scripts: {} };
