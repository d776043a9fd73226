import { type Git, joinLines } from './git.ts';

/** A checkpoint's commit arrives just before its ref. One as old as this will never get a ref. */
export const ABANDONED_AFTER_MS = 3_600_000;

const idsIn = (output: string): string[] => output.match(/^[\da-f]{40,64}/gm) ?? [];

/** All that `roots` lead to, less most of what a ref holds. */
async function objectsFrom(git: Git, roots: string[], ...more: string[]): Promise<Set<string>> {
  const flags = ['--objects', '--no-object-names', '--missing=allow-any', '--stdin', ...more, '--not', '--all'];
  return new Set(idsIn(await git(['rev-list', ...flags], { input: joinLines(roots) })));
}

async function unreachableObjects(git: Git): Promise<{ type: string; id: string }[]> {
  // With no ref and no HEAD, fsck calls nothing unreachable.
  const firsts = await Promise.all([git(['for-each-ref', '--count=1']), git(['rev-list', '--all', '--max-count=1'])]);
  const report = await git(
    firsts.some(Boolean)
      ? ['fsck', '--connectivity-only', '--unreachable', '--no-progress']
      : ['cat-file', '--batch-all-objects', '--batch-check=unreachable %(objecttype) %(objectname)'],
  );
  return [...report.matchAll(/^unreachable (\w+) (\w+)$/gm)].map(([, type = '', id = '']) => ({ type, id }));
}

/** Those of `commits` that are checkpoints of a run just dropped, or of one whose space an earlier `clean` did not free. */
async function droppedCheckpoints(git: Git, commits: string[], dropped: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const [listing, refs] = await Promise.all([
    git(['rev-list', '--no-walk', '--format=%H %ct %ce %s', '--stdin'], { input: joinLines(commits) }),
    git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/agentforge/']),
  ]);
  const remaining = new Set(refs.match(/^[^/\n]+/gm));
  const rows = [...listing.matchAll(/^(\w+) (\d+) agentforge@localhost refs\/agentforge\/([^/\n]+)\//gm)];
  return rows.flatMap(([, id = '', seconds, run = '']) => {
    const abandoned = !remaining.has(run) && Date.now() - Number(seconds) * 1000 > ABANDONED_AFTER_MS;
    return dropped.includes(run) || abandoned ? id : [];
  });
}

/** The objects that only dropped checkpoints lead to. What the user's own unreachable objects share, as a dropped stash does, is not among them. */
export async function unneededObjects(git: Git, dropped: string[]): Promise<Set<string>> {
  const unreachable = await unreachableObjects(git);
  const commits = unreachable.flatMap(({ type, id }) => (type === 'commit' ? id : []));
  const checkpoints = await droppedCheckpoints(git, commits, dropped);
  if (checkpoints.length === 0) return new Set();

  const ours = await objectsFrom(git, checkpoints);
  const others = unreachable.flatMap(({ type, id }) => (type === 'blob' || ours.has(id) ? [] : id));
  // Before git 2.41, fsck reads the index of no other worktree.
  const needed = await objectsFrom(git, others, '--indexed-objects');
  return new Set(unreachable.flatMap(({ id }) => (ours.has(id) && !needed.has(id) ? id : [])));
}
