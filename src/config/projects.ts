import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { UsageError } from '../errors.ts';
import { resolveTyped, withResolvedPaths } from './paths.ts';
import type { SettingsLayer } from './settings.ts';

/** The `projects` of the user's config: each folder as it was typed, with its settings. */
export type ProjectEntries = [folder: string, layer: SettingsLayer][];

/** The user's config is read from any folder, so a relative path would name a different one each time. */
export function checkProjectFolder(folder: string, place: string): string {
  if (isAbsolute(folder) || /^~($|[\\/])/.test(folder)) return folder;
  throw new UsageError((t) => t.settings.relativeProject(place, folder));
}

const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** The layers of the projects that are or hold `dir`, the deepest last. */
export function projectLayers(projects: ProjectEntries, dir: string, env: NodeJS.ProcessEnv): SettingsLayer[] {
  const inside = join(realPath(dir), sep);
  return projects
    .map(([typed, layer]) => ({ folder: realPath(resolveTyped(typed, dir, env)), layer }))
    .filter(({ folder }) => inside.startsWith(join(folder, sep)))
    .sort((a, b) => a.folder.length - b.folder.length)
    .map(({ folder, layer }) => withResolvedPaths(layer, folder, env));
}
