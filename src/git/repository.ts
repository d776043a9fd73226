import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { homeOf } from '../config/paths.ts';
import { messageOf, UsageError } from '../errors.ts';
import { isWithin } from '../sandbox/policy.ts';
import { type Git, plumbing, readable } from './git.ts';

export interface Repository {
  /** The folder that the run is about: the root, or one package of a monorepo. */
  dir: string;
  root: string;
  /** `dir` from the root, ending in a slash; empty for the root itself. */
  prefix: string;
  gitDir: string;
  /** Holds objects and refs. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
  objectFormat: string;
  env: NodeJS.ProcessEnv;
  /** Plumbing on the user's own repository, run in `dir`. */
  git: Git;
}

export function refuseWholeHome(dir: string, env: NodeJS.ProcessEnv): void {
  const home = existsSync(homeOf(env)) ? realpathSync(homeOf(env)) : homeOf(env);
  if (dir === dirname(dir) || isWithin(dir, home)) throw new UsageError((t) => t.setup.tooWide(dir));
}

/** A folder that the enclosing repository ignores, as a dotfiles repository does, has nothing there to checkpoint. */
function isIgnored(dir: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const git = plumbing(dir, env, { GIT_LITERAL_PATHSPECS: '0' });
  return git(['check-ignore', '-q', '--', dir]).then(
    () => true,
    () => false,
  );
}

export async function findRepository(dir: string, env: NodeJS.ProcessEnv): Promise<Repository | undefined> {
  const git = plumbing(dir, env);
  const questions = [
    '--show-toplevel',
    '--show-prefix',
    '--absolute-git-dir',
    '--git-common-dir',
    '--show-object-format',
  ];
  let answers: string[];
  try {
    answers = readable(await git(['rev-parse', ...questions])).split('\n');
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (messageOf(error).includes('not a git repository (or any')) return undefined;
    throw new UsageError((t) => t.setup.gitRefused(dir, messageOf(error)));
  }
  const [root = '', prefix = '', gitDir = '', commonDir = '', objectFormat = ''] = answers;
  if (prefix !== '' && (await isIgnored(dir, env))) return undefined;
  return { dir, root: resolve(root), prefix, gitDir, commonDir: resolve(dir, commonDir), objectFormat, env, git };
}

export async function createRepository(dir: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  await plumbing(dir, env)(['init', '--quiet']);
  const repository = await findRepository(dir, env);
  if (!repository) throw new Error(`git init left no repository in ${dir}`);
  return repository;
}

/** Holds all that we keep about one folder, where `git clean` does not reach and no agent may write. */
export const recordsFolder = ({ gitDir, prefix }: Repository): string =>
  join(gitDir, 'agentforge', prefix === '' ? '' : join('folders', encodeURIComponent(prefix.slice(0, -1))));
