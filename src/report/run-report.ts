import type { DurableEvent, EventOf } from '../events.ts';
import type { History } from '../journal/file.ts';
import { sourcesIn } from '../plan/plan-file.ts';
import { pageAsCheck } from '../preview/gate.ts';
import { fold, type RunState } from '../run/state.ts';
import { bestCheckpoint } from '../run/totals.ts';
import {
  addUsage,
  type CheckResult,
  type Criterion,
  NO_USAGE,
  type Outcome,
  type PageEvidence,
  type Source,
  type Usage,
} from '../values.ts';

export interface IterationReport {
  iteration: number;
  changed: string[];
  checks: CheckResult[];
  visits: PageEvidence[];
  /** The commands that the Evaluator had run. */
  trials: EventOf<'trial'>[];
  verdict?: EventOf<'verdict'>;
  /** What advisory roles said after it. */
  advice: { role: string; text: string }[];
}

export interface RoleReport {
  role: string;
  backends: string[];
  turns: number;
  ms: number;
  usage: Usage;
}

/** A run as people read it. `show` and every export are drawn from this. */
export interface RunReport {
  run: string;
  goal: string;
  startedAt: number;
  /** `unfinished` for a run that was killed, or that was under way when it was exported. */
  outcome: Outcome | 'running' | 'unfinished';
  ended?: EventOf<'run.ended'>;
  criteria: (Criterion & { met?: boolean; evidence?: string })[];
  /** From 0, which is the state before the first edit. */
  iterations: IterationReport[];
  recurring: { problem: string; iterations: number[] }[];
  best?: number;
  roles: RoleReport[];
  lanes: (EventOf<'lane.ended'> & { backends: string[]; usage: Usage; kept: boolean })[];
  sources: Source[];
  ms: number;
  usage: Usage;
}

function iterationsOf(history: History): IterationReport[] {
  const iterations: IterationReport[] = [];
  for (const event of history.filter(({ lane }) => lane === undefined)) {
    const opens = event.type === 'checkpoint' || event.type === 'iteration.started';
    if (opens && iterations.at(-1)?.iteration !== event.iteration)
      iterations.push({ iteration: event.iteration, changed: [], checks: [], visits: [], trials: [], advice: [] });
    const current = iterations.at(-1);
    if (!current) continue;
    if (event.type === 'checkpoint') current.changed = [...new Set([...current.changed, ...event.changed])];
    if (event.type === 'checks.ended') current.checks = event.results;
    if (event.type === 'preview') current.visits.push(event);
    if (event.type === 'preview' && event.tree !== undefined) current.checks = [...current.checks, pageAsCheck(event)];
    if (event.type === 'trial') current.trials.push(event);
    if (event.type === 'verdict') current.verdict = event;
    if (event.type === 'advice' && event.text) current.advice.push({ role: event.role, text: event.text });
  }
  return iterations;
}

/** A finding recurs if its words come back, or if the next verdict keeps its id. */
function recurringFindings(iterations: IterationReport[]): RunReport['recurring'] {
  const byWords = new Map<string, RunReport['recurring'][number]>();
  let byId = new Map<string, RunReport['recurring'][number]>();
  for (const { iteration, verdict } of iterations) {
    if (!verdict) continue;
    const open = verdict.findings.map(({ id, problem }) => {
      const entry = byWords.get(problem) ?? (id ? byId.get(id) : undefined) ?? { problem, iterations: [] };
      if (entry.iterations.at(-1) !== iteration) entry.iterations.push(iteration);
      byWords.set(problem, entry);
      return [id, entry] as const;
    });
    byId = new Map(open);
  }
  return [...new Set(byWords.values())]
    .filter((entry) => entry.iterations.length > 1)
    .sort((a, b) => b.iterations.length - a.iterations.length);
}

function rolesOf(history: DurableEvent[]): RoleReport[] {
  const roles = new Map<string, RoleReport>();
  for (const event of history) {
    if (event.type !== 'turn.ended' && event.type !== 'turn.failed') continue;
    const { role, backend } = event;
    const { backends, turns, ms, usage } = roles.get(role) ?? { backends: [], turns: 0, ms: 0, usage: NO_USAGE };
    roles.set(role, {
      role,
      backends: [...new Set([...backends, backend])],
      turns: turns + 1,
      ms: ms + event.ms,
      usage: addUsage(usage, event.usage),
    });
  }
  return [...roles.values()];
}

function lanesOf(history: History): RunReport['lanes'] {
  const lanes = history
    .filter((event) => event.type === 'lane.ended')
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return lanes.map((lane) => {
    const roles = rolesOf(history.filter((event) => event.lane === lane.name));
    const kept = history.some((event) => event.type === 'landed' && event.name === lane.name);
    return {
      ...lane,
      kept,
      backends: roles.find(({ role }) => role === 'worker')?.backends ?? [],
      usage: roles.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
    };
  });
}

export const outcomeOf = ({ ended }: RunState, isRunning: boolean): RunReport['outcome'] =>
  ended?.outcome ?? (isRunning ? 'running' : 'unfinished');

export function reportOf(history: History, isRunning = false): RunReport {
  const [{ run, goal, criteria, context = '', at }] = history;
  const state = fold(history);
  const { verdict, ms, usage } = state.totals;
  const iterations = iterationsOf(history);
  const sources = [
    ...sourcesIn(context),
    ...history.flatMap((event) => (event.type === 'sources' ? event.sources : [])),
  ];
  return {
    run,
    goal,
    startedAt: at,
    outcome: outcomeOf(state, isRunning),
    ended: state.ended,
    criteria: criteria.map((criterion) => ({
      ...verdict?.criteria.find(({ id }) => id === criterion.id),
      ...criterion,
    })),
    iterations,
    recurring: recurringFindings(iterations),
    best: bestCheckpoint(state.totals),
    roles: rolesOf(history),
    lanes: lanesOf(history),
    sources: [...new Map(sources.map((source) => [source.url, source])).values()],
    ms,
    usage,
  };
}
