import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { catalogues } from '../i18n/index.ts';
import type { LoopContext, TaskKind } from '../loop/context.ts';
import { lastReviewText } from '../loop/reviews.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import critic from '../roles/prompts/critic-of-text.txt?raw';
import { situationPrompt } from '../roles/situation.ts';
import { revise, writer } from '../roles/writer.ts';
import { clip } from '../text/clip.ts';

export const DRAFT = 'draft.md';

const MAX_QUOTED_CHARS = 300;
const failedEditsSchema = z.array(z.object({ find: z.string(), matches: z.number() })).catch([]);

async function runTurn({ loop, agents, workspace, settings, emit }: LoopContext): Promise<void> {
  const { task, reviews, worker } = loop;
  const draft = await workspace.read(loop.tree, DRAFT);
  const unmatched = failedEditsSchema
    .parse(worker.failedEdits)
    .map(
      ({ find, matches }) => `Found ${matches === 0 ? 'nowhere' : 'more than once'}: ${clip(find, MAX_QUOTED_CHARS)}`,
    );
  const prompt = situationPrompt(
    { task, review: lastReviewText(reviews) },
    { draft, plan: worker.brief?.strategy, edits_that_failed: unmatched.join('\n') },
  );
  const { text, failed } = revise(draft, await agents.consult(writer, prompt));
  await writeFile(join(workspace.dir, DRAFT), text);
  const remark = failed.length > 0 ? catalogues[settings.lang].write.editsFailed(failed.length) : '';
  emit({ type: 'advice', role: writer.name, topic: 'draft', value: failed, text: remark });
}

/** A Writer revises one text, and is judged by the whole of it. */
export const WRITING: TaskKind = {
  worker: writer,
  evaluator: (settings) => ({ ...evaluatorFor(settings), system: critic }),
  runTurn,
  evidence: async ({ loop, workspace }) => ({
    suspects: [],
    work: `<draft>\n${await workspace.read(loop.tree, DRAFT)}</draft>`,
  }),
};
