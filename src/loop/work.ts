import { commandsOf, hasFailed, oldFailuresIn } from '../checks/suite.ts';
import { formatList } from '../i18n/format.ts';
import { presentDiff, presentFiles } from '../roles/diff-evidence.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import { LANGUAGE_NAMES } from '../roles/role.ts';
import { worker, workerPrompt } from '../roles/worker.ts';
import type { LoopContext, TaskKind } from './context.ts';
import { handOverText, lastReviewText } from './reviews.ts';
import { findSuspects } from './suspects.ts';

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
      .map((result) => ({
        ...result,
        mayBeOld: oldFailuresIn(suite, result) !== undefined,
        isRepro: result.origin === 'repro',
      }))
      .sort((a, b) => Number(a.mayBeOld) - Number(b.mayBeOld)),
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

async function evidence(context: LoopContext): ReturnType<TaskKind['evidence']> {
  const { loop, workspace, overflow, agents } = context;
  const { base, tree, files, reviews } = loop;
  const diff = await workspace.diff(base, tree);
  const { suspects, revisions } = await findSuspects(context, diff);
  const focus = { suspects, generated: files.generated, recent: reviews.recent };
  const read = (path: string): Promise<string> => workspace.read(tree, path);
  const parts = [
    `<diff>\n${presentDiff(diff, focus, overflow)}\n</diff>`,
    ...(revisions.length > 0
      ? [
          `<changes_to_its_own_tests>\n${presentDiff(revisions, focus, overflow.under('own-tests'))}\n</changes_to_its_own_tests>`,
        ]
      : []),
    ...(agents.isPromptOnly('evaluator') ? await presentFiles(diff, focus, read) : []),
  ];
  return { suspects, work: parts.join('\n\n') };
}

/** A coding CLI edits the project, and is judged by its diff. */
export const CODING: TaskKind = { worker, evaluator: evaluatorFor, runTurn, evidence };
