import type { DurableEvent, EventOf } from '../events.ts';
import { applyOwnership, noOwners } from '../loop/file-ownership.ts';
import { pageAsCheck } from '../preview/gate.ts';
import { type Amendment, addUsage, type CheckResult, type Head, NO_USAGE, type Usage } from '../values.ts';

/** How good a checkpoint is known to be. Earlier fields count for more. */
type Standing = [checksPassed: number, criteriaMet: number, score: number, iteration: number];

const KEPT_SCORES = 20;
const KEPT_POINTS = 30;

const outranks = (a: Standing, b: Standing): boolean =>
  (a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0) > 0;

/** What a run's events add up to. It takes the same room after five iterations as after five thousand. */
export class Tally {
  usage: Usage = NO_USAGE;
  /** Time spent running, which leaves out the gaps between a stop and a resume. */
  ms = 0;
  iterations = 0;
  settings: Record<string, unknown> = {};
  firstTree: string | undefined;
  /** The tree that the latest Worker turn started from. */
  turnStartTree: string | undefined;
  checks: CheckResult[] = [];
  verdict: EventOf<'verdict'> | undefined;
  /** The Worker's latest reply, if that turn changed nothing. */
  reply: string | undefined;
  /** The latest total scores. */
  scores: number[] = [];
  /** What the Evaluator objected to, which may become lessons. */
  readonly points = new Set<string>();
  /** Set while the run is at an end. */
  ended: EventOf<'run.ended'> | undefined;
  readonly files = noOwners();
  startedAt = 0;
  head: Head | undefined;
  /** The files as the run last saw them. */
  tree: string | undefined;
  /** What the user has sent that no turn has had. */
  unread: Amendment = { notes: [], checks: [] };
  /** Where each parallel lane's files last stood. */
  readonly laneTrees = new Map<string, string>();
  #lastAt: number | undefined;
  #latest: Standing | undefined;
  #bestBefore: Standing | undefined;

  static of(history: DurableEvent[]): Tally {
    const tally = new Tally();
    for (const event of history) tally.add(event);
    return tally;
  }

  /** The checkpoint with the most checks passed, then the most criteria met, then the best score if one is aimed at, then the latest. */
  get best(): number | undefined {
    return this.#best()?.[3];
  }

  msUntil(now: number): number {
    return this.ms + now - (this.#lastAt ?? now);
  }

  add(event: DurableEvent): void {
    if (event.type !== 'run.resumed') this.ms = this.msUntil(event.at);
    this.#lastAt = event.at;
    if (event.type === 'turn.ended' || event.type === 'turn.failed') this.usage = addUsage(this.usage, event.usage);
    if (event.lane === undefined) this.#addOnMainLane(event);
    else if ('tree' in event && event.tree) this.laneTrees.set(event.lane, event.tree);
  }

  #addOnMainLane(event: DurableEvent): void {
    applyOwnership(this.files, event);
    if ('tree' in event && event.type !== 'lane.ended') this.tree = event.tree ?? this.tree;
    switch (event.type) {
      case 'run.started':
      case 'run.resumed':
        this.settings = event.settings;
        this.ended = undefined;
        this.head = event.head ?? this.head;
        if (event.type === 'run.started') [this.startedAt, this.ms] = [event.at, event.planningMs ?? 0];
        break;
      case 'message':
        this.unread = {
          notes: [...this.unread.notes, ...event.notes],
          checks: [...this.unread.checks, ...event.checks],
        };
        break;
      case 'amendment':
        this.unread = { notes: [], checks: [] };
        break;
      case 'iteration.started':
        this.iterations = event.iteration;
        this.turnStartTree = event.tree;
        break;
      case 'turn.ended':
        if (event.role === 'worker') this.reply = event.reply;
        break;
      case 'checkpoint':
        this.firstTree ??= event.tree;
        if (event.changed.length > 0) this.reply = undefined;
        this.#bestBefore = this.#best();
        this.#latest = [0, 0, 0, event.iteration];
        break;
      case 'checks.ended':
        this.#addChecks(event.iteration, event.results);
        break;
      case 'preview':
        if (event.key !== undefined) this.#addChecks(event.iteration, [...this.checks, pageAsCheck(event)]);
        break;
      case 'verdict':
        this.#addVerdict(event);
        break;
      case 'run.ended':
        this.ended = event;
        this.unread = event.unread ?? this.unread;
        break;
    }
  }

  #addChecks(iteration: number, results: CheckResult[]): void {
    this.checks = results;
    this.#latest = [results.filter(({ status }) => status === 'passed').length, 0, 0, iteration];
  }

  #addVerdict(verdict: EventOf<'verdict'>): void {
    const { criteria, total, lesson, findings } = verdict;
    this.verdict = verdict;
    if (total !== undefined) this.scores = [...this.scores, total].slice(-KEPT_SCORES);
    const points = lesson ? [lesson] : findings.flatMap(({ id, problem }) => (id ? problem : []));
    for (const point of points) if (this.points.size < KEPT_POINTS) this.points.add(point);
    if (!this.#latest) return;
    this.#latest[1] = criteria.filter(({ met }) => met).length;
    if (this.settings.targetScore !== undefined) this.#latest[2] = total ?? 0;
  }

  #best(): Standing | undefined {
    return this.#bestBefore && !(this.#latest && outranks(this.#latest, this.#bestBefore))
      ? this.#bestBefore
      : this.#latest;
  }
}
