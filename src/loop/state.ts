import { addChecks, blocking, type CheckSuite, newSuite } from '../checks/suite.ts';
import type { EventOf, LaneResult } from '../events.ts';
import type { Task } from '../roles/role.ts';
import type { Amendment, Caveat, CheckResult, PageEvidence } from '../values.ts';
import { type FileOwnership, noOwners } from './file-ownership.ts';
import { noReviews, type ReviewHistory } from './reviews.ts';
import type { ScoreTrend } from './scores.ts';
import { noStalls, type Stalls } from './stalls.ts';

/** The last thing that was finished. `ready` is between iterations. */
export type Phase = 'new' | 'ready' | 'started' | 'worked' | 'checkpointed' | 'checked' | 'judged';

/** What the Worker hears at its next turn, besides the criteria and the failed checks. */
export interface Brief {
  /** There is a verdict that it has not seen. */
  reviewed?: boolean;
  /** A new plan, which also starts a new conversation. */
  strategy?: string;
  instruction?: string;
  /** The patches of lanes that could not be merged. */
  unmerged?: string;
  /** Protected paths that were put back. */
  restored?: string[];
}

export interface WorkerState {
  /** `undefined` when it has nothing to do, and the files only have to be judged. */
  brief: Brief | undefined;
  /** A `BACKEND[:MODEL]` in place of the role's own. */
  assignment?: string;
  conversation?: string;
  /** The latest plan, for any conversation that takes over. */
  strategy?: string;
  /** What it has said that it assumed in this run, and that it left undone since the last verdict. */
  caveats?: Caveat[];
  /** Of a Writer: the edits of its last turn that did not match the draft. */
  failedEdits?: unknown;
}

/** What the iteration under way has come to so far. */
export interface IterationState {
  /** The Worker's turn was stopped, and is to go on. */
  wasCutOff?: boolean;
  reply?: string;
  checkpoint?: EventOf<'checkpoint'>;
  page?: PageEvidence;
  verdict?: EventOf<'verdict'>;
  stalled?: boolean;
  condensed?: boolean;
  /** Set by a REDIRECT or a stall. */
  isDeadEnd?: boolean;
  /** Why the next iteration needs a new plan. It is not asked for until that iteration is sure to come. */
  needsPlan?: string;
  /** The checkpoint that the new plan goes on from. */
  goBackTo?: number;
}

/** All that one lane's loop knows. Only `apply` and a mode's own `apply` change it. */
export interface LoopState {
  task: Task;
  isText: boolean;
  hasPreview: boolean;
  /** A limit of this lane's own, below the run's. */
  maxIterations: number;
  iteration: number;
  phase: Phase;
  current: IterationState;
  worker: WorkerState;
  /** What the user has sent that no turn has had. */
  unread: Amendment;
  /** The tree before the first edit, and after the latest step. */
  base: string;
  tree: string;
  files: FileOwnership;
  suite: CheckSuite;
  /** Of the latest checks, with the preview as one of them. */
  results: CheckResult[];
  /** Iterations since the last verdict. */
  unjudged: number;
  reviews: ReviewHistory;
  stalls: Stalls;
  scores: ScoreTrend;
  /** Since the last checkpoint: the lanes that have ended, and what landing them changed. */
  lanes: { ended: LaneResult[]; landed: string[]; changed: string[] };
}

export type LoopPlan = Pick<LoopState, 'task' | 'worker'> &
  Partial<Pick<LoopState, 'isText' | 'hasPreview' | 'maxIterations' | 'unread'>> & {
    checks: string[];
    /** Those that a model invented. */
    plannedChecks: string[];
    findsChecks: boolean;
  };

export function newLoop({ checks, plannedChecks, findsChecks, ...plan }: LoopPlan): LoopState {
  const suite = newSuite(findsChecks);
  addChecks(suite, checks);
  addChecks(
    suite,
    plannedChecks.filter((command) => !checks.includes(command)),
    'planned',
  );
  return {
    isText: false,
    hasPreview: false,
    maxIterations: Number.POSITIVE_INFINITY,
    unread: { notes: [], checks: [] },
    ...plan,
    iteration: 0,
    phase: 'new',
    current: {},
    base: '',
    tree: '',
    files: noOwners(),
    suite,
    results: [],
    unjudged: 0,
    reviews: noReviews(),
    stalls: noStalls(),
    scores: { sinceBest: 0 },
    lanes: { ended: [], landed: [], changed: [] },
  };
}

export const hasUnread = ({ unread }: LoopState): boolean => unread.notes.length + unread.checks.length > 0;

export const needsPreview = (loop: LoopState): boolean =>
  loop.hasPreview && loop.iteration > 0 && !loop.current.page && blocking(loop.suite, loop.results).length === 0;
