import { protectedPaths } from '../checks/protect.ts';
import type { EventOf } from '../events.ts';
import { digestOf } from '../git/changes.ts';
import { pageAsCheck } from '../preview/gate.ts';
import type { CheckResult, PageEvidence } from '../values.ts';
import { type Authors, attribute } from './authorship.ts';
import type { LoopContext } from './context.ts';
import { applyOwnership, isWorkersAlone, noOwners } from './file-ownership.ts';
import { landLane } from './landing.ts';

/** The tree after something other than an agent has run in it. */
interface Aftermath {
  tree: string;
  created: string[];
  /** Files that were there before, and changed unexpectedly. */
  disturbed: string[];
}

/** Follows the tree from step to step, and knows who changed what: the Worker, the checks or the user. */
export class Trail {
  /** The tree before the first edit. */
  base = '';
  /** The tree after the latest step. */
  tree = '';
  results: CheckResult[] = [];
  /** What the browser saw, if the checks let it look. */
  page: PageEvidence | undefined;
  readonly files = noOwners();
  /** Files that the checks or the preview's server are known to rewrite. */
  readonly #rewritten = new Set<string>();
  readonly #isProtected: (path: string) => boolean;
  #provisional: string[] = [];
  /** What lanes have brought in since the last checkpoint, which counts as that checkpoint's work. */
  #landed: string[] = [];
  #turnStart: string | undefined;
  #turnStartedAt = Date.now();
  #uncoveredReported = 0;

  constructor(private readonly world: LoopContext) {
    this.#isProtected = protectedPaths(world.settings.protect, world.workspace.dir);
    for (const path of world.resumed?.edited ?? []) this.files.user.add(path);
  }

  get ownPaths(): string[] {
    return [...this.files.worker].filter((path) => isWorkersAlone(this.files, path));
  }

  /** Takes checkpoint 0 and runs the checks on it, so that everyone knows where the work starts. */
  async begin(): Promise<void> {
    const { step, workspace } = this.world;
    const { tree } = await step('checkpoint', 0, async () => {
      const tree = await this.#snapshot();
      await workspace.save(0, tree);
      return { iteration: 0, tree, changed: [], digest: '0', restored: [] };
    });
    this.base = tree;
    this.tree = tree;
    await this.check(0);
  }

