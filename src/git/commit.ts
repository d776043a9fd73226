import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { simpleGit } from 'simple-git';
import { RunStop } from '../errors.ts';
import { runToEnd } from '../sandbox/capture.ts';
import { lockFilesAbove } from '../sandbox/locations.ts';
import { isWithin } from '../sandbox/policy.ts';
import type { Processes } from '../sandbox/processes.ts';
import type { Change } from './changes.ts';
import { joinNul, parentsOf, readable, splitNul } from './git.ts';
import type { ConfinedHooks } from './hooks/confine.ts';
import { readHookSettings } from './hooks/settings.ts';
import { type Repository, recordsFolder } from './repository.ts';

const OPERATIONS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
const HOOK_RUNNER_CONFIG = /(^|\/)(\.husky\/|\.pre-commit-config\.ya?ml$|\.?lefthook(-local)?\.ya?ml$)/;

export interface CommitRequest {
  files: Pick<Change, 'path' | 'raw'>[];
  message: string;
  /** `undefined` under `--no-sandbox`. */
  hooks: ConfinedHooks | undefined;
  processes: Processes;
  timeoutMs: number;
  signal: AbortSignal;
}

const porcelain = ({ dir, env: { PATH, HOME, XDG_CONFIG_HOME } }: Repository) =>
  simpleGit(dir).env({ PATH, HOME, XDG_CONFIG_HOME });

/** What the user has edited, staged or added without committing: in the run's folder, or a lock file above it. */
export async function uncommittedPaths(repository: Repository, hooks?: ConfinedHooks): Promise<string[]> {
  const status = [
    ...(hooks?.options ?? []),
    'status',
    // Git would look into a submodule under that one's own settings, which an agent may have written.
    ...(hooks ? ['--ignore-submodules=dirty'] : []),
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--',
    '.',
    ...lockFilesAbove(repository.root, repository.dir),
  ];
  return splitNul(readable(await repository.git(status))).map((entry) =>
    posix.relative(`/${repository.prefix}`, `/${entry.slice('XY '.length)}`),
  );
}

export const isInNestedRepository = ({ dir }: Repository, path: string): boolean =>
  parentsOf(path).some((folder) => !folder.endsWith('..') && existsSync(join(dir, folder, '.git')));

/** Nothing that an agent wrote may run unconfined. Git's settings name programs, such as the one that signs. */
async function refuseUnconfinedCode(repository: Repository, paths: string[], areHooksConfined: boolean): Promise<void> {
  const { hooksFolder, files } = await readHookSettings(repository);
  const settings = paths.filter((path) => files.includes(join(repository.dir, path)));
  if (settings.length > 0) throw new RunStop('failed', (t) => t.commit.settingsChanged(settings));
  if (areHooksConfined) return;
  const hooks = paths.filter(
    (path) => HOOK_RUNNER_CONFIG.test(path) || isWithin(hooksFolder, join(repository.dir, path)),
  );
  if (hooks.length > 0) throw new RunStop('failed', (t) => t.commit.hooksChanged(hooks));
}

/** Makes one ordinary commit of `files`, with the user's identity, hooks and signing, and leaves the rest of their index alone. */
export async function commitPaths(
  repository: Repository,
  { files, message, hooks, processes, timeoutMs, signal }: CommitRequest,
): Promise<string> {
  const paths = files.map(({ path }) => path);
  const { root, gitDir } = repository;
  const operation = OPERATIONS.find((name) => existsSync(join(gitDir, name)));
  if (operation) throw new RunStop('failed', (t) => t.commit.operationUnderWay(operation));
  await refuseUnconfinedCode(repository, paths, hooks !== undefined);

  const nested = paths.filter((path) => isInNestedRepository(repository, path));
  if (nested.length > 0) throw new RunStop('failed', (t) => t.commit.inSubmodule(nested));

  const index = join(recordsFolder(repository), 'commit-index');
  const git = async (args: string[], input: string | Buffer, env?: NodeJS.ProcessEnv): Promise<void> => {
    const { status, output } = await runToEnd(
      processes,
      { file: 'git', args: [...(hooks?.options ?? []), ...args], cwd: root, env },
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
    // A hook that failed half-way may have left the user's uncommitted work in a stash, and nowhere else.
    const keepStashes = hooks?.keepStashes(message.split('\n')[0] ?? '');
    if (keepStashes) await runToEnd(processes, { ...keepStashes, cwd: root }, { timeoutMs });
  }
  await git(['--literal-pathspecs', 'reset', '--quiet', '--pathspec-file-nul', '--pathspec-from-file=-'], pathList);
  return porcelain(repository).revparse(['--short', 'HEAD']);
}
