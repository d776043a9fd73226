import { commandsOf, hasFailed, oldFailureOf } from '../checks/suite.ts';
import { findTampering } from '../checks/tampering.ts';
import { formatList } from '../i18n/format.ts';
import { presentDiff, presentFiles } from '../roles/diff-evidence.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import { LANGUAGE_NAMES } from '../roles/role.ts';
import { worker, workerPrompt } from '../roles/worker.ts';
import type { LoopContext, TaskKind } from './context.ts';
import { handOverText, lastReviewText } from './reviews.ts';

const REVIEW_BUDGET = 12_000;

/** `isNew` for a conversation that knows nothing of earlier turns. */
function promptFor({ loop, settings, overflow }: LoopContext, isNew: boolean): string {
  const { task, suite, results, reviews, current } = loop;
  const { reviewed, instruction, unmerged, restored } = loop.worker.brief ?? {};
  return workerPrompt({
    task,
    isNew,
    resumed: !isNew && current.wasCutOff === true,
    language: LANGUAGE_NAMES[settings.lang],
    checks: commandsOf(suite),
    protect: settings.protect,
    confined: !settings.noSandbox,
    offline: settings.offline,
    history: handOverText(reviews),
    strategy: isNew ? loop.worker.strategy : undefined,
    failures: results
      .filter(hasFailed)
      .map((result) => ({ ...result, mayBeOld: oldFailureOf(suite, result.command) !== undefined })),
    review: reviewed || isNew ? overflow.fit('review.txt', lastReviewText(reviews), REVIEW_BUDGET) : undefined,
    instruction,
    unmerged,
    restored: restored && formatList(restored, 50),
  });
}

/** A turn that the user cuts short is recorded as that, and `next` has it go on with what they had to say. */
async function runTurn(context: LoopContext): Promise<void> {
  const { loop, agents, steering, emit } = context;
  const turn = await agents.agentFor(worker, loop.worker.assignment).takeTurn({
    conversation: loop.worker.conversation,
    cutShort: steering.urgent,
    prompt: ({ isNew }) => promptFor(context, isNew),
  });
  emit({ type: 'turn.ended', ...turn });
}

async function evidence({ loop, workspace, overflow, agents }: LoopContext): ReturnType<TaskKind['evidence']> {
  const { base, tree, suite, files, reviews } = loop;
  const diff = await workspace.diff(base, tree);
  const tampered = await findTampering(workspace, [base, tree], diff, [...suite.checks.values()]);
  const suspects = tampered.filter((path) => !files.generated.has(path));
  const focus = { suspects, generated: files.generated, recent: reviews.recent };
  const read = (path: string): Promise<string> => workspace.read(tree, path);
  const contents = agents.isPromptOnly('evaluator') ? await presentFiles(diff, focus, read) : [];
  return { suspects, work: [`<diff>\n${presentDiff(diff, focus, overflow)}\n</diff>`, ...contents].join('\n\n') };
}

/** A coding CLI edits the project, and is judged by its diff. */
export const CODING: TaskKind = { worker, evaluator: evaluatorFor, runTurn, evidence };
