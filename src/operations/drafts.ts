import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { userStateFolder } from '../config/paths.ts';

/** Each `write` run has a private repository in the user's state folder, filed under the folder that it was started in. */
export const draftsFolder = (dir: string, env: NodeJS.ProcessEnv): string =>
  join(userStateFolder(env), 'drafts', createHash('sha256').update(dir).digest('hex').slice(0, 16));

export function draftRepositories(dir: string, env: NodeJS.ProcessEnv): string[] {
  const folder = draftsFolder(dir, env);
  return existsSync(folder)
    ? readdirSync(folder)
        .map((run) => join(folder, run))
        .filter((path) => existsSync(join(path, '.git')))
    : [];
}

export const isDraftRepository = (root: string, run: string): boolean =>
  root.endsWith(join('agentforge', 'drafts', basename(dirname(root)), run));
