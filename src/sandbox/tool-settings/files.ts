import { join, resolve } from 'node:path';
import { configHome, homeOf } from '../../config/paths.ts';
import { entriesOf } from '../entries.ts';
import { type Format, gradleScript, keyValue, pipConf, properties, toml, xml, yaml, yarnrc } from './formats.ts';

export interface ToolFile {
  path: string;
  format: Format;
  /** Matches the settings whose names the user makes up, so that a name does not tell a secret from the rest. */
  freeForm?: RegExp;
}

type Row = [paths: (string | undefined)[], format: Format, freeForm?: RegExp];

const GRADLE_FREE_FORM = /^(?!(org\.gradle|kotlin|android)\.)/;
/** Bundler keeps a login under its host's name, in which `__` stands for a dot. */
const BUNDLER_FREE_FORM = /^BUNDLE_(?!GEM__(TEST|CI|LINTER|GITHUB_USERNAME)$).*(__|:)/;

/** Every place where a package manager looks for the user's settings. */
export function toolFiles(dir: string, env: NodeJS.ProcessEnv): ToolFile[] {
  const home = (path: string): string => join(homeOf(env), path);
  const config = (path: string): string => join(configHome(env), path);
  const support = (path: string): string => home(`Library/Application Support/${path}`);
  const cargo = (path: string): string => join(env.CARGO_HOME || home('.cargo'), path);
  const gradle = (path: string): string => join(env.GRADLE_USER_HOME || home('.gradle'), path);
  const poetry = [env.POETRY_CONFIG_DIR || config('pypoetry'), support('pypoetry')];
  const mise = join(env.MISE_CONFIG_DIR || config('mise'), 'config.toml');
  const initScripts = [
    'init.gradle',
    'init.gradle.kts',
    ...entriesOf(gradle('init.d')).map(({ name }) => `init.d/${name}`),
  ];

  const rows: Row[] = [
    [[home('.npmrc'), env.NPM_CONFIG_USERCONFIG, env.npm_config_userconfig], keyValue],
    [[config('pnpm/rc'), home('Library/Preferences/pnpm/rc')], keyValue],
    [[home('.yarnrc')], yarnrc],
    [[home('.yarnrc.yml'), config('pnpm/config.yaml')], yaml],
    [[home('.bunfig.toml'), config('.bunfig.toml')], toml, /^define\./],
    [[home('.pip/pip.conf'), config('pip/pip.conf'), support('pip/pip.conf'), env.PIP_CONFIG_FILE], pipConf],
    [[config('uv/uv.toml'), env.UV_CONFIG_FILE, ...poetry.map((folder) => join(folder, 'config.toml'))], toml],
    [[home('.condarc'), home('.conda/.condarc'), config('conda/.condarc'), home('.mambarc'), env.CONDARC], yaml],
    [[cargo('config.toml'), cargo('config')], toml, /^env\./],
    [[config('go/env'), support('go/env'), env.GOENV], keyValue],
    [[home('.m2/settings.xml'), home('.m2/toolchains.xml')], xml, /\.properties\.(?!maven\.)/],
    [[gradle('gradle.properties')], properties, GRADLE_FREE_FORM],
    [initScripts.filter((name) => /\.gradle(\.kts)?$/.test(name)).map(gradle), gradleScript],
    [[home('.gemrc'), config('gem/gemrc')], yaml, /^https?:/],
    [[home('.bundle/config'), env.BUNDLE_USER_CONFIG], yaml, BUNDLER_FREE_FORM],
    [[home('.nuget/NuGet/NuGet.Config'), config('NuGet/NuGet.Config')], xml],
    [[mise, env.MISE_GLOBAL_CONFIG_FILE], toml, /(^|\.)(env|vars)\./],
  ];
  return rows.flatMap(([paths, format, freeForm]) =>
    paths.flatMap((path) => (path ? { path: resolve(dir, path), format, freeForm } : [])),
  );
}
