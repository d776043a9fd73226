import which from 'which';
import { readLayers } from '../../config/layers.ts';
import { resolveProjectDir } from '../../config/paths.ts';
import type { Action } from '../flags.ts';
import { openShell } from '../follow.ts';

/** Looks only at PATH, since starting a CLI to see its login would hold up the prompt. The first goal finds that out. */
const anyCliInstalled = (): boolean =>
  ['codex', 'claude', 'gemini'].some((name) => which.sync(name, { nothrow: true }));

export const action: Action = async (invocation, t) => {
  const dir = resolveProjectDir(invocation.flags.dir ?? '.');
  const namesBackend = [...(await readLayers(dir, process.env)), invocation.settings].some(
    (layer) => layer.backend ?? layer.workerBackend,
  );
  if (!namesBackend && !anyCliInstalled()) {
    const choice = await (await import('../../ui/first-run.ts')).guideSetUp(dir, t);
    if (choice === 'demo') return (await import('./demo.ts')).action(invocation, t);
    if (choice === 'leave') return 0;
  }
  return (await openShell(invocation, t)).converse();
};
