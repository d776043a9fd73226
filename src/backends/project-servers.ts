import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { parseJson } from '../text/parse-json.ts';

const serversSchema = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

export const readIfPresent = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

export async function serversInJson(path: string): Promise<string[]> {
  return Object.keys(serversSchema.safeParse(parseJson(await readIfPresent(path))).data?.mcpServers ?? {});
}
