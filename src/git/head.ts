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

const LOG = ['log', '--no-show-signature'];
/** What amending a commit keeps: its parents, and when it was first written. */
const ORIGIN = '--format=%P@%at';
const MAX_COMMITS_SINCE = 1000;

export async function readHead(repository: Repository): Promise<Head> {
  const [ref, last] = await Promise.all([
    ask(repository, 'symbolic-ref', '--quiet', 'HEAD'),
    ask(repository, ...LOG, '-1', `${ORIGIN}%n%H`, 'HEAD', '--'),
  ]);
  const [origin, commit] = last?.split('\n') ?? [];
  return { branch: ref?.replace(/^refs\/heads\//, ''), commit, origin };
}

/** For a run that did not record its HEAD. `undefined` if git shows no switch since then. */
export async function headAt(repository: Repository, time: number): Promise<Head | undefined> {
  const reflog = (await ask(repository, ...LOG, '-g', '--date=unix', '--format=%gd %gs', 'HEAD', '--')) ?? '';
  const switches = [...reflog.matchAll(/\{(\d+)\} checkout: moving from (\S+) to /g)].flatMap(([, seconds, from]) =>
    Number(seconds) >= Math.floor(time / 1000) ? from : [],
  );
  const first = switches.at(-1);
  if (first === undefined) return undefined;
  return /^[\da-f]{40,}$/.test(first) ? { commit: first } : { branch: first };
}

/** Whether HEAD builds on a commit, or on an amended form of it. */
async function buildsOn(repository: Repository, { branch = '', commit = '', origin = '' }: Head): Promise<boolean> {
  if ((await ask(repository, 'merge-base', '--is-ancestor', commit, 'HEAD')) !== undefined) return true;
  // A commit that another branch holds is a sibling from the same second, not an amended form.
  const onlyHere = ['HEAD', '--not', `--exclude=${branch}`, '--branches', '--'];
  const origins = await ask(repository, ...LOG, `-${MAX_COMMITS_SINCE}`, ORIGIN, ...onlyHere);
  return origins?.split('\n').includes(origin) ?? false;
}

/** What to tell the user if HEAD has left `expected`. A commit of theirs on the same branch is no move. */
export async function describeMove(repository: Repository, expected: Head): Promise<Message | undefined> {
  const now = await readHead(repository);
  const short = (commit = ''): string => commit.slice(0, 10);
  const name = ({ branch, commit }: Head): string => branch ?? short(commit);
  if (now.branch !== expected.branch)
    return (t) => t.head.switched(name(expected), name(now), expected.branch === undefined);
  const { commit } = expected;
  if (commit === undefined || commit === now.commit || (await buildsOn(repository, expected))) return undefined;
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
