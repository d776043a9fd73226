import { statSync } from 'node:fs';
import { readUserFile } from '../../config/user-text.ts';
import type { ToolFile } from './files.ts';
import { Scrubber, type Variables } from './scrubber.ts';

export interface ToolSettings {
  /** Where the tool looks for it. */
  path: string;
  /** The file with its credentials taken out. */
  text: string;
  /** The mirrors and registries that it names, in lower case, as `host` or `host:port`. */
  hosts: string[];
  /** Those hosts whose login was taken out. */
  loginsFor: string[];
}

export const MAX_SETTINGS_BYTES = 128 * 1024;

/** False for a pipe too, on which a read would wait for ever. */
export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** The file's copy, or none if it is missing, too large or not understood. */
export async function scrubFile({ path, format, freeForm }: ToolFile, variables: Variables): Promise<ToolSettings[]> {
  if (!isFile(path)) return [];
  const scrubber = new Scrubber(variables, freeForm);
  try {
    const text = await format(await readUserFile(path, MAX_SETTINGS_BYTES), scrubber);
    return [{ path, text, ...scrubber.found() }];
  } catch {
    return [];
  }
}
