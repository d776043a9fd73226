import type * as z from 'zod';
import type { Activity } from '../events.ts';
import type { Message } from '../i18n/index.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import type { Access } from '../sandbox/path-rules.ts';
import type { Policy } from '../sandbox/policy.ts';
import type { Processes } from '../sandbox/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { AgentFiles, FailureKind, InstructionFile, Payer, Usage } from '../values.ts';

/** A folder made ready for agents and checks to work in. */
export interface AgentEnvironment {
  dir: string;
  root: string;
  /** Every `.git` of the project, and protected paths that no checkpoint holds. */
  readOnly: string[];
  sandbox: Sandbox;
  processes: Processes;
  /** The project's AGENTS.md, CLAUDE.md and GEMINI.md as they were before the first edit. */
  instructions: InstructionFile[];
  /** Its other files for agents, from the same moment. Absent where the work concerns no project. */
  agentFiles?: AgentFiles;
  /** Files for the agents to read, which none can write. Deleted when this process ends. */
  promptFolder: string;
  /** A backend's own files. Kept for `resume`. */
  state: string;
  confinement: Confinement;
  policies: Record<Access, Policy>;
  personas: Record<string, string>;
  /** What the user has opened, beyond the sandbox's own rules. */
  opened: { allowMcp: string[]; trustProject: boolean };
}

export interface RoleProperties {
  /** Which sandbox its commands run in. */
  access: Access;
  /** With `reading`, it gets a backend's tools for reading and no others, and its system prompt replaces the vendor's. */
  tools: 'all' | 'reading';
  /** Later turns continue its conversation. Otherwise each starts a new one. */
  keepsConversation: boolean;
  /** What a failed attempt did is still there, so one that got further is not counted against it. */
  keepsProgress: boolean;
}

/** All that a backend needs to know in order to play one role. */
export interface RoleSetup extends AgentEnvironment, RoleProperties {
  role: string;
  policy: Policy;
  system?: string;
  /** The shape of the reply, for backends that can ask for one. */
  schema?: z.ZodType;
  model?: string;
  effort?: string;
  temperature?: number;
  topP?: number;
  /** In tokens. */
  maxOutput?: number;
  /** How long a turn may be silent, in milliseconds. */
  timeout: number;
  /** The role is asked in most iterations, so its next conversation is worth opening ahead. */
  frequent: boolean;
  /** A read-only role may use the backend's own web search. */
  research: boolean;
  /** Report cost during a turn, and not only at its end. */
  meterCost: boolean;
}

export type TurnEvent =
  | Activity
  /** The turn's usage so far, which corrects the sum of the `usage` events. */
  | { type: 'total'; usage: Partial<Usage> }
  /** The CLI is about to retry a request by itself. */
  | { type: 'retrying'; failure: TurnFailure }
  /** Nothing to show, but the model is at work. */
  | { type: 'alive' };

export type Report = (event: TurnEvent) => void;

export interface Image {
  mediaType: string;
  base64: string;
}

export interface Conversation {
  /** What `open` takes to continue this conversation later. Empty if it cannot be continued. */
  readonly id: string;
  readonly payer: Payer;
  /** Resolves to the final message, or rejects with a `TurnFailure`. */
  turn(prompt: string, report: Report, images?: Image[]): Promise<string>;
  /** Also ends a turn that is under way, with its commands. */
  close(): Promise<void>;
}

/** One role's link to a backend. It has one conversation open at a time. */
export interface Connection {
  /** Verifies the login without a model call. Rejects with a `TurnFailure`. */
  open(resume?: string): Promise<Conversation>;
  models?(): Promise<string[]>;
  close?(): Promise<void>;
}

export interface Backend {
  name: string;
  /** A model with no tools. It sees only its prompt, needs no sandbox, and cannot be a code run's Worker. */
  promptOnly?: boolean;
  reportsCost?: boolean;
  enforcesOffline?: boolean;
  /** How late it may announce a tool call, in milliseconds. Without it, the whole of its turn counts as one. */
  toolLagMs?: number;
  /** The commands that fix a missing program and a missing login. */
  install?: string;
  login?: string;
  /** Tells of the MCP servers, connectors and hooks that this backend would have alone, and that its Worker goes without. */
  leftOut?(environment: AgentEnvironment, payer?: Payer): Message[];
  connect(setup: RoleSetup): Connection;
}

/** Made from a backend's error events only, never from what a model or a tool printed. */
export class TurnFailure extends Error {
  override name = 'TurnFailure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    /** When a limit lifts, in milliseconds since the epoch. */
    readonly resetsAt?: number,
  ) {
    super(message);
  }
}

const KIND_BY_STATUS: Record<number, FailureKind> = {
  401: 'auth',
  402: 'billing',
  403: 'auth',
  404: 'model',
  413: 'overflow',
  429: 'rate',
};

export const kindOfStatus = (status: number | null | undefined): FailureKind =>
  KIND_BY_STATUS[status ?? 0] ?? 'transient';
