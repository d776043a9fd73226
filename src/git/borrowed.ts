import { joinLines, joinNul, type RawPath } from './git.ts';
import type { PrivateGit } from './private-git.ts';
import type { CheckpointRefs } from './refs.ts';

export const writeEmptyBlob = async ({ write }: PrivateGit): Promise<string> =>
  (await write(['hash-object', '-w', '--stdin'], { input: '' })).trim();

/**
 * Finds the files of a snapshot whose objects `git gc` could prune, or has pruned, and resets their index entries
 * so that they are read again. `lasting` says that this need not be asked of later snapshots.
 */
export async function resetBorrowed(
  git: PrivateGit,
  { anchors, objects }: CheckpointRefs,
  tree: string,
): Promise<{ paths: RawPath[]; lasting: boolean }> {
  const { trees, lasting } = await anchors.find();
  const entries = await objects.entriesBeyond(tree, trees);
  if (entries.length === 0) return { paths: [], lasting };

  const found = await git.write(['cat-file', '--batch-check', '--buffer'], {
    input: joinLines(entries.map(({ id }) => id)),
  });
  const missing = new Set(found.match(/^\w+(?= missing$)/gm));
  const borrowed = entries.filter(({ id }) => missing.has(id));
  if (borrowed.length > 0) {
    const empty = await writeEmptyBlob(git);
    await git.write(['update-index', '-z', '--index-info'], {
      input: joinNul(borrowed.map(({ mode, path }) => `${mode} ${empty}\t${path}`)),
    });
  }
  return { paths: borrowed.map(({ path }) => path), lasting };
}
