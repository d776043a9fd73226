import { folderTest } from './files.ts';
import { joinNul, onDisk, type RawPath, readable, splitNul, toRaw } from './git.ts';
import { openPrivateGit, type PrivateGit } from './private-git.ts';
import { removeAll } from './remove.ts';
import type { Repository } from './repository.ts';

/** A file as another tree has it (a mode and an id, as in a `Change`), or with a text of its own. */
export type Override = { raw: RawPath } & ({ entry: string } | { text: string });

const isAbsent = (entry: string): boolean => entry.startsWith('000000');

/** A folder of ours that holds one tree after another. Only the files that differ are written. */
export class Checkout {
  private constructor(
    readonly root: string,
    private readonly git: PrivateGit,
  ) {}

  /** `records` is a folder for its index, which no command may write to. */
  static async open(source: Repository, runObjects: string, root: string, records: string): Promise<Checkout> {
    return new Checkout(root, await openPrivateGit({ ...source, root }, records, runObjects));
  }

  /** Whatever was done to the last tree's files is undone. Other files stay. */
  async show(tree: string, overrides: Override[] = []): Promise<void> {
    const { read, write } = this.git;
    await read(['read-tree', '--reset', '-u', tree]);
    if (overrides.length === 0) return;
    const entryOf = async (override: Override): Promise<string> =>
      'entry' in override
        ? override.entry
        : `100644 ${(await write(['hash-object', '-w', '--stdin'], { input: toRaw(override.text) })).trim()}`;
    const entries = [];
    for (const override of overrides) entries.push({ raw: override.raw, entry: await entryOf(override) });
    const isFolder = folderTest(this.root);
    for (const { raw } of entries)
      if (isFolder(raw.replace(/(^|\/)[^/]*$/, '') || '.')) await removeAll(onDisk(this.root, raw));
    await read(['update-index', '--replace', '-z', '--index-info'], {
      input: joinNul(entries.map(({ raw, entry }) => `${entry}\t${raw}`)),
    });
    await read(['checkout-index', '--force', '--index', '-z', '--stdin'], {
      input: joinNul(entries.flatMap(({ raw, entry }) => (isAbsent(entry) ? [] : raw))),
    });
  }

  /** Takes note of times that were set on its files. */
  async refresh(): Promise<void> {
    await this.git.read(['update-index', '-q', '--refresh']);
  }

  files(): Promise<string[]> {
    return this.#list('--cached');
  }

  /** The outermost paths that the tree does not hold. */
  async strays(): Promise<string[]> {
    return (await this.#list('--others', '--directory')).map((path) => path.replace(/\/$/, ''));
  }

  /** The files that commands have changed, and those that they added and git does not ignore. */
  async written(): Promise<{ added: string[]; changed: string[] }> {
    const tagged = await this.#list('-t', '--others', '--modified', '--exclude-standard');
    const pathsWith = (tag: string): string[] => tagged.flatMap((line) => (line.startsWith(tag) ? line.slice(2) : []));
    return { added: pathsWith('?'), changed: pathsWith('C') };
  }

  async #list(...kinds: string[]): Promise<string[]> {
    return splitNul(readable(await this.git.read(['ls-files', '-z', ...kinds])));
  }
}
