import { hasFailed } from '../checks/suite.ts';
import { findTampering } from '../checks/tampering.ts';
import { formatList } from '../i18n/format.ts';
import { presentDiff, presentFiles } from '../roles/diff-evidence.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import { LANGUAGE_NAMES, type Task } from '../roles/role.ts';
import { type WorkerBrief, worker, workerPrompt } from '../roles/worker.ts';
import { takeAmendments } from './amendments.ts';
import type { News, TaskKind } from './task-kind.ts';

const REVIEW_BUDGET = 12_000;

const employ: TaskKind['employ'] = (world, trail, ledger) => {
  const { step, agents, inbox, settings, suite, handouts } = world;
  let conversation: string | undefined;
  let strategy: string | undefined;
  let stoppedIn = world.resumed?.conversation;

  const brief = (task: Task, { reviewed, restored, instruction }: News, isNew: boolean): WorkerBrief => ({
    task,
    language: LANGUAGE_NAMES[settings.lang],
    checks: suite.checks.map(({ command }) => command),
    protect: settings.protect,
    history: ledger.handOver(),
    strategy: isNew ? strategy : undefined,
    failures: trail.results
      .filter(hasFailed)
      .map((result) => ({ ...result, mayBeOld: suite.oldFailureOf(result.command) !== undefined })),
    review: reviewed || isNew ? handouts.fit('review.txt', ledger.review(), REVIEW_BUDGET) : undefined,
    instruction,
    restored: restored && formatList(restored, 50),
  });

  return async (iteration, task, news) => {
    if (news.strategy !== undefined) [conversation, strategy] = [undefined, news.strategy];
    // Each time that the user cuts the turn short, it goes on as another part, with what they had to say.
    for (let part = 0; ; part++) {
      const key = `${iteration}.${part}`;
      await takeAmendments(world, key, task);
      const turn = await step('turn.ended', key, async () => {
        const goesOn = part > 0 || stoppedIn !== undefined;
        [conversation, stoppedIn] = [stoppedIn ?? conversation, undefined];
        return agents.turn(worker, {
          conversation,
          cutShort: inbox.urgent,
          prompt: ({ isNew, after }) =>
            workerPrompt(brief(task, news, isNew), { isNew, resumed: !isNew && (goesOn || after !== undefined) }),
        });
      });
      conversation = turn.conversation || undefined;
      if (!turn.cutShort) return turn.reply;
    }
  };
};

const present: TaskKind['present'] = async (
  { workspace, suite, handouts, isPromptOnly },
  { base, tree, files: { generated } },
  { recent },
) => {
  const diff = await workspace.diff(base, tree);
  const suspects = (await findTampering(workspace, [base, tree], diff, suite.checks)).filter(
    (path) => !generated.has(path),
  );
  const focus = { suspects, generated, recent };
  const files = isPromptOnly('evaluator') ? await presentFiles(diff, focus, (path) => workspace.read(tree, path)) : [];
  return { suspects, work: [`<diff>\n${presentDiff(diff, focus, handouts)}\n</diff>`, ...files].join('\n\n') };
};

/** A coding CLI edits the project, and is judged by its diff. */
export const CODING: TaskKind = { maker: worker, evaluator: evaluatorFor, employ, present };
