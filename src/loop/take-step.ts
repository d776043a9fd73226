import { RunStop } from '../errors.ts';
import { check } from './check.ts';
import { checkpoint, goBack, land, saveUnfinishedTurn, startIteration } from './checkpoint.ts';
import { consultAll, replan } from './consult.ts';
import type { LoopContext } from './context.ts';
import { evaluate } from './evaluate.ts';
import { tryNewTests } from './new-tests.ts';
import { preview } from './preview.ts';
import type { Action } from './steps.ts';

async function work(context: LoopContext): Promise<void> {
  context.observer.begin();
  try {
    await context.kind.runTurn(context);
  } catch (error) {
    // What stopped the turn may stop this too, as a full disk does, and is the thing to report.
    await saveUnfinishedTurn(context).catch(() => {});
    throw error;
  }
}

async function ask({ waitForAnswer, signal }: LoopContext, question: string): Promise<void> {
  const answered = await waitForAnswer(question);
  signal.throwIfAborted();
  if (!answered) throw new RunStop('blocked', () => question);
}

const PHASES = {
  'start-iteration': startIteration,
  work,
  checkpoint,
  check,
  preview,
  'try-new-tests': tryNewTests,
  evaluate,
};

/** Does what `next` has chosen, and records how it went. */
export async function takeStep(context: LoopContext, step: Action): Promise<void> {
  switch (step.kind) {
    case 'record':
      return context.emit(step.event);
    case 'ask':
      return ask(context, step.question);
    case 'consult':
      return consultAll(context, step.consultations);
    case 'replan':
      return replan(context, step.why);
    case 'go-back':
      return goBack(context, step.checkpoint);
    case 'land':
      return land(context, step.lane);
    default:
      return PHASES[step.kind](context);
  }
}
