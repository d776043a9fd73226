import * as z from 'zod';

/** The values that events carry. */

export const outcomeSchema = z.enum(['done', 'limit', 'budget', 'stalled', 'blocked', 'interrupted', 'failed']);
export type Outcome = z.infer<typeof outcomeSchema>;

export interface Conclusion {
  outcome: Outcome;
  reason: string;
}

/** `input` includes `cached`. `cost` is in US dollars, and absent unless the backend reported it. */
export const usageSchema = z.object({
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  cost: z.number().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const criterionSchema = z.object({ id: z.string(), text: z.string() });
export type Criterion = z.infer<typeof criterionSchema>;

const findingSchema = z.object({ id: z.string(), criterion: z.string(), problem: z.string() });
export type Finding = z.infer<typeof findingSchema>;

export const waiverSchema = z.object({ subject: z.string(), why: z.string() });
export type Waiver = z.infer<typeof waiverSchema>;

export const verdictSchema = z.object({
  verdict: z.enum(['DONE', 'IMPROVE', 'REDIRECT', 'BLOCKED']),
  criteria: z.array(z.object({ id: z.string(), met: z.boolean(), evidence: z.string() })),
  findings: z.array(findingSchema),
  waivers: z.array(waiverSchema),
  /** Whether the Evaluator saw real progress since the verdict before. */
  progress: z.boolean().optional(),
  /** From 0 to 1, by dimension. */
  scores: z.record(z.string(), z.number()),
  reason: z.string(),
  summary: z.string(),
  /** A rule about the project that later runs should know. */
  lesson: z.string().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

export const checkResultSchema = z.object({
  command: z.string(),
  /** Named by the user, or found in the project. */
  origin: z.enum(['given', 'found']),
  status: z.enum(['passed', 'failed', 'timed-out']),
  output: z.string(),
  ms: z.number(),
  /** `unchanged`: this tree had passed, so nothing ran. `flaky`: it had failed on this same tree. */
  note: z.enum(['unchanged', 'flaky']).optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

export const failureKindSchema = z.enum([
  'missing',
  'flag',
  'auth',
  'model',
  'billing',
  'unreachable',
  'transient',
  'rate',
  'limit',
  'overflow',
  'silence',
  'cut-off',
  'unreadable',
  'stopped',
]);
export type FailureKind = z.infer<typeof failureKindSchema>;

export const payerSchema = z.enum(['key', 'subscription', 'provider', 'nobody']);
export type Payer = z.infer<typeof payerSchema>;

export const instructionFileSchema = z.object({ path: z.string(), text: z.string() });
export type InstructionFile = z.infer<typeof instructionFileSchema>;

/** What a project holds for its agents beyond the instructions that always apply. Paths are from the repository's root. */
export const agentFilesSchema = z.object({
  /** Instructions for a part of the project: a folder's own, and rules that name paths. */
  scoped: z.array(instructionFileSchema.extend({ globs: z.array(z.string()) })),
  /** The CLIs' settings, and every file of every skill. */
  files: z.array(z.object({ path: z.string(), base64: z.string(), executable: z.boolean() })),
});
export type AgentFiles = z.infer<typeof agentFilesSchema>;

/** One thing to do on a page. It is data, and nothing in it is ever run. */
export const interactionSchema = z.object({
  action: z.enum(['click', 'type', 'hover', 'reload', 'expect']),
  target: z.string().default(''),
  text: z.string().default(''),
});
export type Interaction = z.infer<typeof interactionSchema>;

export const pageEvidenceSchema = z.object({
  /** It did not load, it threw, or a step failed. */
  problem: z.string().optional(),
  loadMs: z.number(),
  consoleErrors: z.array(z.string()),
  failedRequests: z.array(z.string()),
  violations: z.array(z.string()),
  /** Each step that was played, and how it went. */
  steps: z.array(z.string()),
  /** What the page said in the end. */
  text: z.string(),
  screenshots: z.array(z.string().regex(/^[\w-]+\.jpg$/)),
});
export type PageEvidence = z.infer<typeof pageEvidenceSchema>;

export const sourceSchema = z.object({ title: z.string(), url: z.string() });
export type Source = z.infer<typeof sourceSchema>;

/** Where HEAD is. It has no branch when it is detached, and no commit in a new repository. `origin` identifies that commit even once it is amended. */
export const headSchema = z.object({
  branch: z.string().optional(),
  commit: z.string().optional(),
  origin: z.string().optional(),
});
export type Head = z.infer<typeof headSchema>;

export const amendmentSchema = z.object({ notes: z.array(z.string()), checks: z.array(z.string()) });
export type Amendment = z.infer<typeof amendmentSchema>;

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0 };

export function addUsage(total: Usage, more: Usage): Usage {
  const tokens = {
    input: total.input + more.input,
    cached: total.cached + more.cached,
    output: total.output + more.output,
  };
  return total.cost === undefined && more.cost === undefined
    ? tokens
    : { ...tokens, cost: (total.cost ?? 0) + (more.cost ?? 0) };
}
