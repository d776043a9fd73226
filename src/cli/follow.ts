import { readLayers } from '../config/layers.ts';
import type { Catalogue } from '../i18n/index.ts';
import { RunControl } from '../run/control.ts';
import type { RunOptions, RunResult } from '../run/options.ts';
import type { Shell } from '../ui/shell/shell.ts';
import { whileListening } from '../ui/signals.ts';
import { EXIT_CODES } from './exit-codes.ts';
import type { Invocation } from './flags.ts';

export const hasScreen = (): boolean => Boolean(process.stdout.isTTY) && process.env.TERM !== 'dumb';

/** The first signal stops the run in good order. The second exits at once, and the guard ends what was running. */
function stoppingAtSignal<T>(t: Catalogue, control: RunControl, work: () => Promise<T>): Promise<T> {
  let signals = 0;
  const onSignal = (): void => {
    if (++signals > 1) process.exit(EXIT_CODES.interrupted);
    process.stderr.write(`${t.run.stopping}\n`);
    control.stop();
  };
  return whileListening(onSignal, work);
}

export async function openShell({ flags: { dir = '.' }, settings }: Invocation, t: Catalogue): Promise<Shell> {
  const [{ Shell }, layers] = await Promise.all([import('../ui/shell/shell.ts'), readLayers(dir, process.env)]);
  const ascii = [...layers, settings].findLast((layer) => layer.ascii !== undefined)?.ascii ?? false;
  const dispatch = async (shell: Shell, text: string): Promise<void> =>
    (await import('../ui/shell/slash/dispatch.ts')).dispatch(shell, text);
  return new Shell({ dir, t, ascii, settings, dispatch });
}

type Start = (options: RunOptions) => Promise<RunResult>;

async function show(invocation: Invocation, t: Catalogue, start: Start): Promise<RunResult> {
  const { dir = '.', json, quiet = false, plain } = invocation.flags;
  const { settings } = invocation;
  if (hasScreen() && !json && !quiet && !plain)
    return (await openShell(invocation, t)).once((options) => start({ ...options, settings }));
  const [{ plainOutput }, { printJson }] = await Promise.all([import('../ui/plain.ts'), import('../ui/text.ts')]);
  const inbox = new RunControl();
  return stoppingAtSignal(t, inbox, () =>
    start({ dir, settings, inbox, onEvent: json ? printJson : plainOutput(t, dir, quiet) }),
  );
}

/** Shows a run in panes, plain lines or JSON, as the flags and the terminal call for, and returns its exit code. */
export async function follow(invocation: Invocation, t: Catalogue, start: Start): Promise<number> {
  let result: RunResult;
  try {
    result = await show(invocation, t, start);
  } catch (error) {
    const { pickModel } = await import('../ui/model-picker.ts');
    return follow(
      { ...invocation, settings: await pickModel(error, invocation.settings, invocation.flags.dir ?? '.', t) },
      t,
      start,
    );
  }
  if (result.text && !result.draft?.path && !invocation.flags.json)
    (await import('../ui/text.ts')).printVerbatim(result.text);
  return EXIT_CODES[result.notCommitted === undefined ? result.outcome : 'notCommitted'];
}
