import pLimit from 'p-limit';
import { advise } from '../loop/consult.ts';
import type { Loop } from '../loop/loop.ts';
import { briefing } from '../loop/replan.ts';
import { numbered } from '../plan/plan-file.ts';
import { presentDiff } from '../roles/diff-evidence.ts';
import { analyst, investigator, judge, proposer, redTeam } from '../roles/mode-advisers.ts';
import { situationPrompt } from '../roles/situation.ts';
import type { LaneResult, RunLanes } from './mode.ts';

interface Approach {
  title: string;
  strategy: string;
}

/** Better first: passing checks, then the Evaluator's DONE, then criteria met, then the score. */
const byMerit = (a: LaneResult, b: LaneResult): number =>
  Number(b.passed) - Number(a.passed) ||
  b.checksPassed - a.checksPassed ||
  Number(b.outcome === 'done') - Number(a.outcome === 'done') ||
  b.met - a.met ||
  (b.total ?? 0) - (a.total ?? 0);

/** The steps of trying several approaches at once, and what they have found so far. deepthink takes them all; adaptive picks. */
export class Deliberation {
  approaches: Approach[] = [];
  hypotheses: string[] = [];
  /** Observations and tested hypotheses, which every candidate is given. */
  readonly knowledge: string[] = [];
  candidates: LaneResult[] = [];
  #requests = 0;

  constructor(
    private readonly loop: Loop,
    private readonly runLanes: RunLanes,
  ) {}

  /** What is known, for a role's prompt. */
  get known(): string {
    return this.knowledge.map((fact) => `- ${fact}`).join('\n');
  }

  async proposeHypotheses(): Promise<void> {
    const { world } = this.loop;
    const wanted = world.settings.hypotheses;
    const prompt = () => briefing(this.loop, { known: this.known, wanted: `${wanted} hypotheses` });
    const analysis = await advise(world, analyst, {
      key: this.#key(),
      prompt,
      describe: ({ observations }) => observations.join('\n'),
    });
    this.knowledge.push(...(analysis?.observations ?? []));
    this.hypotheses = analysis?.hypotheses.slice(0, wanted) ?? [];
  }

  async testHypotheses(): Promise<void> {
    const { world, task } = this.loop;
    const limit = pLimit(world.settings.jobs);
    const tests = this.hypotheses.splice(0).map(async (hypothesis) => {
      const describe = ({ result, evidence }: { result: string; evidence: string }): string =>
        `${hypothesis} [${result}] ${evidence}`;
      const request = { key: this.#key(), prompt: () => situationPrompt({ task }, { hypothesis }), describe };
      const finding = await limit(() => advise(world, investigator, request));
      return finding ? [describe(finding)] : [];
    });
    this.knowledge.push(...(await Promise.all(tests)).flat());
  }

  async proposeStrategies(): Promise<void> {
    const { world } = this.loop;
    const { strategies: count, subStrategies } = world.settings;
    const prompt = () =>
      briefing(this.loop, { known: this.known, wanted: `${count} strategies, each with ${subStrategies} variants` });
    const proposal = await advise(world, proposer, {
      key: this.#key(),
      prompt,
      describe: ({ strategies }) => strategies.map(({ name }) => name).join(' · '),
    });
    this.approaches = (proposal?.strategies ?? []).slice(0, count).flatMap(({ name, approach, variants }) =>
      (variants.length > 0 ? variants.slice(0, subStrategies) : ['']).map((variant) => ({
        title: name,
        strategy: `${approach}\n${variant}`.trim(),
      })),
    );
  }

  async dropWeakApproaches(): Promise<void> {
    const { world } = this.loop;
    const { approaches } = this;
    const severity = world.settings.redTeam;
    if (severity === 'off' || approaches.length < 2) return;
    const attack = await advise(world, redTeam, {
      key: this.#key(),
      prompt: () =>
        briefing(this.loop, {
          known: this.known,
          approaches: numbered(approaches.map(({ strategy }) => strategy)),
          severity,
        }),
      describe: ({ drop }) =>
        drop.map(({ number, why }) => `${approaches[number - 1]?.title ?? number}: ${why}`).join('\n'),
    });
    // They come weakest first, so if all are named, the last is the one to keep.
    const dropped = [...new Set(attack?.drop.flatMap(({ number }) => approaches[number - 1] ?? []))].slice(
      0,
      approaches.length - 1,
    );
    this.approaches = approaches.filter((approach) => !dropped.includes(approach));
  }

  async runCandidates(): Promise<void> {
    const { world, task, iteration } = this.loop;
    const { compete, corrections } = world.settings;
    const context = [task.context, this.known && `What is known about the problem:\n${this.known}`]
      .filter(Boolean)
      .join('\n\n');
    const round = iteration === 0 ? '' : `${this.#key()}-`;
    const plans = this.approaches.splice(0).map((approach, index) => ({
      ...approach,
      name: `candidate-${round}${index + 1}`,
      task: { ...task, context },
      worker: compete[index % compete.length],
      iterations: 1 + corrections,
    }));
    this.candidates = await this.runLanes(this.loop, plans);
    for (const { title, outcome, reason } of this.candidates)
      if (outcome === 'blocked') this.loop.ledger.timeline.add(`${title} stopped to ask: ${reason}`);
  }

  /** Lands the best candidate. If none passes its checks, the nearest goes on in the ordinary loop. */
  async select(): Promise<void> {
    const ranked = this.candidates
      .splice(0)
      .filter(({ paths }) => paths.length > 0)
      .sort(byMerit);
    const passing = ranked.filter(({ passed }) => passed);
    const winner = (passing.length > 1 ? await this.#askJudge(passing) : undefined) ?? ranked[0];
    if (winner) await this.loop.land([winner]);
  }

  /** The Judge sees numbers and diffs, and nothing that tells who wrote which. */
  async #askJudge(passing: LaneResult[]): Promise<LaneResult | undefined> {
    const { world, task } = this.loop;
    const show = async ({ base, tree, paths, met }: LaneResult, index: number): Promise<[string, string]> => {
      const diff = (await world.workspace.diff(base, tree)).filter(({ path }) => paths.includes(path));
      const patch = presentDiff(
        diff,
        { suspects: [], recent: new Set(), generated: new Set() },
        world.handouts.under(`candidate-${index + 1}`),
      );
      return [`candidate_${index + 1}`, `An Evaluator found ${met} of ${task.criteria.length} criteria met.\n${patch}`];
    };
    const ruling = await advise(world, judge, {
      key: this.#key(),
      prompt: async () => situationPrompt({ task }, Object.fromEntries(await Promise.all(passing.map(show)))),
      describe: ({ winner, reason }) => `${passing[winner - 1]?.name ?? winner}: ${reason}`,
    });
    return passing[(ruling?.winner ?? 0) - 1];
  }

  #key(): string {
    return `${this.loop.iteration}-${++this.#requests}`;
  }
}
