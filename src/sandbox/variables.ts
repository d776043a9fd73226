import { isDataSourceName, isNamedSecret, isSecretName } from './secret-names.ts';
import { holdsKey, namesOnlyThisMachine, remotePasswords } from './secret-values.ts';
import { urlHosts } from './url-hosts.ts';

const GIT_CONFIG_SET = /^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$/;
/** Whoever reaches the agent can log in with the user's keys. */
const KEY_AGENT = 'SSH_AUTH_SOCK';
/** On the web, a user's name with no password is a token, however short. */
const WEB_LOGIN = /https?:\/\/[^\s/@,]+@[^\s/,]+/gi;

const MIRROR_VARIABLE = new RegExp(
  `^(${[
    'P?NPM_CONFIG_(.+:)?REGISTRY|NPM_CONFIG_DISTURL|(BUN_CONFIG|COREPACK_NPM)_REGISTRY|YARN_\\w*REGISTRY(_SERVER)?',
    'PIP_((EXTRA_)?INDEX_URL|FIND_LINKS)|UV_\\w*INDEX\\w*|UV_FIND_LINKS|PIPENV_PYPI_MIRROR|PDM_PYPI_URL',
    'POETRY_REPOSITORIES_\\w+_URL|CONDA_(CHANNEL_ALIAS|(DEFAULT_)?CHANNELS)',
    'GOPROXY|GOSUMDB|CARGO_REGISTRIES_\\w+_INDEX|RUSTUP_(DIST_SERVER|UPDATE_ROOT)',
    'MVNW_REPOURL|PUB_HOSTED_URL|(PLAYWRIGHT|PUPPETEER)\\w*_DOWNLOAD_(HOST|BASE_URL)',
    '.+_MIRROR(_URL|__.+)?',
  ].join('|')})$`,
  'i',
);

function isSecret(name: string, value: string): boolean {
  if (name === KEY_AGENT || holdsKey(value) || remotePasswords(value).length > 0) return true;
  if (value.match(WEB_LOGIN)?.some((url) => !namesOnlyThisMachine(url))) return true;
  return isNamedSecret(name, value) && !(isDataSourceName(name) && namesOnlyThisMachine(value));
}

/** The names of the variables that are withheld from commands. */
export function secretVariables(env: NodeJS.ProcessEnv): string[] {
  const names = Object.keys(env).filter((name) => env[name] !== undefined);
  const secrets = new Set(names.filter((name) => isSecret(name, env[name] ?? '')));
  const gitSet = names.filter((name) => GIT_CONFIG_SET.test(name));
  const setsSecret = (name: string): boolean =>
    name.includes('_KEY_') && isSecretName(env[name]?.split('.').at(-1) ?? '');
  // git refuses to start if one of the set is missing, so all of it goes or none.
  if (gitSet.some((name) => secrets.has(name) || setsSecret(name))) for (const name of gitSet) secrets.add(name);
  return [...secrets];
}

/** The hosts of the mirrors and registries that variables name, as `host` or `host:port`. */
export function mirrorHosts(env: NodeJS.ProcessEnv): string[] {
  const hosts = Object.entries(env).flatMap(([name, value = '']) =>
    MIRROR_VARIABLE.test(name) ? urlHosts(withGoScheme(name, value)) : [],
  );
  return [...new Set(hosts)];
}

/** Go takes `goproxy.example,direct` and `sum.example+KEY`, with no scheme. */
export const withGoScheme = (name: string, value: string): string =>
  /^GO(PROXY|SUMDB)$/.test(name) ? value.replace(/(^|[,|])(?=[\w-]+\.[^\s,|]+([,|]|$))/g, '$1https://') : value;
