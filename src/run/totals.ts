import type { Settings } from '../config/settings.ts';
import type { DurableEvent, EventOf } from '../events.ts';
import { addUsage, NO_USAGE, type Trial, type Usage } from '../values.ts';

/** How good a checkpoint is known to be. Earlier fields count for more. */
type Standing = [checksPassed: number, criteriaMet: number, score: number, iteration: number];

const KEPT_SCORES = 20;
const KEPT_POINTS = 30;
const KEPT_TRIALS = 20;

/** What a run's events add up to. It takes the same room after five iterations as after five thousand. */
export interface RunTotals {
  usage: Usage;
  /** Time spent running, up to `lastAt`. It leaves out the gaps between a stop and a resume. */
  ms: number;
  lastAt?: number;
  verdict?: EventOf<'verdict'>;
  /** The Worker's latest reply, if that turn changed nothing. */
  reply?: string;
  /** The latest total scores. */
  scores: number[];
  /** What the Evaluator objected to, which may become lessons. */
  points: Set<string>;
  /** The latest commands that the Evaluator had run. */
  trials: Trial[];
  latest?: Standing;
  bestBefore?: Standing;
}

export const noTotals = (): RunTotals => ({ usage: NO_USAGE, ms: 0, scores: [], points: new Set(), trials: [] });

export const msUntil = ({ ms, lastAt }: RunTotals, now: number): number => ms + now - (lastAt ?? now);

const outranks = (a: Standing, b: Standing): boolean =>
  (a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0) > 0;

const bestStanding = ({ latest, bestBefore }: RunTotals): Standing | undefined =>
  bestBefore && !(latest && outranks(latest, bestBefore)) ? bestBefore : latest;

/** The checkpoint with the most checks passed, then the most criteria met, then the best score if one is aimed at, then the latest. */
export const bestCheckpoint = (totals: RunTotals): number | undefined => bestStanding(totals)?.[3];

function addVerdict(totals: RunTotals, verdict: EventOf<'verdict'>, { targetScore }: Settings): void {
  const { criteria, total, lesson, findings } = verdict;
  const { points, latest } = totals;
  totals.verdict = verdict;
  if (total !== undefined) totals.scores = [...totals.scores, total].slice(-KEPT_SCORES);
  for (const point of lesson ? [lesson] : findings.flatMap(({ id, problem }) => (id ? problem : [])))
    if (points.size < KEPT_POINTS) points.add(point);
  if (latest) [latest[1], latest[2]] = [criteria.filter(({ met }) => met).length, (targetScore && total) ?? 0];
}

export function addToTotals(totals: RunTotals, event: DurableEvent, settings: Settings): void {
  if (event.type === 'run.started') totals.ms = event.planningMs ?? 0;
  else if (event.type !== 'run.resumed') totals.ms = msUntil(totals, event.at);
  totals.lastAt = event.at;
  if (event.type === 'turn.ended' || event.type === 'turn.failed') totals.usage = addUsage(totals.usage, event.usage);
  if (event.lane !== undefined) return;

  if (event.type === 'turn.ended' && event.role === 'worker') totals.reply = event.reply;
  if (event.type === 'checkpoint') {
    if (event.changed.length > 0) totals.reply = undefined;
    [totals.bestBefore, totals.latest] = [bestStanding(totals), [0, 0, 0, event.iteration]];
  }
  if (event.type === 'checks.ended')
    totals.latest = [event.results.filter(({ status }) => status === 'passed').length, 0, 0, event.iteration];
  if (event.type === 'preview' && event.tree && !event.problem && totals.latest) totals.latest[0]++;
  if (event.type === 'trial')
    totals.trials = [...totals.trials, { command: event.command, on: event.on, status: event.status }].slice(
      -KEPT_TRIALS,
    );
  if (event.type === 'verdict') addVerdict(totals, event, settings);
}
