import type { CheckResult } from '../values.ts';
import template from './prompts/worker.txt?raw';
import { render } from './render.ts';
import type { Role, Task } from './role.ts';

export const worker: Role = {
  name: 'worker',
  access: 'write',
  tools: 'all',
  keepsConversation: true,
  keepsProgress: true,
};

export interface WorkerBrief {
  task: Task;
  /** The conversation knows nothing of earlier turns; or it does, and its last one was cut off. */
  isNew: boolean;
  resumed: boolean;
  language: string;
  checks: string[];
  protect: string[];
  confined: boolean;
  offline: boolean;
  /** What earlier conversations did, for one that takes over. */
  history: string;
  strategy: string | undefined;
  failures: (CheckResult & { mayBeOld: boolean })[];
  review: string | undefined;
  instruction: string | undefined;
  unmerged: string | undefined;
  restored: string | undefined;
}

export const workerPrompt = (brief: WorkerBrief): string => render(template, brief);

/** The question in a reply that opens with BLOCKED. */
export function blockingQuestion(reply: string): string | undefined {
  const opening = /^\s*\**BLOCKED\**(?::\**|[ \t]*\r?\n)/.exec(reply);
  return (opening && reply.slice(opening[0].length).trim()) || undefined;
}
