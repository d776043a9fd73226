import { atLimit, next } from '../loop/next.ts';
import { RULES } from '../loop/rules.ts';
import { consult } from '../loop/steps.ts';
import { adviceIn } from '../roles/json-reply.ts';
import { type Part, type Split, splitReviewer, splitter } from '../roles/mode-advisers.ts';
import type { Task } from '../roles/role.ts';
import { isBeforeFirstIteration, type LanePlan, type Mode, type ModeView, runLanes, type Step } from './mode.ts';

interface Team {
  attempts: number;
  split?: Split;
  /** What code or the Evaluator holds against that split. */
  problems: string[];
  reviewed: boolean;
  landed: Set<string>;
}

/** Groups parts so that each comes after those that it needs. Parts that wait for each other, or for no known part, are left out. */
function inWaves(parts: Part[]): Part[][] {
  const waves: Part[][] = [];
  for (;;) {
    const done = waves.flat();
    const ready = parts.filter(
      (part) => !done.includes(part) && part.after.every((name) => done.some((other) => other.name === name)),
    );
    if (ready.length === 0) return waves;
    waves.push(ready);
  }
}

/** What code can see to be wrong with a split, at no model call. */
function flawsOf({ parts }: Split): string[] {
  const placed = inWaves(parts).flat();
  const unplaced = parts
    .filter((part) => !placed.includes(part))
    .map(({ name }) => `"${name}" comes after a part that is unknown or that waits for it.`);
  return parts.length > RULES.maxParts ? [`Use at most ${RULES.maxParts} parts.`] : unplaced;
}

/** Has the Planner split the goal, until the Evaluator has no objection or the attempts are used up. */
function agreeOnSplit({ attempts, split, problems, reviewed }: Team): Step | undefined {
  if (attempts >= RULES.splitAttempts || (attempts > 0 && !split)) return undefined;
  if (!split || problems.length > 0) {
    return consult({
      adviser: splitter,
      shown: 'run',
      sections: { your_last_split: JSON.stringify(split), problems_to_fix: problems.join('\n') },
      describe: ({ parts }) => parts.map(({ name, goal }) => `${name}: ${goal}`).join('\n'),
    });
  }
  if (reviewed) return undefined;
  return consult({
    adviser: splitReviewer,
    shown: 'run',
    sections: { split: JSON.stringify(split) },
    describe: (reply) => reply.problems.join('\n'),
  });
}

function planFor(part: Part, { interfaces, parts }: Split, whole: Task): LanePlan {
  const context = [
    `This is one part of a larger goal, which is not judged here:\n${whole.criteria.map(({ text }) => text).join('\n')}`,
    whole.context,
    `Shared interfaces, to be kept exactly:\n${interfaces}`,
    `Who owns which files; keep to those of "${part.name}":\n${parts.map(({ name, files }) => `${name}: ${files.join(', ')}`).join('\n')}`,
  ];
  const task = {
    criteria: [{ id: 'C1', text: part.goal }],
    context: context.filter(Boolean).join('\n\n'),
    notes: whole.notes,
  };
  return { name: `part-${parts.indexOf(part) + 1}`, title: part.name, task, checks: part.checks };
}

const wavesOf = ({ mode: { split }, main }: ModeView<Team>): LanePlan[][] =>
  split ? inWaves(split.parts).map((wave) => wave.map((part) => planFor(part, split, main.task))) : [];

/** Runs and lands the first wave that is not in the files yet. */
function workOnParts(run: ModeView<Team>): Step | undefined {
  const { mode, main, lanes, settings } = run;
  const wave = wavesOf(run).find((plans) => plans.some(({ name }) => !mode.landed.has(name))) ?? [];
  const waiting = wave.find(({ name }) => !mode.landed.has(name));
  // Later parts start from a checkpoint that holds the earlier ones, with their conflicts settled.
  if (!waiting || (main.lanes.landed.length > 0 && waiting === wave[0])) return undefined;
  const lane = main.lanes.ended.find(({ name }) => name === waiting.name);
  if (!lane && lanes.size === 0 && main.iteration >= settings.maxIterations) return atLimit(settings);
  return runLanes(main, wave) ?? (lane && { kind: 'land', lane });
}

/** Splits a large goal into parts that run at once, merges them, and has the ordinary loop finish the whole. */
export const team: Mode<Team> = {
  initial: () => ({ attempts: 0, problems: [], reviewed: false, landed: new Set() }),

  apply({ mode }, event) {
    if (event.type === 'landed') mode.landed.add(event.name);
    if (event.type === 'advice' && event.topic === splitter.topic) {
      const split = adviceIn(event, splitter);
      Object.assign(mode, {
        split,
        attempts: mode.attempts + 1,
        problems: split ? flawsOf(split) : [],
        reviewed: false,
      });
    }
    if (event.type === 'advice' && event.topic === splitReviewer.topic)
      [mode.problems, mode.reviewed] = [adviceIn(event, splitReviewer)?.problems ?? [], true];
  },

  next(run) {
    const { mode, main, lanes, settings } = run;
    const hasBegun = lanes.size + main.lanes.ended.length + mode.landed.size > 0;
    if (hasBegun) return workOnParts(run) ?? next(main, settings);
    if (!isBeforeFirstIteration(main)) return next(main, settings);
    const isUsable = mode.problems.length === 0 && (mode.split?.parts.length ?? 0) > 1;
    return agreeOnSplit(mode) ?? (isUsable ? workOnParts(run) : undefined) ?? next(main, settings);
  },

  lanePlans: (run) => wavesOf(run).flat(),
};
