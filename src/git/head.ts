import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../i18n/index.ts';
import type { Head } from '../values.ts';
import { readable } from './git.ts';
import type { Repository } from './repository.ts';

/** Git's answer, or `undefined` for a no. */
const ask = ({ git }: Repository, ...args: string[]): Promise<string | undefined> =>
  git(args).then(
    (output) => readable(output).trim(),
    () => undefined,
  );

export async function readHead(repository: Repository): Promise<Head> {
  const [ref, commit] = await Promise.all([
    ask(repository, 'symbolic-ref', '--quiet', 'HEAD'),
    ask(repository, 'rev-parse', '--quiet', '--verify', 'HEAD'),
  ]);
  return { branch: ref?.replace(/^refs\/heads\//, ''), commit };
}

/** HEAD's reflog, newest first. */
async function readReflog(repository: Repository): Promise<{ commit: string; at: number; action: string }[]> {
  const log = await ask(repository, 'log', '-g', '--no-show-signature', '--date=unix', '--format=%H %gd %gs', 'HEAD');
  return [...(log ?? '').matchAll(/^(\w+) \S+\{(\d+)\} (.*)$/gm)].map(([, commit = '', seconds, action = '']) => ({
    commit,
    at: Number(seconds) * 1000,
    action,
  }));
}

/** For a run that did not record its HEAD. `undefined` if git shows no switch since then. */
export async function headAt(repository: Repository, time: number): Promise<Head | undefined> {
  const switches = (await readReflog(repository)).flatMap(({ at, action }) =>
    at >= time - (time % 1000) ? (/^checkout: moving from (\S+) to /.exec(action)?.[1] ?? []) : [],
  );
  const first = switches.at(-1);
  if (first === undefined) return undefined;
  return /^[\da-f]{40,}$/.test(first) ? { commit: first } : { branch: first };
}

/** Whether only commits, amended ones included, and fast-forwards lead from `commit` to HEAD. */
async function buildsOn(repository: Repository, commit: string): Promise<boolean> {
  if ((await ask(repository, 'merge-base', '--is-ancestor', commit, 'HEAD')) !== undefined) return true;
  const reflog = await readReflog(repository);
  const index = reflog.findIndex((entry) => entry.commit === commit);
  return index > 0 && reflog.slice(0, index).every(({ action }) => /^(commit|checkout)\b/.test(action));
}

/** What to tell the user if HEAD has left `expected`. A commit of theirs on the same branch is no move. */
export async function describeMove(repository: Repository, expected: Head): Promise<Message | undefined> {
  const now = await readHead(repository);
  const short = (commit = ''): string => commit.slice(0, 10);
  const name = ({ branch, commit }: Head): string => branch ?? short(commit);
  if (now.branch !== expected.branch)
    return (t) => t.head.switched(name(expected), name(now), expected.branch === undefined);
  const { commit = now.commit } = expected;
  if (commit === undefined || commit === now.commit || (await buildsOn(repository, commit))) return undefined;
  return (t) => t.head.rewritten(name(now), short(commit));
}

/** `describeMove` for asking often: it starts git only once one of HEAD's files has changed. */
export function watchHead(repository: Repository, expected: Head): () => Promise<Message | undefined> {
  const { gitDir, commonDir } = repository;
  const files = [
    ...['HEAD', 'logs/HEAD', 'reftable/tables.list'].map((name) => join(gitDir, name)),
    ...[`refs/heads/${expected.branch}`, 'reftable/tables.list'].map((name) => join(commonDir, name)),
  ];
  const stampOf = (path: string): string => {
    const stat = statSync(path, { throwIfNoEntry: false });
    return `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
  };
  let last: { stamps: string; move: Promise<Message | undefined> } | undefined;
  return () => {
    const stamps = files.map(stampOf).join();
    if (last?.stamps !== stamps) last = { stamps, move: describeMove(repository, expected) };
    return last.move;
  };
}
