import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { simpleGit } from 'simple-git';
import { RunStop } from '../errors.ts';
import { runToEnd } from '../sandbox/capture.ts';
import { lockFilesAbove } from '../sandbox/locations.ts';
import { isWithin } from '../sandbox/policy.ts';
import type { Processes } from '../sandbox/processes.ts';
import type { Change } from './changes.ts';
import { joinNul, parentsOf, splitNul } from './git.ts';
import { type Repository, recordsFolder } from './repository.ts';

const OPERATIONS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
const HOOK_RUNNER_CONFIG = /(^|\/)(\.husky\/|\.pre-commit-config\.ya?ml$|\.?lefthook(-local)?\.ya?ml$)/;

export interface CommitRequest {
  files: Pick<Change, 'path' | 'raw'>[];
  message: string;
  processes: Processes;
  timeoutMs: number;
  signal: AbortSignal;
}

const porcelain = ({ dir, env: { PATH, HOME, XDG_CONFIG_HOME } }: Repository) =>
  simpleGit(dir).env({ PATH, HOME, XDG_CONFIG_HOME });

/** What the user has edited, staged or added without committing: in the run's folder, or a lock file above it. */
export async function uncommittedPaths(repository: Repository): Promise<string[]> {
  const status = [
    '--no-optional-locks',
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--',
    '.',
    ...lockFilesAbove(repository.root, repository.dir),
  ];
  return splitNul(await porcelain(repository).raw(status)).map((entry) =>
    posix.relative(`/${repository.prefix}`, `/${entry.slice('XY '.length)}`),
  );
}

/** Hooks run unconfined, so none that an agent wrote may run. */
async function changedHooks(repository: Repository, paths: string[]): Promise<string[]> {
  const hooks = resolve(repository.dir, await porcelain(repository).revparse(['--git-path', 'hooks']));
  return paths.filter((path) => HOOK_RUNNER_CONFIG.test(path) || isWithin(hooks, join(repository.dir, path)));
}

/** Makes one ordinary commit of `files`, with the user's identity, hooks and signing, and leaves the rest of their index alone. */
export async function commitPaths(
  repository: Repository,
  { files, message, processes, timeoutMs, signal }: CommitRequest,
): Promise<string> {
  const paths = files.map(({ path }) => path);
  const { dir, root, gitDir } = repository;
  const operation = OPERATIONS.find((name) => existsSync(join(gitDir, name)));
  if (operation) throw new RunStop('failed', (t) => t.commit.operationUnderWay(operation));
  const hooks = await changedHooks(repository, paths);
  if (hooks.length > 0) throw new RunStop('failed', (t) => t.commit.hooksChanged(hooks));

  const isRepository = (folder: string): boolean => !folder.endsWith('..') && existsSync(join(dir, folder, '.git'));
  const nested = paths.filter((path) => parentsOf(path).some(isRepository));
  if (nested.length > 0) throw new RunStop('failed', (t) => t.commit.inSubmodule(nested));

  const index = join(recordsFolder(repository), 'commit-index');
  const git = async (args: string[], input: string | Buffer, env?: NodeJS.ProcessEnv): Promise<void> => {
    const { status, output } = await runToEnd(
      processes,
      { file: 'git', args, cwd: root, env },
      { input, timeoutMs, signal },
    );
    if (status !== 'passed')
      throw new RunStop('failed', (t) => t.commit.failed(output.trim() || t.run.checkStatus[status]));
  };
  const pathList = Buffer.from(joinNul(files.map(({ raw }) => raw)), 'latin1');
  const staging = { GIT_INDEX_FILE: index };
  const hasHead = (await porcelain(repository).revparse(['--quiet', '--verify', 'HEAD'])) !== '';
  try {
    await git(['read-tree', hasHead ? 'HEAD' : '--empty'], '', staging);
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], pathList, staging);
    await git(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], message, staging);
  } finally {
    await rm(index, { force: true });
  }
  await git(['--literal-pathspecs', 'reset', '--quiet', '--pathspec-file-nul', '--pathspec-from-file=-'], pathList);
  return porcelain(repository).revparse(['--short', 'HEAD']);
}
