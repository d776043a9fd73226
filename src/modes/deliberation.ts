import type { DurableEvent, EventOf, LaneResult } from '../events.ts';
import type { LoopState } from '../loop/state.ts';
import { consult } from '../loop/steps.ts';
import { adviceIn } from '../roles/json-reply.ts';
import { analyst, investigator, judge, proposer, redTeam } from '../roles/mode-advisers.ts';
import { numbered } from '../text/numbered.ts';
import { type LanePlan, type ModeView, runLanes, type Step } from './mode.ts';

export type Stage = 'analyse' | 'investigate' | 'propose' | 'prune' | 'run' | 'select';

/** Trying several approaches at once, and what that has found so far. deepthink takes every stage; adaptive picks. */
export interface Deliberation {
  /** The stages still to take, in order. One with nothing to do is passed over. */
  todo: Stage[];
  /** Observations and tested hypotheses, which every candidate is given. */
  knowledge: string[];
  /** Not yet tested, and not yet run. */
  hypotheses: string[];
  approaches: { title: string; strategy: string }[];
  /** How much advice it has had, which keeps its lanes' names apart from those of others. */
  answers: number;
  /** The Judge's choice among the passing candidates, from 1; 0 if it made none. */
  winner?: number;
}

type View = ModeView<Deliberation>;

export const newDeliberation = (todo: Stage[]): Deliberation => ({
  todo,
  knowledge: [],
  hypotheses: [],
  approaches: [],
  answers: 0,
});

/** What is known, for a role's prompt. */
export const knownText = ({ knowledge }: Deliberation): string => knowledge.map((fact) => `- ${fact}`).join('\n');

export const candidatesOf = ({ lanes }: LoopState): LaneResult[] =>
  lanes.ended.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));

export function candidatePlans({ mode, main: { task, iteration }, settings }: View): LanePlan[] {
  const { compete, corrections } = settings;
  const known = knownText(mode);
  const context = [task.context, known && `What is known about the problem:\n${known}`].filter(Boolean).join('\n\n');
  const round = iteration === 0 ? '' : `${iteration}-${mode.answers + 1}-`;
  return mode.approaches.map((approach, index) => ({
    ...approach,
    name: `candidate-${round}${index + 1}`,
    task: { ...task, context },
    worker: compete[index % compete.length],
    iterations: 1 + corrections,
  }));
}

/** Better first: passing checks, then the Evaluator's DONE, then criteria met, then the score. */
const byMerit = (a: LaneResult, b: LaneResult): number =>
  Number(b.passed) - Number(a.passed) ||
  b.checksPassed - a.checksPassed ||
  Number(b.outcome === 'done') - Number(a.outcome === 'done') ||
  b.met - a.met ||
  (b.total ?? 0) - (a.total ?? 0);

/** Lands the best candidate. If none passes its checks, the nearest goes on in the ordinary loop. */
export function select({ mode, main }: View): Step | undefined {
  const ranked = candidatesOf(main)
    .filter(({ paths }) => paths.length > 0)
    .sort(byMerit);
  const passing = ranked.filter(({ passed }) => passed);
  if (passing.length > 1 && mode.winner === undefined) {
    return consult({
      adviser: judge,
      shown: 'task',
      candidates: passing,
      describe: ({ winner, reason }) => `${passing[winner - 1]?.name ?? winner}: ${reason}`,
    });
  }
  const lane = passing[(mode.winner ?? 0) - 1] ?? ranked[0];
  return lane && { kind: 'land', lane };
}

const STAGES: Record<Stage, (run: View) => Step | undefined> = {
  analyse: ({ mode, settings }) =>
    consult({
      adviser: analyst,
      shown: 'run',
      sections: { known: knownText(mode), wanted: `${settings.hypotheses} hypotheses` },
      describe: ({ observations }) => observations.join('\n'),
    }),
  investigate({ mode: { hypotheses } }) {
    const questions = hypotheses.map((hypothesis) => ({
      adviser: investigator,
      shown: 'task' as const,
      sections: { hypothesis },
      about: hypothesis,
      describe: ({ result, evidence }: { result: string; evidence: string }) => `${hypothesis} [${result}] ${evidence}`,
    }));
    return questions.length > 0 ? consult(...questions) : undefined;
  },
  propose: ({ mode, settings: { strategies, subStrategies } }) =>
    consult({
      adviser: proposer,
      shown: 'run',
      sections: { known: knownText(mode), wanted: `${strategies} strategies, each with ${subStrategies} variants` },
      describe: (reply) => reply.strategies.map(({ name }) => name).join(' · '),
    }),
  prune({ mode, settings: { redTeam: severity } }) {
    const { approaches } = mode;
    if (severity === 'off' || approaches.length < 2) return undefined;
    return consult({
      adviser: redTeam,
      shown: 'run',
      sections: { known: knownText(mode), approaches: numbered(approaches.map(({ strategy }) => strategy)), severity },
      describe: ({ drop }) =>
        drop.map(({ number, why }) => `${approaches[number - 1]?.title ?? number}: ${why}`).join('\n'),
    });
  },
  run: (run) => runLanes(run.main, candidatePlans(run)),
  select,
};

/** The step for the first stage that has something to do. */
export const deliberate = (run: View): Step | undefined =>
  run.mode.todo.map((stage) => STAGES[stage](run)).find(Boolean);

/** Returns the stage that the advice finishes, if any. */
function applyAdvice({ mode, settings }: View, event: EventOf<'advice'>): Stage | undefined {
  switch (event.topic) {
    case analyst.topic: {
      const { observations = [], hypotheses = [] } = adviceIn(event, analyst) ?? {};
      mode.knowledge.push(...observations);
      mode.hypotheses = hypotheses.slice(0, settings.hypotheses);
      return 'analyse';
    }
    case investigator.topic:
      mode.hypotheses.splice(Math.max(0, mode.hypotheses.indexOf(event.about ?? '')), 1);
      if (event.text) mode.knowledge.push(event.text);
      return undefined;
    case proposer.topic:
      mode.approaches = (adviceIn(event, proposer)?.strategies ?? [])
        .slice(0, settings.strategies)
        .flatMap(({ name, approach, variants }) =>
          (variants.length > 0 ? variants.slice(0, settings.subStrategies) : ['']).map((variant) => ({
            title: name,
            strategy: `${approach}\n${variant}`.trim(),
          })),
        );
      return 'propose';
    case redTeam.topic: {
      const named = adviceIn(event, redTeam)?.drop.flatMap(({ number }) => mode.approaches[number - 1] ?? []);
      // They come weakest first, so if all are named, the last is the one to keep.
      const dropped = [...new Set(named)].slice(0, mode.approaches.length - 1);
      mode.approaches = mode.approaches.filter((approach) => !dropped.includes(approach));
      return 'prune';
    }
    default:
      if (event.topic === judge.topic) mode.winner = adviceIn(event, judge)?.winner ?? 0;
      return undefined;
  }
}

const COUNTED_TOPICS = [analyst, investigator, proposer, redTeam].map(({ topic }) => topic);

export function applyDeliberation(run: View, event: DurableEvent): void {
  const { mode, main } = run;
  if (event.type === 'landed') mode.todo = [];
  if (event.type === 'lane.ended' && main.lanes.ended.length >= mode.approaches.length) mode.approaches = [];
  if (event.type !== 'advice') return;
  if (COUNTED_TOPICS.includes(event.topic)) mode.answers++;
  const finished = applyAdvice(run, event);
  if (finished) mode.todo = mode.todo.slice(mode.todo.indexOf(finished) + 1);
}
