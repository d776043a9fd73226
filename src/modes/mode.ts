import type { Settings } from '../config/settings.ts';
import type { DurableEvent } from '../events.ts';
import type { LoopState } from '../loop/state.ts';
import type { LoopStep } from '../loop/steps.ts';
import type { Task } from '../roles/role.ts';

/** Work for one Worker in a copy of its own. */
export interface LanePlan {
  /** Unique in the run. It names the lane's events and checkpoints. */
  name: string;
  title: string;
  task: Task;
  strategy?: string;
  /** In place of the run's own checks. */
  checks?: string[];
  /** A `BACKEND[:MODEL]` in place of the Worker's own. */
  worker?: string;
  iterations?: number;
}

/** `run-lanes` runs the ordinary loop for each plan, at once. A lane that fails is a result like any other. */
export type Step = LoopStep | { kind: 'run-lanes'; plans: LanePlan[] };

/** The run's state, as a mode sees it. `mode` is its own part. */
export interface ModeView<State> {
  settings: Settings;
  main: LoopState;
  /** The lanes that have begun and not ended. */
  lanes: ReadonlyMap<string, LoopState>;
  mode: State;
}

/** A composition of roles and the loop. Like the loop, it is a state, a way to add events to it, and a choice of step. */
export interface Mode<State = unknown> {
  initial(settings: Settings): State;
  /** Hears each event of the main lane, after the loop has. */
  apply(run: ModeView<State>, event: DurableEvent): void;
  next(run: ModeView<State>): Step;
  /** The plans of all the lanes that it has under way. */
  lanePlans?(run: ModeView<State>): LanePlan[];
}

/** Runs those of `plans` that have not ended, if there are any. */
export function runLanes({ lanes }: LoopState, plans: LanePlan[]): Step | undefined {
  const open = plans.filter(({ name }) => !lanes.ended.some((ended) => ended.name === name));
  return open.length > 0 ? { kind: 'run-lanes', plans: open } : undefined;
}

/** The baseline is over, and no iteration has begun. */
export const isBeforeFirstIteration = ({ iteration, phase }: LoopState): boolean =>
  iteration === 0 && phase === 'ready';
