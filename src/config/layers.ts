import { type Language, localeLanguage } from '../i18n/index.ts';
import { findConfigFile, readConfigFile } from './config-file.ts';
import { OPTION_NAMES, OPTIONS, type OptionName, variableOf } from './options.ts';
import { userConfigFolder } from './paths.ts';
import { projectLayers } from './projects.ts';
import type { SettingsLayer } from './settings.ts';
import { parseValue } from './values.ts';

function environmentLayer(env: NodeJS.ProcessEnv, names: OptionName[]): SettingsLayer {
  const entries = names.flatMap((name) => {
    const text = env[variableOf(name)]?.trim();
    if (!text) return [];
    const typed = OPTIONS[name].kind === 'list' ? text.split(/\s*\n\s*/) : text;
    return [[name, parseValue(OPTIONS[name], typed, variableOf(name))]];
  });
  return Object.fromEntries(entries);
}

export function configFiles(dir: string, env: NodeJS.ProcessEnv): { user?: string; project?: string } {
  return { user: findConfigFile(userConfigFolder(env), 'config'), project: findConfigFile(dir, 'agentforge') };
}

/**
 * The sources below the flags, weakest first: the locale, the user's file, its entries for this project, the project's
 * file, the environment.
 */
export async function readLayers(dir: string, env: NodeJS.ProcessEnv): Promise<SettingsLayer[]> {
  const { user, project } = configFiles(dir, env);
  const own = user ? await readConfigFile(user, 'user') : { layer: {}, projects: [] };
  return [
    { lang: localeLanguage(env) },
    own.layer,
    ...projectLayers(own.projects, dir, env),
    project ? (await readConfigFile(project, 'project')).layer : {},
    environmentLayer(env, OPTION_NAMES),
  ];
}

/** The language to speak, even when the settings are what is wrong. */
export async function preferredLanguage(dir: string, env: NodeJS.ProcessEnv): Promise<Language> {
  const layers = await readLayers(dir, env)
    .catch(() => [environmentLayer(env, ['lang'])])
    .catch(() => []);
  return layers.findLast(({ lang }) => lang)?.lang ?? localeLanguage(env);
}
