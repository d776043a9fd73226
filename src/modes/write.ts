import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { takeAmendments } from '../loop/amendments.ts';
import type { TaskKind } from '../loop/task-kind.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import critic from '../roles/prompts/critic-of-text.txt?raw';
import { situationPrompt } from '../roles/situation.ts';
import { revise, writer } from '../roles/writer.ts';
import { clip } from '../text/clip.ts';

export const DRAFT = 'draft.md';

const MAX_QUOTED_CHARS = 300;
const failedEditsSchema = z.array(z.object({ find: z.string(), matches: z.number() }));

const employ: TaskKind['employ'] = (world, trail, ledger) => {
  const { step, agents, workspace, t } = world;
  let failedEdits = '';

  return async (iteration, task, { strategy }) => {
    await takeAmendments(world, String(iteration), task);
    const { value } = await step('advice', `writer.${iteration}`, async () => {
      // From the checkpoint and not from the file, so that a turn taken again after a crash starts from the same draft.
      const draft = await workspace.read(trail.tree, DRAFT);
      const prompt = situationPrompt(
        { task, review: ledger.review() },
        { draft, plan: strategy, edits_that_failed: failedEdits },
      );
      const { text, failed } = revise(draft, await agents.consult(writer, prompt));
      await writeFile(join(workspace.dir, DRAFT), text);
      return { role: writer.name, value: failed, text: failed.length > 0 ? t.write.editsFailed(failed.length) : '' };
    });
    const lines = failedEditsSchema
      .parse(value)
      .map(
        ({ find, matches }) => `Found ${matches === 0 ? 'nowhere' : 'more than once'}: ${clip(find, MAX_QUOTED_CHARS)}`,
      );
    failedEdits = lines.join('\n');
    return undefined;
  };
};

/** A Writer revises one text, and is judged by the whole of it. */
export const WRITING: TaskKind = {
  maker: writer,
  evaluator: (settings) => ({ ...evaluatorFor(settings), system: critic }),
  plansEveryRound: true,
  employ,
  present: async ({ workspace }, { tree }) => ({
    suspects: [],
    work: `<draft>\n${await workspace.read(tree, DRAFT)}</draft>`,
  }),
};
