import { RunStop } from '../errors.ts';
import type { EventOf } from '../events.ts';
import conflictTemplate from '../roles/prompts/conflict.txt?raw';
import { render, type Task } from '../roles/role.ts';
import { blockingQuestion } from '../roles/worker.ts';
import { takeAmendments } from './amendments.ts';
import type { LoopContext } from './context.ts';
import { judge } from './evaluate.ts';
import { askStrategist, condenseHistory } from './replan.ts';
import { Ledger } from './reviews.ts';
import { ScoreTrend } from './scores.ts';
import { Stalls } from './stalls.ts';
import type { Maker, News, TaskKind } from './task-kind.ts';
import { Trail } from './trail.ts';

/** While checks stay red, the Evaluator still looks in this often. */
const LOOK_IN_EVERY = 3;

export interface Ending {
  outcome: 'done' | 'limit' | 'stalled';
  reason: string;
}

/**
 * Worker turn → checkpoint → checks → Evaluator, until DONE.
 * Every effect is a journalled step and all else follows from their results, so running it again is how a run resumes.
 */
export class Loop {
  readonly trail: Trail;
  readonly ledger = new Ledger();
  iteration = 0;
  scores = new ScoreTrend();
  /** What the Worker hears next. `undefined` when it has nothing to do, and the files only have to be judged. */
  news: News | undefined = {};
  /** What to do at a REDIRECT or a stall. */
  replan: (loop: Loop, why: string) => Promise<void> = askStrategist;
  readonly #stalls = new Stalls();
  readonly #make: Maker;
  #unjudged = 0;
  /** Why the next iteration needs a new plan. It is not asked for until that iteration is sure to come. */
  #needsPlan: string | undefined;

  constructor(
    readonly world: LoopContext,
    public task: Task,
    readonly craft: TaskKind,
  ) {
    this.trail = new Trail(world);
    this.#make = craft.employ(world, this.trail, this.ledger);
  }

  /** Iterates until the task is met, it is stuck, or `most` more iterations have passed. */
  async run(most = Number.POSITIVE_INFINITY): Promise<Ending> {
    const { settings, t } = this.world;
    const last = Math.min(this.iteration + most, settings.maxIterations);
    while (this.iteration < last) {
      if (this.ledger.timeline.isOverBudget) await condenseHistory(this);
      if (this.#needsPlan !== undefined) await this.replan(this, this.#needsPlan);
      this.#needsPlan = undefined;
      const ending = await this.#iterate();
      if (ending) return ending;
    }
    return { outcome: 'limit', reason: t.run.iterationLimit(settings.maxIterations) };
  }

  /** Lets a DONE stand only if the files are still the ones that were judged, and the user has added nothing since. */
  async confirm(ending: Ending): Promise<Ending> {
    if (ending.outcome !== 'done') return ending;
    const { stepIf, workspace, inbox } = this.world;
    const { iteration, trail } = this;
    const moved = (await workspace.snapshot()) !== trail.tree;
    const cause = inbox.pending ? ('steered' as const) : ('tree-changed' as const);
    const revoked = await stepIf(moved || inbox.pending, 'done.revoked', iteration, async () => ({ iteration, cause }));
    if (!revoked) return ending;
    this.news = revoked.cause === 'steered' ? {} : undefined;
    return this.confirm(await this.run());
  }

  /** Adds to what the Worker hears at its next turn. */
  tell(news: News): void {
    this.news = { ...this.news, ...news };
  }

  /** Merges lanes' work into the files. The Worker has a turn before it is judged only if something collided. */
  async land(lanes: EventOf<'lane.ended'>[]): Promise<void> {
    const patches: string[] = [];
    for (const lane of lanes) {
      patches.push((await this.trail.land(lane)).unmerged);
      this.ledger.timeline.add(`${lane.title} was merged in; it had ended as ${lane.outcome}: ${lane.reason}`);
    }
    const unmerged = patches.join('');
    this.news = unmerged === '' ? undefined : { instruction: render(conflictTemplate, { unmerged }) };
  }

  /** Turns to another task, for which earlier verdicts, stalls and scores say nothing. */
  turnTo(task: Task, news: News | undefined): void {
    [this.task, this.news, this.#needsPlan] = [task, news, undefined];
    this.ledger.last = undefined;
    this.#freshStart();
  }

  async goBackTo(checkpoint: number): Promise<void> {
    await this.trail.goBackTo(checkpoint, this.iteration);
    this.ledger.timeline.add(`The files were put back to checkpoint ${checkpoint}.`);
  }

  async showWork(): Promise<string> {
    return (await this.craft.present(this.world, this.trail, this.ledger)).work;
  }

  /** The first half of an iteration, which ends in a checkpoint. */
  async work(): Promise<{ reply: string | undefined } & EventOf<'checkpoint'>> {
    const { trail, news, task } = this;
    const iteration = ++this.iteration;
    await trail.startIteration(iteration);
    if (!news) await takeAmendments(this.world, String(iteration), task);
    const reply = await (news && this.#make(iteration, task, news))?.catch(async (error: unknown) => {
      // What stopped the turn may stop this too, as a full disk does, and is the thing to report.
      await trail.rescue(iteration).catch(() => {});
      throw error;
    });
    const checkpoint = await trail.checkpoint(iteration);
    this.ledger.addChanges(checkpoint.changed);
    this.news = { restored: checkpoint.restored };
    return { ...checkpoint, reply };
  }

  async #iterate(): Promise<Ending | undefined> {
    const { trail, ledger, world } = this;
    const { iteration, reply, changed, digest } = await this.work();
    const question = reply && blockingQuestion(reply);
    if (question) return this.#ask(question);

    await trail.check(iteration);
    const failures = world.suite.blocking(trail.results);
    this.#stalls.addIteration(digest, failures);
    const idle = changed.length === 0;
    const lookInDue = ++this.#unjudged >= LOOK_IN_EVERY || this.#stalls.outputRepeats;
    const verdict =
      failures.length === 0 || idle || lookInDue ? await judge(this, idle ? reply : undefined) : undefined;
    ledger.timeline.addIteration(iteration, changed, trail.results, verdict);
    if (!verdict) return this.#steer();

    this.#unjudged = 0;
    ledger.addVerdict(verdict);
    this.#stalls.addVerdict(verdict);
    if (failures.length === 0) this.scores.add(verdict.total);
    if (verdict.verdict === 'DONE') return { outcome: 'done', reason: verdict.reason };
    if (verdict.verdict === 'BLOCKED') return this.#ask(verdict.reason);

    world.suite.keepWaivable(verdict.waivers.map(({ subject }) => subject));
    this.news = verdict.overruled === 'tree-changed' ? undefined : { ...this.news, reviewed: true };
    return this.#steer(verdict);
  }

