import { editor, input, select } from '@inquirer/prompts';
import type { SettingsLayer } from '../config/settings.ts';
import { explain, RunStop } from '../errors.ts';
import type { ForgeEvent } from '../events.ts';
import type { Catalogue } from '../i18n/index.ts';
import { type PlanOptions, plan } from '../operations/plan.ts';
import { type Dialogue, RECOMMENDED } from '../plan/negotiate.ts';
import { parsePlan } from '../plan/parse-plan.ts';
import { formatPlan, type Plan } from '../plan/plan-file.ts';
import { pickModel } from './model-picker.ts';
import { plainOutput } from './plain.ts';
import { promptTheme, unlessCancelled } from './questions.ts';
import { oneLine, printLines } from './text.ts';

function editInEditor(draft: Plan, t: Catalogue, signal: AbortSignal): Promise<string> {
  const validate = (text: string): true | string => {
    try {
      return parsePlan(text, 'plan.md') && true;
    } catch (error) {
      return explain(error, t);
    }
  };
  return editor(
    {
      message: t.plan.editing,
      default: formatPlan(draft, t),
      postfix: '.md',
      waitForUserInput: false,
      validate,
    },
    { signal },
  );
}

function askTheUser(t: Catalogue, signal: AbortSignal): Dialogue {
  const theme = promptTheme(t);
  return {
    async answer({ question, choices }) {
      const message = oneLine(question);
      const offered = choices.map((value, index) => ({
        value,
        name: `${oneLine(value)}${index === 0 ? ` (${t.plan.recommended})` : ''}`,
      }));
      const chosen =
        offered.length > 0
          ? await select({ message, choices: [...offered, { value: '', name: t.plan.ownAnswer }], theme }, { signal })
          : '';
      return chosen || input({ message, required: true }, { signal });
    },
    async review(draft) {
      printLines(['', formatPlan(draft, t)]);
      const choices = (['accept', 'change', 'edit', 'cancel'] as const).map((value) => ({
        value,
        name: t.plan.choices[value],
      }));
      const action = await select({ message: t.plan.question, choices, theme }, { signal });
      if (action === 'change')
        return { action, request: await input({ message: t.plan.whatToChange, required: true }, { signal }) };
      return action === 'edit'
        ? { action, plan: parsePlan(await editInEditor(draft, t, signal), 'plan.md') }
        : { action };
    },
  };
}

interface Manner {
  /** Take every recommended answer, and accept the plan. */
  yes: boolean;
  onEvent?: (event: ForgeEvent) => void;
}

/**
 * Plans with the user at a plain terminal. The settings come back with any model that they picked.
 * `undefined` if they cancel, which Ctrl+C does at any point.
 */
export async function planInTerminal(
  request: Omit<PlanOptions, 'dialogue'>,
  t: Catalogue,
  manner: Manner,
): Promise<{ plan: Plan; settings: SettingsLayer } | undefined> {
  const { dir = '.', settings = {} } = request;
  const stopper = new AbortController();
  const { signal } = stopper;
  const stop = (): void => stopper.abort(new RunStop('interrupted', () => t.plan.cancelled));
  process.on('SIGINT', stop);
  request.signal?.addEventListener('abort', stop);
  try {
    const dialogue = manner.yes ? RECOMMENDED : askTheUser(t, signal);
    const onEvent = manner.onEvent ?? plainOutput(t, dir, false);
    const accepted = await unlessCancelled(plan({ ...request, dialogue, signal, onEvent }));
    return accepted && { plan: accepted, settings };
  } catch (error) {
    if (signal.aborted) return undefined;
    if (manner.yes) throw error;
    return await planInTerminal({ ...request, settings: await pickModel(error, settings, dir, t) }, t, manner);
  } finally {
    process.off('SIGINT', stop);
  }
}
