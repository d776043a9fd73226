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

const findingSchema = z.object({
  id: z.string(),
  criterion: z.string(),
  problem: z.string(),
  repro: z.string().optional(),
});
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

const names = z.array(z.string());

/** A check's tests. Those that pass are named only once in a run, so that a large suite does not fill the journal. */
const testResultsSchema = z.object({
  runners: names,
  passed: z.number(),
  skipped: z.number(),
  failing: names,
  /** Ran for the first time. */
  first: names,
  /** Ran before, and are skipped or gone. Empty while a failure blocks, since that may be why. */
  missing: names,
  /** Failed before the first edit, and pass. */
  fixed: names,
  /** Failed, and then passed on the same files. */
  flaky: names,
});
export type TestResults = z.infer<typeof testResultsSchema>;

export const checkResultSchema = z.object({
  command: z.string(),
  /** Named by the user, found in the project, invented by the Planner, or the reproduction of a finding. */
  origin: z.enum(['given', 'found', 'planned', 'repro']),
  status: z.enum(['passed', 'failed', 'timed-out']),
  /** What failed, or the end of what a passing check printed. */
  output: z.string(),
  ms: z.number(),
  /** `unchanged`: this tree had passed, so nothing ran. `flaky`: it had failed on this same tree. */
  note: z.enum(['unchanged', 'flaky']).optional(),
  tests: testResultsSchema.optional(),
  /** Its failure cannot count as an old one: it did not start, ran no test, or fails in a new way. */
  mustFix: z.boolean().optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

/** A test that the run added, and how it does on the starting code. */
export const addedTestSchema = z.object({ name: z.string(), before: z.enum(['failed', 'passed', 'unknown']) });
export type AddedTest = z.infer<typeof addedTestSchema>;

/** A command that the Evaluator had run, on the files as they are or as they were at the start. */
export const trialSchema = z.object({
  command: z.string(),
  on: z.enum(['now', 'start']),
  status: checkResultSchema.shape.status,
});
export type Trial = z.infer<typeof trialSchema>;

/** What the Worker says that it assumed, or left undone. */
export const caveatSchema = z.object({ kind: z.enum(['assumed', 'not-done']), text: z.string() });
export type Caveat = z.infer<typeof caveatSchema>;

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