  /** Carries on, changes course or gives up. */
  async #steer(verdict?: EventOf<'verdict'>): Promise<Ending | undefined> {
    const { iteration } = this;
    const { step, stepIf, inbox, settings, t } = this.world;
    const { cause, outOfRedirects } = this.#stalls;
    if (cause) await step('stall', iteration, async () => ({ iteration, cause }));
    const why = [cause && t.run.stall[cause], verdict?.reason].filter(Boolean).join(' ');
    const deadEnd = cause !== undefined || verdict?.verdict === 'REDIRECT';
    const outOfPatience =
      settings.targetScore !== undefined && this.scores.sinceBest >= settings.patience && this.news !== undefined;

    if (outOfPatience || (deadEnd && outOfRedirects)) {
      // Only a word from the user, which may come with `resume`, is worth another try.
      const steered = await stepIf(inbox.pending, 'answer', iteration, async () => ({ question: why, answer: '' }));
      if (!steered)
        return {
          outcome: 'stalled',
          reason: `${outOfPatience ? t.run.outOfPatience(settings.patience) : t.run.stalled} ${why}`,
        };
      this.#freshStart();
    } else if (deadEnd) {
      this.#stalls.addRedirect();
    }
    if (deadEnd) this.ledger.addDeadEnd(iteration, why);
    if (deadEnd || this.craft.plansEveryRound) this.#needsPlan = why;
    return undefined;
  }

  async #ask(question: string): Promise<undefined> {
    const { step, ask, signal } = this.world;
    const { answer } = await step('answer', this.iteration, async () => {
      const answer = await ask(question, signal);
      signal.throwIfAborted();
      if (!answer) throw new RunStop('blocked', () => question);
      return { question, answer };
    });
    this.task.notes.push(`Asked "${question}", the user answered: ${answer}`);
    this.#freshStart();
    return undefined;
  }

  #freshStart(): void {
    this.#stalls.reset();
    this.scores = new ScoreTrend();
  }
}
