import type { Settings } from '../config/settings.ts';
import type { Adviser, Role, Task } from '../roles/role.ts';
import type { VerdictReply } from '../roles/verdict.ts';
import type { LoopContext } from './context.ts';
import type { Ledger } from './reviews.ts';
import type { Trail } from './trail.ts';

/** What the Worker hears next, besides the criteria and the failed checks. */
export interface News {
  /** There is a verdict that it has not seen. */
  reviewed?: boolean;
  /** Starts a new conversation. */
  strategy?: string;
  /** Anything else that it has to do in this turn. */
  instruction?: string;
  restored?: string[];
}

/** Takes one turn at the work, and returns what it had to say. */
export type Maker = (iteration: number, task: Task, news: News) => Promise<string | undefined>;

/** What differs between making code and making a text. The loop is the same for both. */
export interface TaskKind {
  maker: Role;
  evaluator(settings: Settings): Adviser<VerdictReply>;
  /** Whether the Strategist plans every round after the first, and not only at a dead end. */
  plansEveryRound?: boolean;
  employ(world: LoopContext, trail: Trail, ledger: Ledger): Maker;
  /** The work as a reading role is shown it, and the changed files that need the Evaluator's approval. */
  present(world: LoopContext, trail: Trail, ledger: Ledger): Promise<{ work: string; suspects: string[] }>;
}
