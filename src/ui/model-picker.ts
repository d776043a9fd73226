import { search } from '@inquirer/prompts';
import { ModelNeededError } from '../backends/api/index.ts';
import { loadSettings } from '../config/load.ts';
import { roleSettings } from '../config/role-settings.ts';
import { overlay, type SettingsLayer } from '../config/settings.ts';
import type { Catalogue } from '../i18n/index.ts';
import { promptTheme, unlessCancelled } from './questions.ts';
import { oneLine } from './text.ts';

/** Lets the user choose the model that `error` asks for, and returns the settings with it. Any other error is thrown on. */
export async function pickModel(
  error: unknown,
  settings: SettingsLayer,
  dir: string,
  t: Catalogue,
): Promise<SettingsLayer> {
  if (!(error instanceof ModelNeededError) || error.models.length === 0 || !process.stdin.isTTY) throw error;
  const { backend, models } = error;
  const effective = await loadSettings(settings, dir, process.env);
  const lacking = Object.entries({ worker: 'workerModel', evaluator: 'evalModel' }).filter(([role]) => {
    const assigned = roleSettings(effective, role);
    return assigned.backend?.toLowerCase() === backend && assigned.model === undefined;
  });
  // Then it is some other session, such as the fallback's, which only a setting can fill.
  if (lacking.length === 0) throw error;

  const source = (typed = '') =>
    models
      .filter((model) => model.toLowerCase().includes(typed.toLowerCase()))
      .map((value) => ({ value, name: oneLine(value) }));
  const model = await unlessCancelled(
    search({ message: t.api.pickModel(backend), source, theme: promptTheme(t) }, { output: process.stderr }),
  );
  if (model === undefined) throw error;
  return overlay(settings, Object.fromEntries(lacking.map(([, key]) => [key, model])));
}