  async startIteration(iteration: number): Promise<void> {
    const { step, workspace, inbox, observer, signal } = this.world;
    const started = await step('iteration.started', iteration, async () => {
      await inbox.whenUnpaused(signal);
      signal.throwIfAborted();
      this.#turnStartedAt = Date.now();
      const tree = await workspace.snapshot();
      this.#turnStart = tree;
      const edited = (await workspace.changes(this.tree, tree)).map(({ path }) => path);
      return { iteration, tree, edited };
    });
    applyOwnership(this.files, started);
    this.tree = started.tree;
    observer.begin(this.#turnStartedAt);
  }

  async checkpoint(iteration: number): Promise<EventOf<'checkpoint'>> {
    const checkpoint = await this.world.step('checkpoint', iteration, () => this.#capture(iteration));
    this.tree = checkpoint.tree;
    this.world.observer.end([]);
    applyOwnership(this.files, checkpoint);
    this.#provisional = checkpoint.provisional ?? [];
    this.#landed = [];
    return checkpoint;
  }

  /** Saves the edits of a turn that did not finish. It is no step, since `resume` takes that turn again. */
  async rescue(iteration: number): Promise<void> {
    this.world.emit({ type: 'checkpoint', ...(await this.#capture(iteration)) });
  }

  /** Undoes the Worker's changes since a checkpoint, and leaves every file that the user has touched. */
  async goBackTo(checkpoint: number, iteration: number): Promise<void> {
    const { step, workspace } = this.world;
    const restored = await step('restored', `${iteration}.${checkpoint}`, async () => {
      const edited = (await workspace.changes(this.tree, await workspace.snapshot())).map(({ path }) => path);
      const { undo } = await workspace.restore(
        await workspace.treeOf(checkpoint),
        ({ path }) => isWorkersAlone(this.files, path) && !edited.includes(path),
      );
      return { checkpoint, edited, undo, tree: await workspace.snapshot() };
    });
    applyOwnership(this.files, restored);
    this.tree = restored.tree;
  }

  async land(lane: EventOf<'lane.ended'>): Promise<EventOf<'landed'>> {
    const landed = await landLane(this.world, lane, this.tree);
    applyOwnership(this.files, landed);
    this.#landed.push(...landed.changed);
    this.tree = landed.tree;
    return landed;
  }

  async check(iteration: number): Promise<void> {
    const { step, suite } = this.world;
    const before = this.tree;
    const checked = await step('checks.ended', iteration, async () => {
      const { disturbed, ...first } = await this.#runChecks(before);
      if (iteration === 0 || disturbed.length === 0 || suite.blocking(first.results).length > 0)
        return { iteration, ...first };
      // The user may have saved a file after the checks had read it, so this pass says nothing of the tree.
      const { disturbed: again, ...second } = await this.#runChecks(first.tree);
      for (const path of again) if (disturbed.includes(path)) this.#rewritten.add(path);
      return { iteration, ...second, created: [...first.created, ...second.created] };
    });
    const { results, tree } = checked;
    suite.record(results, [before, tree], iteration === 0);
    applyOwnership(this.files, checked);
    this.results = results;
    this.tree = tree;
    this.page = undefined;
    if (iteration > 0 && suite.blocking(results).length === 0) await this.#preview(iteration);
  }

  async #runChecks(tree: string): Promise<Aftermath & { results: CheckResult[] }> {
    const since = Date.now();
    const results = await this.world.suite.run(tree);
    return {
      results,
      ...(results.length === 0 ? { tree, created: [], disturbed: [] } : await this.#aftermath(tree, since)),
    };
  }

  async #preview(iteration: number): Promise<void> {
    const { step, page } = this.world;
    if (!page) return;
    const seen = await step('preview', iteration, async () => {
      const since = Date.now();
      const evidence = await page.survey(iteration);
      const { tree, created, disturbed } = await this.#aftermath(this.tree, since);
      for (const path of disturbed) this.#rewritten.add(path);
      // Keeping the tree that was checked overrules a DONE on this one.
      return { iteration, ...evidence, created, tree: disturbed.length > 0 ? this.tree : tree };
    });
    applyOwnership(this.files, seen);
    this.results = [...this.results, pageAsCheck(seen)];
    this.tree = seen.tree ?? this.tree;
    this.page = seen;
  }

  async #aftermath(before: string, since: number): Promise<Aftermath> {
    const { workspace, observer } = this.world;
    const { generated, user } = this.files;
    const tree = await workspace.snapshot();
    const changes = await workspace.changes(before, tree);
    const remade = this.#provisional.filter((path) => observer.observed.changedAt(path).at >= since - 5);
    const isExpected = (path: string): boolean =>
      generated.has(path) || this.#rewritten.has(path) || remade.includes(path);
    return {
      tree,
      created: [
        ...remade,
        ...changes.flatMap(({ path, status }) => (status === 'added' && !user.has(path) ? path : [])),
      ],
      disturbed: changes.flatMap(({ path, status }) => (status === 'added' || isExpected(path) ? [] : path)),
    };
  }

  async #snapshot(): Promise<string> {
    const { workspace, notify } = this.world;
    const tree = await workspace.snapshot();
    const unreported = [...workspace.uncovered].slice(this.#uncoveredReported);
    this.#uncoveredReported += unreported.length;
    if (unreported.length > 0) notify('not-covered', (t) => t.notice.notCovered(unreported));
    return tree;
  }

  async #capture(iteration: number): Promise<Omit<EventOf<'checkpoint'>, 'type' | 'at'>> {
    const { workspace, settings, suite, observer, notify, resumed } = this.world;
    const start = this.#turnStart ?? resumed?.from ?? this.tree;
    const rescued = resumed?.rescued?.iteration === iteration ? resumed.rescued : undefined;
    const observed = observer.end(suite.checks.map(({ command }) => command));
    const unseen = new Set(this.#turnStart ? [] : resumed?.unseen);
    const editedInStop = new Set(this.#turnStart ? [] : resumed?.edited);
    const authorsOf = (path: string): Authors => {
      if (unseen.has(path)) return { user: false, worker: 'possible', byCheck: false };
      return editedInStop.has(path) ? { ...observed(path), user: true } : observed(path);
    };
    const putBack =
      settings.protect.length > 0
        ? await workspace.restore(start, ({ path }) => this.#isProtected(path) && authorsOf(path).worker !== 'no')
        : { changes: [] };
    const restored = putBack.changes.map(({ path }) => path);
    const { undo } = putBack;
    if (undo) notify('protected-restored', (t) => t.notice.protectedRestored(restored, undo));

    const tree = await this.#snapshot();
    const [changes] = await Promise.all([workspace.changes(start, tree), workspace.save(iteration, tree)]);
    const { work, progress, ...attribution } = attribute(changes, authorsOf, this.files.generated);
    // Landed work is new by definition, and the tree's own id serves as its digest.
    const digest =
      digestOf(progress) ^ (this.#landed.length > 0 ? BigInt(`0x${tree}`) : 0n) ^ BigInt(`0x${rescued?.digest ?? 0}`);
    return {
      iteration,
      tree,
      changed: [...new Set([...this.#landed, ...(rescued?.changed ?? []), ...work])],
      ...attribution,
      doubtful: [...new Set([...(rescued?.doubtful ?? []), ...attribution.doubtful])],
      digest: digest.toString(16),
      restored,
    };
  }
}
