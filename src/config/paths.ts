import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../errors.ts';

export const homeOf = (env: NodeJS.ProcessEnv): string => env.HOME || homedir();

const xdg =
  (variable: string, fallback: string) =>
  (env: NodeJS.ProcessEnv): string =>
    env[variable] || join(homeOf(env), fallback);

export const configHome = xdg('XDG_CONFIG_HOME', '.config');
export const cacheHome = xdg('XDG_CACHE_HOME', '.cache');
export const dataHome = xdg('XDG_DATA_HOME', '.local/share');
export const stateHome = xdg('XDG_STATE_HOME', '.local/state');

export const userConfigFolder = (env: NodeJS.ProcessEnv): string => join(configHome(env), 'agentforge');
export const userStateFolder = (env: NodeJS.ProcessEnv): string => join(stateHome(env), 'agentforge');

/** Resolves a path as a user wrote it, where no shell has expanded `~`. */
export const resolveTyped = (path: string, from: string, env: NodeJS.ProcessEnv): string =>
  resolve(
    from,
    path.replace(/^~(?=$|[\\/])/, () => homeOf(env)),
  );

/** Settings with the paths that they open made absolute. */
export function withResolvedPaths<Layer extends { allow?: string[]; allowRead?: string[] }>(
  layer: Layer,
  from: string,
  env: NodeJS.ProcessEnv,
): Layer {
  const resolveAll = (paths?: string[]): string[] | undefined => paths?.map((path) => resolveTyped(path, from, env));
  return { ...layer, allow: resolveAll(layer.allow), allowRead: resolveAll(layer.allowRead) };
}

/** The real path of the folder that the user named. */
export function resolveProjectDir(given: string): string {
  const path = resolve(given);
  if (!existsSync(path) || !statSync(path).isDirectory()) throw new UsageError((t) => t.setup.noDirectory(path));
  return realpathSync(path);
}
