import { findBackend, knownBackends } from '../../../backends/registry.ts';
import { loadSettings } from '../../../config/load.ts';
import { OPTIONS, type OptionName } from '../../../config/options.ts';
import { NO_PERSONA, personaNames, readPersona } from '../../../config/personas.ts';
import { overlay, type SettingsLayer } from '../../../config/settings.ts';
import { parseValue } from '../../../config/values.ts';
import { catalogues } from '../../../i18n/index.ts';
import { headline } from '../../../report/summary.ts';
import type { Shell } from '../shell.ts';
import type { SlashCommand } from './command.ts';

export const status: SlashCommand = async (shell) => {
  const { t, live, last, dir } = shell;
  const settings = await loadSettings(shell.settings, dir, process.env);
  const { workerBackend = t.shell.automatic, evalBackend = workerBackend } = settings;
  const role = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(' · ');
  shell.tell([
    `${t.run.role.worker}: ${role(workerBackend, settings.workerModel, settings.persona)}`,
    `${t.run.role.evaluator}: ${role(evalBackend, settings.evalModel, settings.evalPersona)}`,
    `${t.summary.checks}: ${settings.noCheck ? t.shell.off : [settings.check.join(', ') || t.shell.automatic, ...shell.extraChecks].join(', ')}`,
    `${t.shell.mode}: ${settings.mode}`,
    live ? live.view.status(t) : last ? `${last.ended.run}: ${headline(last.ended, t)}` : t.shell.noRunYet,
  ]);
};

/** Applies a change to later runs, unless it would make the settings invalid. */
export async function change(shell: Shell, layer: SettingsLayer): Promise<void> {
  const settings = overlay(shell.settings, layer);
  const { lang } = await loadSettings(settings, shell.dir, process.env);
  shell.settings = settings;
  shell.t = catalogues[lang];
  await status(shell, '');
  if (shell.live) shell.tell([shell.t.shell.appliesLater]);
}

/** `/name VALUE` sets a setting. With no value, it shows them. */
export const setting =
  (name: OptionName): SlashCommand =>
  (shell, typed) =>
    typed === '' ? status(shell, '') : change(shell, { [name]: parseValue(OPTIONS[name], typed, `/${name}`) });

/** `/name VALUE` sets both roles' setting, and `/name worker VALUE` or `/name eval VALUE` sets one. */
export const perRole =
  (
    workerKey: OptionName,
    evalKey: OptionName,
    validate?: (value: string, shell: Shell) => Promise<unknown>,
  ): SlashCommand =>
  async (shell, argument) => {
    const [, role = '', value = ''] = /^(?:(worker|eval)\w*\s+)?(.*)$/is.exec(argument) ?? [];
    if (value === '') return status(shell, '');
    await validate?.(value, shell);
    const keys = { worker: [workerKey], eval: [evalKey] }[role.toLowerCase()] ?? [workerKey, evalKey];
    await change(shell, Object.fromEntries(keys.map((key) => [key, value])));
  };

export const backend = perRole('workerBackend', 'evalBackend', async (name, { dir }) =>
  findBackend(name, knownBackends(await loadSettings({}, dir, process.env), process.env)),
);

export const persona: SlashCommand = async (shell, argument) => {
  const [, forEvaluator, name = ''] = /^(?:(eval)\w*\s+|worker\s+)?(.*)$/is.exec(argument) ?? [];
  if (name === '') return shell.tell(personaNames(shell.dir, process.env));
  const key = forEvaluator ? 'evalPersona' : 'persona';
  if (name !== NO_PERSONA) await readPersona(name, shell.dir, process.env);
  await change(shell, { [key]: name });
};

export const check: SlashCommand = async (shell, command) => {
  if (command === '') return status(shell, '');
  if (/^(off|auto)$/i.test(command)) {
    shell.extraChecks = [];
    return change(shell, { noCheck: /off/i.test(command), check: [] });
  }
  shell.live?.control.addCheck(command);
  const { noCheck } = await loadSettings(shell.settings, shell.dir, process.env);
  // With checks off, this is the only one. Otherwise it must not displace those that are found.
  if (noCheck) shell.settings = overlay(shell.settings, { check: [command], noCheck: false });
  else shell.extraChecks.push(command);
  await status(shell, '');
};
