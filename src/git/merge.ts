import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Change, type FileDiff, listChanges, readDiff } from './changes.ts';
import { joinNul } from './git.ts';
import { openPrivateGit, type PrivateGit } from './private-git.ts';
import { type Repository, recordsFolder } from './repository.ts';

export interface MergeSides {
  base: string;
  ours: string;
  theirs: string;
  /** Only these of their paths are taken. */
  paths: string[];
}

export interface Merge {
  tree: string;
  /** Their changes that could not be merged. Those files stay as ours. */
  conflicts: FileDiff[];
}

const isRegularFile = (side: string): boolean => side.startsWith('100');
const objectOf = (side: string): string => side.slice('100644 '.length);

/** Merges one file that both sides changed, and returns its mode and object; `undefined` if the changes collide. */
async function mergeFile(
  { read, write }: PrivateGit,
  scratch: string,
  ours: string,
  { before, after }: Change,
): Promise<string | undefined> {
  const sides = Object.entries({ ours, before, after });
  if (!sides.every(([, side]) => isRegularFile(side))) return undefined;
  for (const [name, side] of sides)
    await writeFile(join(scratch, name), await read(['cat-file', 'blob', objectOf(side)]), 'latin1');
  const merged = await read(['merge-file', '--stdout', ...sides.map(([name]) => join(scratch, name))]).catch(
    () => undefined,
  );
  if (merged === undefined) return undefined;
  const mode = (before.slice(0, 6) === after.slice(0, 6) ? ours : after).slice(0, 6);
  return `${mode} ${(await write(['hash-object', '-w', '--no-filters', '--stdin'], { input: merged })).trim()}`;
}

/** A three-way merge of trees that touches no file, and never writes a conflict marker. */
export async function mergeTrees(
  repository: Repository,
  objects: string,
  { base, ours, theirs, paths }: MergeSides,
): Promise<Merge> {
  const { prefix } = repository;
  const scratch = await mkdtemp(join(recordsFolder(repository), 'merge-'));
  try {
    const git = await openPrivateGit(repository, scratch, objects);
    const ourChanges = new Map((await listChanges(git.read, prefix, base, ours)).map((change) => [change.raw, change]));
    const ourAdditions = [...ourChanges.values()].flatMap(({ raw, status }) => (status === 'deleted' ? [] : raw));
    const wanted = new Set(paths);
    const entries: string[] = [];
    const conflicts: FileDiff[] = [];
    for (const change of (await readDiff(git.read, prefix, base, theirs)).filter(({ path }) => wanted.has(path))) {
      const { raw, after, status } = change;
      const ourSide = ourChanges.get(raw)?.after ?? after;
      const clashesWithFolder =
        status === 'added' && ourAdditions.some((path) => path.startsWith(`${raw}/`) || raw.startsWith(`${path}/`));
      const merged = clashesWithFolder
        ? undefined
        : ourSide === after
          ? after
          : await mergeFile(git, scratch, ourSide, change);
      if (merged) entries.push(`${merged}\t${raw}`);
      else conflicts.push(change);
    }
    await git.read(['read-tree', ours]);
    await git.write(['update-index', '-z', '--index-info'], { input: joinNul(entries) });
    return { tree: (await git.write(['write-tree', '--missing-ok'])).trim(), conflicts };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
