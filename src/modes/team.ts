import { advise } from '../loop/consult.ts';
import type { Loop } from '../loop/loop.ts';
import { briefing } from '../loop/replan.ts';
import { type Part, type Split, splitReviewer, splitter } from '../roles/mode-advisers.ts';
import type { Task } from '../roles/role.ts';
import type { LanePlan, Mode } from './mode.ts';

const MAX_PARTS = 12;
const SPLIT_ATTEMPTS = 3;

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
  return parts.length > MAX_PARTS ? [`Use at most ${MAX_PARTS} parts.`] : unplaced;
}

/** The Planner's split, once the Evaluator has no objection or has had its say twice. */
async function agreeOnSplit(loop: Loop): Promise<Split | undefined> {
  const { world } = loop;
  let split: Split | undefined;
  let problems: string[] = [];
  for (let key = 1; key <= SPLIT_ATTEMPTS; key++) {
    const prompt = () =>
      briefing(loop, { your_last_split: JSON.stringify(split), problems_to_fix: problems.join('\n') });
    split = await advise(world, splitter, {
      key,
      prompt,
      describe: ({ parts }) => parts.map(({ name, goal }) => `${name}: ${goal}`).join('\n'),
    });
    if (!split) return undefined;
    problems = flawsOf(split);
    if (problems.length > 0) continue;
    if (key === SPLIT_ATTEMPTS) return split;
    const review = {
      key,
      prompt: () => briefing(loop, { split: JSON.stringify(split) }),
      describe: (reply: { problems: string[] }) => reply.problems.join('\n'),
    };
    problems = (await advise(world, splitReviewer, review))?.problems ?? [];
    if (problems.length === 0) return split;
  }
  return undefined;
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

/** Splits a large goal into parts that run at once, merges them, and has the ordinary loop finish the whole. */
export const team: Mode = async (loop, runLanes) => {
  const split = await agreeOnSplit(loop);
  if (!split || split.parts.length === 1) return loop.run();

  for (const [index, wave] of inWaves(split.parts).entries()) {
    // Later parts start from a checkpoint that holds the earlier ones, with their conflicts settled.
    if (index > 0) await loop.work();
    if (loop.iteration >= loop.world.settings.maxIterations) break;
    await loop.land(
      await runLanes(
        loop,
        wave.map((part) => planFor(part, split, loop.task)),
      ),
    );
  }
  return loop.run();
};
