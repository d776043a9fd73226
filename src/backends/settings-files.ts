import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import stripJsonComments from 'strip-json-comments';
import * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { foldersUpTo } from '../sandbox/locations.ts';
import type { InstructionFile } from '../values.ts';
import type { AgentEnvironment } from './backend.ts';

/** Reads the CLIs' own settings: the user's from the disk, and the project's as the run found them. */

export const decodeText = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');

export function readIfPresent(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch {
    return '';
  }
}

/** A file that cannot be read is an error, since going on without it would drop its deny rules. */
export function parseSettings<T>({ path, text }: InstructionFile, schema: z.ZodType<T>): T {
  try {
    if (path.endsWith('.toml')) return schema.parse(parseToml(text));
    return schema.parse(JSON.parse(stripJsonComments(text, { trailingCommas: true }).trim() || '{}'));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error).split('\n')[0];
    throw new UsageError((t) => t.agentFiles.badSettings(path, reason ?? ''));
  }
}

export const userSettings = <T>(path: string, schema: z.ZodType<T>): T =>
  parseSettings({ path, text: readIfPresent(path) }, schema);

export interface ProjectFile extends InstructionFile {
  /** The folder that it applies to. */
  folder: string;
}

/** The frozen files at `name`, or in the folder of that name, from the repository's root down to the run's folder. */
export function projectFiles({ root, dir, agentFiles }: AgentEnvironment, name: string): ProjectFile[] {
  return foldersUpTo(root, dir)
    .reverse()
    .flatMap((folder) =>
      (agentFiles?.files ?? [])
        .filter(({ path }) => [path, dirname(path)].includes(relative(root, join(folder, name))))
        .map(({ path, base64 }) => ({ path, folder, text: decodeText(Buffer.from(base64, 'base64')) })),
    );
}

export const projectSettings = <T>(environment: AgentEnvironment, name: string, schema: z.ZodType<T>): T[] =>
  projectFiles(environment, name).map((file) => parseSettings(file, schema));

export const namesSchema = z.array(z.string()).default([]);

/** All three CLIs list groups of hooks under the name of an event. */
export const hooksSchema = z
  .record(z.string(), z.array(z.looseObject({ hooks: z.array(z.looseObject({ type: z.string() })) })).catch([]))
  .default({});
export type Hooks = z.infer<typeof hooksSchema>;

export function mergeHooks(all: Hooks[]): Hooks {
  const merged: Hooks = {};
  for (const [event, groups] of all.flatMap((hooks) => Object.entries(hooks)))
    if (groups.length > 0) merged[event] = [...(merged[event] ?? []), ...groups];
  return merged;
}

/** Of two entries with one name, the later holds. */
export const mergeNamed = <T>(all: Record<string, T>[]): Record<string, T> => Object.assign({}, ...all);
