import { foundNoTests } from '../checks/run.ts';
import { blocking, type Check, hasFailed, resultOn } from '../checks/suite.ts';
import type { CheckResult } from '../values.ts';
import type { LoopContext } from './context.ts';

const OUTPUT_BUDGET = 6000;
/** A file's time comes from a coarse clock, which runs behind ours. */
const CLOCK_GRAIN_MS = 5;

/** The files after something other than an agent has run in them. */
interface Aftermath {
  tree: string;
  created: string[];
  /** Files that were there before, and changed unexpectedly. */
  disturbed: string[];
}

async function aftermath({ loop, workspace, times }: LoopContext, before: string, since: number): Promise<Aftermath> {
  const { generated, rewritten, user } = loop.files;
  const tree = await workspace.snapshot();
  const changes = await workspace.changes(before, tree);
  const provisional = loop.current.checkpoint?.provisional ?? [];
  const remade = new Set(provisional.filter((path) => times.changedAt(path).at >= since - CLOCK_GRAIN_MS));
  const isExpected = (path: string): boolean => generated.has(path) || rewritten.has(path) || remade.has(path);
  return {
    tree,
    created: [...remade, ...changes.flatMap(({ path, status }) => (status === 'added' && !user.has(path) ? path : []))],
    disturbed: changes.flatMap(({ path, status }) => (status === 'added' || isExpected(path) ? [] : path)),
  };
}

async function runChecks(context: LoopContext, tree: string): Promise<CheckResult[]> {
  const { loop, overflow, emit, notify } = context;
  const { suite } = loop;
  const known = [...suite.checks.values()];
  const stored = known.flatMap(({ command }) => resultOn(suite, tree, command) ?? []);
  if (stored.length > 0 && stored.length === known.length && !stored.some(hasFailed))
    return stored.map((result) => ({ ...result, ms: 0, note: result.note ?? 'unchanged' }));

  const searches = suite.finds && !known.some(({ origin }) => origin === 'found');
  const found = searches ? context.findChecks().filter((command) => !suite.checks.has(command)) : [];
  const checks: Check[] = [...known, ...found.map((command) => ({ command, origin: 'found' as const }))];
  const results: CheckResult[] = [];
  for (const [index, { command, origin }] of checks.entries()) {
    emit({ type: 'check.started', command });
    const started = Date.now();
    const ran = await context.runCheck(command);
    if (found.includes(command) && foundNoTests(ran)) continue;
    if (found.includes(command)) notify('check-found', (t) => t.notice.checkFound(command), command);
    const earlier = resultOn(suite, tree, command);
    results.push({
      command,
      origin,
      status: ran.status,
      ms: Date.now() - started,
      output: hasFailed(ran) ? overflow.fit(`check-${index + 1}.log`, ran.output.trim(), OUTPUT_BUDGET) : '',
      ...(earlier && hasFailed(earlier) && !hasFailed(ran) && { note: 'flaky' }),
    });
  }
  return results;
}

async function runOnce(context: LoopContext, tree: string): Promise<Aftermath & { results: CheckResult[] }> {
  const since = Date.now();
  const results = await runChecks(context, tree);
  return {
    results,
    ...(results.length > 0 ? await aftermath(context, tree, since) : { tree, created: [], disturbed: [] }),
  };
}

export async function check(context: LoopContext): Promise<void> {
  const { loop, emit } = context;
  const { iteration } = loop;
  const { disturbed, ...first } = await runOnce(context, loop.tree);
  if (iteration === 0 || disturbed.length === 0 || blocking(loop.suite, first.results).length > 0)
    return emit({ type: 'checks.ended', iteration, ...first });

  // The user may have saved a file after the checks had read it, so that pass says nothing of the tree.
  const { disturbed: again, ...second } = await runOnce(context, first.tree);
  const rewritten = again.filter((path) => disturbed.includes(path));
  emit({ type: 'checks.ended', iteration, ...second, created: [...first.created, ...second.created], rewritten });
}

export async function preview(context: LoopContext): Promise<void> {
  const { loop, page, emit } = context;
  if (!page) throw new Error('A preview is due, and no page is open');
  const since = Date.now();
  const evidence = await page.survey(loop.iteration);
  const { tree, created, disturbed } = await aftermath(context, loop.tree, since);
  // Keeping the tree that was checked overrules a DONE on this one.
  const judged = disturbed.length > 0 ? loop.tree : tree;
  emit({ type: 'preview', iteration: loop.iteration, ...evidence, created, rewritten: disturbed, tree: judged });
}
