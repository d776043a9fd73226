import type { AgentPool } from '../agents/pool.ts';
import type { CheckRunner } from '../checks/runner.ts';
import type { Settings } from '../config/settings.ts';
import type { Emit } from '../events.ts';
import type { FileTimes } from '../git/file-times.ts';
import type { Workspace } from '../git/workspace.ts';
import type { Message } from '../i18n/index.ts';
import type { PageGate } from '../preview/gate.ts';
import type { OverflowFiles } from '../roles/overflow-files.ts';
import type { Adviser, Role } from '../roles/role.ts';
import type { VerdictReply } from '../roles/verdict.ts';
import type { LoopState } from './state.ts';
import type { TurnObserver } from './turn-observer.ts';

/** What differs between making code and making a text. The loop is the same for both. */
export interface TaskKind {
  worker: Role;
  evaluator(settings: Settings): Adviser<VerdictReply>;
  /** Takes one turn at the work, and records its end. */
  runTurn(context: LoopContext): Promise<void>;
  /** The work as a reading role is shown it, and the changed files that need the Evaluator's approval. */
  evidence(context: LoopContext): Promise<{ work: string; suspects: string[] }>;
}

/** The user's hold on a run, as a lane meets it. */
export interface Steering {
  /** Fires when the user wants the turn under way to stop and hear them. */
  readonly urgent: AbortSignal;
  /** Resolves at once unless the run is paused. */
  whenUnpaused(signal: AbortSignal): Promise<void>;
}

/** All that one lane's steps touch. They have no terminal, process or git code of their own. */
export interface LoopContext {
  /** Steps only read it. It changes as they `emit`. */
  readonly loop: LoopState;
  kind: TaskKind;
  settings: Settings;
  emit: Emit;
  /** A notice with a `subject` is given once for that subject. */
  notify(code: string, message: Message, subject?: string): void;
  signal: AbortSignal;
  steering: Steering;
  /** Says whether the question was answered, which is then in the state. */
  waitForAnswer(question: string): Promise<boolean>;
  workspace: Workspace;
  times: FileTimes;
  observer: TurnObserver;
  agents: AgentPool;
  overflow: OverflowFiles;
  findChecks(): string[];
  /** Runs the checks, in a copy that lasts as long as the lane. */
  checks: CheckRunner;
  /** For the Evaluator's commands: a copy that is thrown away, so that they cannot change a later check's result. */
  withTrialCopy<T>(work: (runner: CheckRunner) => Promise<T>): Promise<T>;
  /** Takes the ignored files as they are now for the user's. */
  saveIgnoredFiles(): Promise<void>;
  /** Holds what each check printed before the first edit, and outlasts a stop. */
  baselines: OverflowFiles;
  page?: PageGate;
}
