import { NoBackendError } from '../../agents/verify.ts';
import { readUserFile } from '../../config/user-text.ts';
import { UsageError } from '../../errors.ts';
import type { Catalogue } from '../../i18n/index.ts';
import { listProviders } from '../../operations/providers.ts';
import { write } from '../../operations/write.ts';
import { unlessCancelled } from '../../ui/questions.ts';
import type { Action } from '../flags.ts';
import { follow } from '../follow.ts';
import { readGoal } from '../goal.ts';

/** Throws unless Ollama is running and the user agrees to use it. */
async function offerOllama(refusal: NoBackendError, dir: string | undefined, t: Catalogue): Promise<void> {
  const [ollama] = await listProviders({ dir }, 'ollama');
  const advice = new UsageError(
    (t) => `${refusal.say(t)}\n${ollama?.ready ? t.write.ollamaIsRunning : t.write.orAnApi}`,
  );
  if (!ollama?.ready || !process.stdin.isTTY) throw advice;
  const { confirm } = await import('@inquirer/prompts');
  if (!(await unlessCancelled(confirm({ message: t.write.useOllama }, { output: process.stderr })))) throw advice;
}

export const action: Action = async (invocation, t) => {
  const { dir, input, output } = invocation.flags;
  const task = (await readGoal(invocation)) ?? '';
  const draft = input === undefined ? undefined : await readUserFile(input);
  const run = (settings = invocation.settings) =>
    follow({ ...invocation, settings }, t, (options) => write({ ...options, task, draft, output }));
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof NoBackendError)) throw error;
    await offerOllama(error, dir, t);
    return run({ ...invocation.settings, backend: 'ollama' });
  }
};
