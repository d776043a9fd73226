import type { AgentPool } from '../agents/pool.ts';
import type { CheckSuite } from '../checks/suite.ts';
import type { Settings } from '../config/settings.ts';
import type { EventOf, Lane } from '../events.ts';
import type { Workspace } from '../git/workspace.ts';
import type { Catalogue, Message } from '../i18n/index.ts';
import type { PageGate } from '../preview/gate.ts';
import type { OverflowFiles } from '../roles/overflow-files.ts';
import type { InboxReader } from '../run/control.ts';
import type { TurnObserver } from './turn-observer.ts';

/** Puts a question to the user. `undefined` when nobody is there to answer. */
export type Ask = (question: string, signal: AbortSignal) => Promise<string | undefined>;

/** What a resumed run has to know that no step of its journal replays. */
export interface Resumption {
  /** The tree that an unfinished Worker turn's further changes count from. */
  from: string | undefined;
  /** What that turn had changed when it was stopped. */
  rescued: EventOf<'checkpoint'> | undefined;
  /** The conversation that it was stopped in. */
  conversation: string | undefined;
  /** Paths that the user changed during this stop or an earlier one. */
  edited: string[];
  /** What had changed when a crash cut the run off, by a hand that nobody saw. */
  unseen: string[];
}

/** All that the loop touches. It has no terminal, process or git code of its own. */
export interface LoopContext extends Lane {
  settings: Settings;
  t: Catalogue;
  workspace: Workspace;
  observer: TurnObserver;
  suite: CheckSuite;
  page?: PageGate;
  agents: AgentPool;
  handouts: OverflowFiles;
  inbox: InboxReader;
  ask: Ask;
  /** Whether a role is played by a model that sees nothing but its prompt. */
  isPromptOnly(role: string): boolean;
  notify(code: string, message: Message): void;
  signal: AbortSignal;
  resumed?: Resumption;
}
