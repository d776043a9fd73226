import * as z from 'zod';
import {
  addedTestSchema,
  amendmentSchema,
  caveatSchema,
  checkResultSchema,
  criterionSchema,
  failureKindSchema,
  headSchema,
  instructionFileSchema,
  interactionSchema,
  outcomeSchema,
  pageEvidenceSchema,
  payerSchema,
  sourceSchema,
  trialSchema,
  type Usage,
  usageSchema,
  verdictSchema,
  waiverSchema,
} from './values.ts';

/** Everything that happens in a run is one of these events. The screen, `--json`, the journal and reports all read them. */

const paths = z.array(z.string());
const somePaths = paths.optional();
const iteration = z.number();
const writing = z.object({ output: z.string().optional(), fromDraft: z.boolean() }).optional();
const turn = { role: z.string(), backend: z.string(), usage: usageSchema, ms: z.number() };

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    type: z.literal(type),
    /** Milliseconds since the epoch. */
    at: z.number(),
    /** Absent on the main lane. */
    lane: z.string().optional(),
    ...shape,
  });

export const durableEventSchema = z.discriminatedUnion('type', [
  event('run.started', {
    /** The journal's format version. */
    format: z.number(),
    run: z.string().regex(/^\w[\w-]*$/),
    dir: z.string(),
    goal: z.string(),
    criteria: z.array(criterionSchema),
    /** Background for every role, such as a plan's steps or what the run before this one did. */
    context: z.string().optional(),
    /** A plan's checks, which run beside the project's own. */
    checks: z.array(z.string()),
    /** Those of them that the Planner invented, which the Evaluator may drop. */
    plannedChecks: z.array(z.string()).optional(),
    /** A plan's steps for the previewed page. */
    interactions: z.array(interactionSchema),
    settings: z.record(z.string(), z.unknown()),
    instructions: z.array(instructionFileSchema),
    personas: z.record(z.string(), z.string()),
    /** Paths that the user had not committed; recorded for `--commit` alone. */
    uncommitted: paths,
    /** What git ignored, from the repository's root. */
    ignored: paths.optional(),
    head: headSchema.optional(),
    /** The time that the Planner took, before the run began. */
    planningMs: z.number().optional(),
    /** Present when the run improves a text. */
    writing,
  }),
  event('run.resumed', {
    /** The format of the events from here on. */
    format: z.number(),
    run: z.string(),
    settings: z.record(z.string(), z.unknown()),
    /** Paths that the user changed while the run was stopped. */
    edited: paths,
    /** The files as they are now. Absent if a turn was cut off, whose edits the next checkpoint has to show. */
    tree: z.string().optional(),
    /** Present if the user has accepted that HEAD is now here. */
    head: headSchema.optional(),
    writing,
    /** The totals so far. */
    iterations: z.number(),
    usage: usageSchema,
  }),
  event('role.ready', { role: z.string(), backend: z.string(), model: z.string().optional(), payer: payerSchema }),
  event('notice', { code: z.string(), text: z.string() }),
  event('iteration.started', {
    iteration,
    tree: z.string(),
    /** Paths that changed since the last iteration through no turn and no check. */
    edited: paths,
  }),
  /** What the user sent, as it arrived. An `amendment` takes all that has arrived into a lane's task. */
  event('message', amendmentSchema.shape),
  event('amendment', amendmentSchema.shape),
  event('turn.ended', { ...turn, conversation: z.string(), reply: z.string(), cutShort: z.boolean().optional() }),
  event('turn.failed', { ...turn, kind: failureKindSchema, message: z.string(), conversation: z.string().optional() }),
  event('wait.started', { role: z.string(), cause: z.enum(['retry', 'limit']), until: z.number() }),
  event('checkpoint', {
    iteration,
    tree: z.string(),
    /** What the turn changed, and a digest of that change that an exact reversal cancels. */
    changed: paths,
    digest: z.string().regex(/^[\da-f]+$/),
    /** What the user changed during the turn. */
    edited: somePaths,
    /** Those of `changed` that the user could have changed just as well. */
    doubtful: somePaths,
    /** Those of `changed` that are the checks' own output after all, if the checks now write them again. */
    provisional: somePaths,
    /** Protected paths that were put back. */
    restored: paths,
    /** The turn did not finish, and will be taken again. */
    unfinished: z.boolean().optional(),
  }),
  event('checks.ended', {
    iteration,
    results: z.array(checkResultSchema),
    /** The tree that was checked, with any lock file that the checks refreshed, and what the user saved meanwhile. */
    tree: z.string(),
    edited: somePaths,
    /** The files that the checks make, and those of the Worker's that they write anew. */
    created: paths,
    rewritten: somePaths,
    /** Test files in which the Worker changed what it had itself added. */
    revised: somePaths,
  }),
  event('tests.tried', { iteration, tests: z.array(addedTestSchema) }),
  event('trial', { iteration, ...trialSchema.shape, output: z.string() }),
  event('preview', {
    iteration,
    ...pageEvidenceSchema.shape,
    /** The tree once the server had run, and the files that it added. Absent for steps that the Evaluator asked for. */
    tree: z.string().optional(),
    created: somePaths,
    rewritten: somePaths,
  }),
  event('sources', { query: z.string(), sources: z.array(sourceSchema) }),
  event('verdict', {
    iteration,
    ...verdictSchema.shape,
    /** The weighted mean of the scores; absent unless every dimension was scored. */
    total: z.number().optional(),
    /** Why the Evaluator's DONE did not count. */
    overruled: z
      .enum(['unmet', 'incomplete', 'checks', 'tests-changed', 'score', 'tree-changed', 'steered'])
      .optional(),
    /** The findings' reproductions that were seen to fail, and so join the checks. */
    reproduced: z.array(checkResultSchema).optional(),
  }),
  /** A DONE that no longer holds as the run is about to end. */
  event('done.revoked', { iteration, cause: z.enum(['tree-changed', 'steered']) }),
  event('stall', { iteration, cause: z.enum(['no-change', 'same-output', 'same-findings']) }),
  event('advice', {
    role: z.string(),
    /** Which of the role's jobs this was and, where several ran at once, about what. */
    topic: z.string(),
    about: z.string().optional(),
    /** The role's reply, and the same in words. Absent and empty if the role failed. */
    value: z.unknown().optional(),
    text: z.string(),
  }),
  event('restored', {
    checkpoint: z.number(),
    tree: z.string(),
    edited: paths,
    /** The checkpoint that holds what was replaced. */
    undo: z.string().optional(),
  }),
  event('lane.started', { title: z.string() }),
  event('lane.ended', {
    name: z.string(),
    title: z.string(),
    outcome: outcomeSchema,
    reason: z.string(),
    iterations: z.number(),
    /** The trees that it began and ended with, and the paths that its Worker changed. */
    base: z.string(),
    tree: z.string(),
    paths,
    /** No check stands in its way. */
    passed: z.boolean(),
    checksPassed: z.number(),
    met: z.number(),
    caveats: z.array(caveatSchema).optional(),
    total: z.number().optional(),
  }),
  event('landed', {
    name: z.string(),
    tree: z.string(),
    changed: paths,
    edited: paths,
    /** The paths that were left as they were, and the lane's patch for them. */
    conflicts: paths,
    unmerged: z.string(),
  }),
  event('answer', { question: z.string(), answer: z.string() }),
  event('run.ended', {
    run: z.string(),
    outcome: outcomeSchema,
    iterations: z.number(),
    /** The Evaluator's reason, the question that blocks the run, or what stopped it. */
    reason: z.string(),
    summary: z.string(),
    /** The Worker's last reply, when that turn changed nothing. */
    reply: z.string().optional(),
    files: z.object({ added: paths, changed: paths, deleted: paths }),
    checks: z.array(checkResultSchema.pick({ command: true, status: true, note: true })),
    /** Absent if no check reported its tests. */
    tests: z
      .object({
        passed: z.number(),
        failed: z.number(),
        skipped: z.number(),
        added: z.array(addedTestSchema),
        fixed: z.array(z.string()),
        flaky: z.array(z.string()),
      })
      .optional(),
    /** The checks that named no test, and were judged by their exit codes. */
    byExitCode: z.array(z.string()).optional(),
    trials: z.array(trialSchema).optional(),
    caveats: z.array(caveatSchema).optional(),
    waivers: z.array(waiverSchema),
    /** The latest total scores, oldest first. */
    scores: z.array(z.number()),
    /** The checkpoint worth keeping, when the run ended short. */
    best: z.number().optional(),
    commit: z.string().optional(),
    /** Why the commit that was asked for was refused. */
    notCommitted: z.string().optional(),
    /** Files that count as the Worker's, though the user could have changed them just as well. */
    doubtful: somePaths,
    /** Of a run that improves a text: its best draft, and where that was saved. */
    text: z.string().optional(),
    draft: z
      .object({ iteration: z.number().optional(), path: z.string().optional(), backup: z.string().optional() })
      .optional(),
    tree: z.string().optional(),
    usage: usageSchema,
    ms: z.number(),
  }),
]);

/** Goes to the journal. */
export type DurableEvent = z.infer<typeof durableEventSchema>;

/** What an agent does during a turn. */
export type Activity =
  | { type: 'text'; text: string }
  | { type: 'tool.started'; id: string; kind: 'run' | 'read' | 'edit' | 'other'; title: string }
  | { type: 'tool.ended'; id: string; failed: boolean; output: string }
  | { type: 'usage'; usage: Usage };

/** Goes to the screen and the capped log only. */
export type LiveEvent = { at: number; lane?: string } & (
  | (Activity & { role: string })
  | { type: 'turn.started'; role: string; backend: string }
  | { type: 'check.started'; command: string }
);

export type ForgeEvent = DurableEvent | LiveEvent;
export type EventOf<Type extends ForgeEvent['type']> = Extract<ForgeEvent, { type: Type }>;

/** An event as its source states it, before it is stamped with a time and a lane. */
export type Unstamped<Event = ForgeEvent> = Event extends unknown ? Omit<Event, 'at'> : never;
export type Emit = (event: Unstamped) => void;

export type LaneResult = EventOf<'lane.ended'>;
