import { advise } from '../loop/consult.ts';
import type { Ending, Loop } from '../loop/loop.ts';
import { briefing } from '../loop/replan.ts';
import { scout } from '../roles/mode-advisers.ts';
import type { Task } from '../roles/role.ts';
import type { Mode } from './mode.ts';

const MAX_IMPROVEMENTS = 3;
const BUILD_ITERATIONS = 5;
const BUG_FIXING_ITERATIONS = 3;

const BUILD = 'The earlier criteria are met. Now meet the new ones, and break nothing.';
const FIX_BUGS =
  'The criteria are met. Now look for bugs in what you have just added: edge cases, error paths, anything that it broke. Fix those that you find, and add nothing new.';

async function attemptStage(loop: Loop, task: Task, lastIteration: number): Promise<Ending> {
  const within = (most: number): number => Math.min(most, lastIteration - loop.iteration);
  loop.turnTo(task, { instruction: BUILD });
  const built = await loop.run(within(BUILD_ITERATIONS));
  if (built.outcome !== 'done') return built;
  loop.turnTo(task, { instruction: FIX_BUGS });
  return loop.run(within(BUG_FIXING_ITERATIONS));
}

/** Meets the goal, then improves on it stage by stage. A stage that does not reach DONE is rolled back. */
export const refine: Mode = async (loop) => {
  const { world } = loop;
  const { stages, focus, maxIterations } = world.settings;
  let ending = await loop.run();
  if (ending.outcome !== 'done') return ending;
  let sound = { task: loop.task, checkpoint: loop.iteration };
  // One iteration is held back, to judge the files again after a rollback.
  const lastIteration = maxIterations - 1;

  for (let stage = 1; stage <= stages && loop.iteration + 2 <= lastIteration; stage++) {
    const prompt = async () => briefing(loop, { work_so_far: await loop.showWork(), focus });
    const suggested = await advise(world, scout, {
      key: stage,
      prompt,
      describe: ({ improvements }) => improvements.join('\n'),
    });
    const added = (suggested?.improvements ?? [])
      .slice(0, MAX_IMPROVEMENTS)
      .map((text, index) => ({ id: `S${stage}.${index + 1}`, text }));
    if (added.length === 0) break;

    ending = await attemptStage(loop, { ...sound.task, criteria: [...sound.task.criteria, ...added] }, lastIteration);
    if (ending.outcome === 'done') {
      sound = { task: loop.task, checkpoint: loop.iteration };
      continue;
    }
    await loop.goBackTo(sound.checkpoint);
    loop.ledger.addDeadEnd(loop.iteration, `Rolled back: ${added.map(({ text }) => text).join(' ')}`);
    loop.turnTo(sound.task, undefined);
  }
  return ending.outcome === 'done' ? ending : loop.run();
};
