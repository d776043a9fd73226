import * as z from 'zod';
import { type Interaction, interactionSchema, type Trial, type Verdict } from '../values.ts';
import { readJsonReply, splitReply } from './json-reply.ts';

const text = z.string().default('');

/** Only `verdict` is required. It comes after the evidence, so that a model has weighed that before it decides. */
export const verdictReplySchema = z.object({
  criteria: z.array(z.object({ id: z.string(), met: z.boolean(), evidence: text })).default([]),
  findings: z
    .array(z.object({ id: text, criterion: text, problem: z.string(), repro: z.string().nullable().default(null) }))
    .default([]),
  run: z
    .array(z.object({ command: z.string(), at: z.enum(['now', 'start']).default('now') }))
    .nullable()
    .default([]),
  waivers: z.array(z.object({ subject: z.string(), why: text })).default([]),
  progress: z.boolean().nullable().default(null),
  scores: z.record(z.string(), z.unknown()).nullish(),
  verdict: z.enum(['DONE', 'IMPROVE', 'REDIRECT', 'BLOCKED']),
  reason: text,
  summary: text,
  lesson: z.string().nullable().default(null),
  steps: z.array(interactionSchema).default([]),
});

/** With `steps` or `run`, the Evaluator asks to see what those do before its verdict counts. */
export type VerdictReply = Verdict & { steps: Interaction[]; run: Pick<Trial, 'command' | 'on'>[] };

const PLAIN_VERDICT = /^(DONE|IMPROVE|REDIRECT|BLOCKED)(?::|[ \t]*\r?$)/gm;
const JSON_VERDICT = /(?<!\\)"verdict"\s*:\s*"([^"]*)"/g;
const DENIAL = /\b(not|Not|NOT)\W+DONE\b/;

const namesIn = (reply: string, pattern: RegExp): string[] => [...reply.matchAll(pattern)].map(([, name = '']) => name);

function readPlain(reply: string, name: string): unknown {
  if (reply.search(PLAIN_VERDICT) !== 0) return undefined;
  const rest = reply.slice(name.length).replace(/^:/, '').trim();
  return { verdict: name, reason: rest, summary: name === 'DONE' ? rest : '' };
}

/** Reads the JSON form or the plain one. Whatever is empty, cut off or says two things has no reading. */
export function readVerdict(message: string): VerdictReply | undefined {
  const reply = message.trim();
  const split = splitReply(reply);
  if (!split) return undefined;
  const inJson = namesIn(reply, JSON_VERDICT);
  const [name, ...others] = new Set([...inJson, ...namesIn(split.prose, PLAIN_VERDICT)]);
  if (name === undefined || others.length > 0 || (name === 'DONE' && DENIAL.test(split.prose))) return undefined;
  const verdict =
    inJson.length > 0
      ? readJsonReply(reply, verdictReplySchema)
      : verdictReplySchema.safeParse(readPlain(reply, name)).data;
  if (!verdict) return undefined;
  const scores = Object.entries(verdict.scores ?? {}).flatMap(([name, score]) =>
    typeof score === 'number' && score >= 0 && score <= 1 ? [[name.toLowerCase(), score]] : [],
  );
  return {
    ...verdict,
    findings: verdict.findings.map(({ repro, ...finding }) =>
      repro?.trim() ? { ...finding, repro: repro.trim() } : finding,
    ),
    run: (verdict.run ?? []).flatMap(({ command, at }) => (command.trim() ? { command: command.trim(), on: at } : [])),
    scores: Object.fromEntries(scores),
    progress: verdict.progress ?? undefined,
    lesson: verdict.lesson || undefined,
  };
}
