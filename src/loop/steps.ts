import type { DurableEvent, LaneResult, Unstamped } from '../events.ts';
import type { JsonAdviser } from '../roles/json-reply.ts';

/** A question for an advisory role. */
export interface Consultation<Reply = unknown> {
  adviser: JsonAdviser<Reply>;
  /** Besides the task, it is shown nothing, the history, the run as it stands, or that and the work itself. */
  shown: 'task' | 'history' | 'run' | 'work';
  /** What else it needs, by the name of the tag that each goes in. */
  sections?: Record<string, string | undefined>;
  /** Lanes whose diffs it is to compare. */
  candidates?: LaneResult[];
  /** Tells it from others that are asked at the same time. */
  about?: string;
  /** The reply in words, for the screen and the report. */
  describe(reply: Reply): string;
}

/** Something to do in a lane. Each ends in an event that moves the state on. */
export type Action =
  | { kind: 'start-iteration' | 'work' | 'checkpoint' | 'check' | 'preview' | 'try-new-tests' | 'evaluate' }
  | { kind: 'ask'; question: string }
  | { kind: 'consult'; consultations: Consultation[] }
  | { kind: 'replan'; why: string }
  | { kind: 'go-back'; checkpoint: number }
  | { kind: 'land'; lane: LaneResult }
  /** A decision that takes no work. */
  | { kind: 'record'; event: Unstamped<DurableEvent> };

export interface Ending {
  kind: 'end';
  outcome: 'done' | 'limit' | 'stalled';
  reason: string;
}

export type LoopStep = Action | Ending;

export const consult = <Reply>(...consultations: Consultation<Reply>[]): Action => ({ kind: 'consult', consultations });
