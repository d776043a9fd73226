import { startAfresh } from '../loop/apply.ts';
import { next } from '../loop/next.ts';
import { addDeadEnd } from '../loop/reviews.ts';
import { RULES } from '../loop/rules.ts';
import type { Brief } from '../loop/state.ts';
import { consult } from '../loop/steps.ts';
import { adviceIn } from '../roles/json-reply.ts';
import { scout } from '../roles/mode-advisers.ts';
import { strategist } from '../roles/strategist.ts';
import type { Criterion } from '../values.ts';
import type { Mode, ModeView } from './mode.ts';

const BUILD = 'The earlier criteria are met. Now meet the new ones, and break nothing.';
const FIX_BUGS =
  'The criteria are met. Now look for bugs in what you have just added: edge cases, error paths, anything that it broke. Fix those that you find, and add nothing new.';

interface Refinement {
  /** `goal` is the ordinary loop. `between` follows a DONE or a rollback, and is where a stage can begin. */
  part: 'goal' | 'between' | 'build' | 'fix-bugs';
  /** The iteration after which that part began. */
  since: number;
  stages: number;
  /** The Scout has found nothing more. */
  exhausted?: boolean;
  /** The Strategist has asked to go back, so that is no rollback of the stage. */
  replanned?: boolean;
  /** What last reached DONE. */
  sound: { criteria: Criterion[]; checkpoint: number };
}

/** Turns to other criteria, for which earlier verdicts, stalls and scores say nothing. */
function turnTo(
  { mode, main }: ModeView<Refinement>,
  part: Refinement['part'],
  criteria: Criterion[],
  brief?: Brief,
): void {
  [mode.part, mode.since] = [part, main.iteration];
  [main.task, main.worker.brief] = [{ ...main.task, criteria }, brief];
  [main.current.needsPlan, main.current.goBackTo, main.reviews.last] = [undefined, undefined, undefined];
  startAfresh(main);
}

function beginStage(run: ModeView<Refinement>, improvements: string[]): void {
  const { mode } = run;
  mode.stages++;
  mode.exhausted = improvements.length === 0;
  const added = improvements
    .slice(0, RULES.maxImprovements)
    .map((text, index) => ({ id: `S${mode.stages}.${index + 1}`, text }));
  if (!mode.exhausted) turnTo(run, 'build', [...mode.sound.criteria, ...added], { instruction: BUILD });
}

/** Meets the goal, then improves on it stage by stage. A stage that does not reach DONE is rolled back. */
export const refine: Mode<Refinement> = {
  initial: () => ({ part: 'goal', since: 0, stages: 0, sound: { criteria: [], checkpoint: 0 } }),

  apply(run, event) {
    const { mode, main } = run;
    const { criteria } = main.task;
    if (event.type === 'iteration.started') {
      mode.replanned = false;
      if (mode.part === 'between') mode.part = 'goal';
    } else if (event.type === 'verdict' && event.verdict === 'DONE') {
      if (mode.part === 'build') turnTo(run, 'fix-bugs', criteria, { instruction: FIX_BUGS });
      else [mode.part, mode.sound] = ['between', { criteria, checkpoint: main.iteration }];
    } else if (event.type === 'advice') {
      mode.replanned ||= event.topic === strategist.topic && main.current.goBackTo !== undefined;
      if (event.topic === scout.topic) beginStage(run, adviceIn(event, scout)?.improvements ?? []);
    } else if (event.type === 'restored' && mode.replanned) {
      mode.replanned = false;
    } else if (event.type === 'restored') {
      const dropped = criteria.slice(mode.sound.criteria.length).map(({ text }) => text);
      addDeadEnd(main.reviews, main.iteration, `Rolled back: ${dropped.join(' ')}`);
      turnTo(run, 'between', mode.sound.criteria);
    }
  },

  next({ mode, main, settings }) {
    // One iteration is held back, to judge the files again after a rollback.
    const lastIteration = settings.maxIterations - 1;
    if (mode.part === 'build' || mode.part === 'fix-bugs') {
      const most = mode.part === 'build' ? RULES.buildIterations : RULES.bugFixingIterations;
      const step = next(main, settings, Math.min(mode.since + most, lastIteration));
      return step.kind === 'end' ? { kind: 'go-back', checkpoint: mode.sound.checkpoint } : step;
    }
    const hasRoom = !mode.exhausted && mode.stages < settings.stages && main.iteration + 2 <= lastIteration;
    if (mode.part === 'goal' || !hasRoom) return next(main, settings);
    return consult({
      adviser: scout,
      shown: 'work',
      sections: { focus: settings.focus },
      describe: ({ improvements }) => improvements.join('\n'),
    });
  },
};
