import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { type AgentFiles, agentFilesSchema } from '../values.ts';

/** Kept beside the journal and not in it, since settings can hold keys, and a journal is printed and exported. */
const NAME = 'agent-files.json';

/** The first copy stays. */
export function saveAgentFiles(runFolder: string, files: AgentFiles | undefined): void {
  const path = join(runFolder, NAME);
  if (files && !existsSync(path)) writeFileSync(path, JSON.stringify(files), { mode: 0o600, flush: true });
}

/** A run that an earlier release began has none. */
export function loadAgentFiles(runFolder: string): AgentFiles | undefined {
  const path = join(runFolder, NAME);
  if (!existsSync(path)) return undefined;
  try {
    return agentFilesSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    throw new UsageError((t) => t.agentFiles.damagedCopy(path, messageOf(error)));
  }
}
