import type { LoopContext } from './context.ts';

/** Looks at the running page. Its server runs in the real folder, and may write there. */
export async function preview({ loop, page, workspace, emit }: LoopContext): Promise<void> {
  if (!page) throw new Error('A preview is due, and no page is open');
  const { generated, rewritten, user } = loop.files;
  const evidence = await page.survey(loop.iteration);
  const tree = await workspace.snapshot();
  const changes = await workspace.changes(loop.tree, tree);
  const created = changes.flatMap(({ path, status }) => (status === 'added' && !user.has(path) ? path : []));
  const disturbed = changes.flatMap(({ path, status }) =>
    status === 'added' || generated.has(path) || rewritten.has(path) ? [] : path,
  );
  // Keeping the tree that was checked overrules a DONE on this one.
  const judged = disturbed.length > 0 ? loop.tree : tree;
  emit({ type: 'preview', iteration: loop.iteration, ...evidence, created, rewritten: disturbed, tree: judged });
}
