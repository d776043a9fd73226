import { RunStore } from '../journal/store.ts';
import { type Repository, recordsFolder } from './repository.ts';

/** Enough to find one with checkpoints, past imported runs and runs that were killed early. */
const EARLIER_RUNS = 5;

/**
 * Trees that the user's refs hold, so that `git gc` keeps their objects. A snapshot or checkpoint may rely on those,
 * and on no other object of the user's.
 */
export interface Anchors {
  trees: string[];
  /** Whether the run's own refs hold them. HEAD can move at any time. */
  lasting: boolean;
}

export class AnchorFinder {
  readonly #whole = new Map<string, boolean>();

  constructor(
    private readonly repository: Repository,
    private readonly run: string,
  ) {}

  async find(): Promise<Anchors> {
    const own = await this.#treeOf(`refs/agentforge/${this.run}/0`);
    return own.length > 0
      ? { trees: await this.#ifWhole(own), lasting: true }
      : { trees: await this.outsideRun(), lasting: false };
  }

  /** HEAD, and the folder's latest checkpoint, which has the files that the user does not commit. */
  async outsideRun(): Promise<string[]> {
    return (await Promise.all([this.#treeOf('HEAD'), this.#latestCheckpoint()])).flat();
  }

  async #latestCheckpoint(): Promise<string[]> {
    const runs = new RunStore(recordsFolder(this.repository)).ids().filter((run) => run !== this.run);
    if (runs.length === 0) return [];
    const patterns = runs.slice(0, EARLIER_RUNS).map((run) => `refs/agentforge/${run}/[0-9]*`);
    const flags = ['--count=1', '--sort=-version:refname', '--format=%(refname)'];
    const ref = (await this.repository.git(['for-each-ref', ...flags, ...patterns])).trim();
    return ref === '' ? [] : this.#ifWhole(await this.#treeOf(ref));
  }

  #treeOf(ref: string): Promise<string[]> {
    return this.repository.git(['rev-parse', '--verify', `${ref}^{tree}`]).then(
      (tree) => [tree.trim()],
      () => [],
    );
  }

  /** A checkpoint that 0.1.0 saved may have lost a file to `git gc`. */
  async #ifWhole([tree]: string[]): Promise<string[]> {
    if (tree === undefined) return [];
    const whole =
      this.#whole.get(tree) ?? (await succeeds(this.repository.git(['rev-list', '--objects', '--quiet', tree])));
    this.#whole.set(tree, whole);
    return whole ? [tree] : [];
  }
}

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );
