import type { Caveat, CheckResult } from '../values.ts';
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
  failures: (CheckResult & { mayBeOld: boolean; isRepro: boolean })[];
  review: string | undefined;
  instruction: string | undefined;
  unmerged: string | undefined;
  restored: string | undefined;
}

export const workerPrompt = (brief: WorkerBrief): string => render(template, brief);

const MAX_CAVEATS = 20;
const MAX_CAVEAT_CHARS = 500;
const LABELS = { assumed: 'ASSUMED', 'not-done': 'NOT DONE' };
const CODE_BLOCK = /^[ \t]*(```|~~~).*?^[ \t]*\1/gms;
const CAVEAT = /^[ \t]*(?:[-*+] |\d+\. )?[*_]*(ASSUMED|NOT DONE)[*_]*:[*_]*(.*)/gm;
const BLOCKED = /^(?:#+ |[ \t]*)\**BLOCKED\**(?::\**|[ \t]*\r?\n)/m;
/** Some models fill in every label. */
const NOTHING = /^(none|nothing|no|n\/a|없음|없습니다|-|)\.?$/i;

/** The question that follows BLOCKED at the start of a line. */
export function blockingQuestion(reply: string): string | undefined {
  const prose = reply.replace(CODE_BLOCK, (block) => ' '.repeat(block.length));
  const opening = BLOCKED.exec(prose);
  const question = opening ? reply.slice(opening.index + opening[0].length).trim() : '';
  return NOTHING.test(question.split('\n')[0]?.trim() ?? '') ? undefined : question;
}

export const caveatsIn = (reply: string): Caveat[] =>
  [...reply.replace(CODE_BLOCK, '').matchAll(CAVEAT)].flatMap(([, label, said = '']) => {
    const text = structuredClone(said.trim().slice(0, MAX_CAVEAT_CHARS).toWellFormed());
    return NOTHING.test(text) ? [] : { kind: label === LABELS.assumed ? 'assumed' : 'not-done', text };
  });

export const caveatLines = (caveats: Caveat[] = []): string[] =>
  caveats.map(({ kind, text }) => `${LABELS[kind]}: ${text}`);

/** The latest, each once. */
export function withCaveats(known: Caveat[] | undefined, added: Caveat[]): Caveat[] {
  const byText = new Map([...(known ?? []), ...added].map((caveat) => [caveat.kind + caveat.text, caveat]));
  return [...byText.values()].slice(-MAX_CAVEATS);
}
