import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { configHome, homeOf, resolveTyped } from '../../config/paths.ts';
import { isSecretName } from '../secret-names.ts';
import { holdsKey } from '../secret-values.ts';
import { patterns } from './formats.ts';
import { isFile, MAX_SETTINGS_BYTES, scrubFile, type ToolSettings } from './scrub-file.ts';
import { Scrubber, type Variables } from './scrubber.ts';

/** A setting with no value is a switch that is on. */
type Setting = [key: string, value: string | undefined];

const TIMEOUT_MS = 5000;
const DROPPED = [
  // Already flattened.
  /^include(if)?\./,
  // Signing needs the user's keys, and a commit would fail without them.
  /^gpg\.|\.(gpgsign|signingkey|forcesignannotated|verifysignatures|showsignature)$/,
  /^(credential|sendemail|imap)\.|\.(extraheader|cookiefile|askpass|sslcert)$/,
  /^http\..*proxy\w*$|\.(git)?proxy$/,
  // These lead to files that are hidden.
  /^hook\.|^core\.hookspath$|^(init\.templatedir|commit\.template)$/,
  // With the ssh keys hidden, this would break a clone that works over https.
  /^url\.(ssh:\/\/|[\w.-]+@).*\.insteadof$/,
];

/** What git itself reads from `dir`, with includes followed. Unlike `--global`, this covers both of its files. */
async function globalSettings(dir: string, env: NodeJS.ProcessEnv): Promise<Setting[] | undefined> {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith('GIT_') || name === 'GIT_CONFIG_GLOBAL');
  const { failed, stdout } = await execa('git', ['config', '--list', '--includes', '--show-scope', '--null'], {
    cwd: dir,
    env: { ...Object.fromEntries(kept), HOME: homeOf(env), GIT_CONFIG_NOSYSTEM: '1' },
    extendEnv: false,
    stdin: 'ignore',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_SETTINGS_BYTES,
    reject: false,
    cleanup: false,
  });
  if (failed) return undefined;
  return [...stdout.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].flatMap(([, scope, key = '', value]) =>
    scope === 'global' ? [[key, value] satisfies Setting] : [],
  );
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function scrubSetting([key, value = 'true']: Setting, scrubber: Scrubber): string {
  const [, section = '', subsection, name = ''] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
  if (!name || DROPPED.some((pattern) => pattern.test(key))) return '';
  if (isSecretName(`${section} ${name}`) || /(token|pass|key)/.test(section === 'alias' ? '' : name)) return '';
  const keptSubsection = scrubber.text(subsection ?? '', section === 'url');
  // A private e-mail address may well look random.
  const isIdentity = /^(user|author|committer)\.(name|email)$/.test(key) && !holdsKey(value);
  const keptValue = isIdentity ? value : scrubber.text(value);
  if (keptSubsection === undefined || keptValue === undefined) return '';
  return `[${section}${subsection === undefined ? '' : ` ${quoted(keptSubsection)}`}]\n\t${name} = ${quoted(keptValue)}\n`;
}

/** The global config as one file, and the global ignore and attributes files. */
export async function readGitSettings(dir: string, variables: Variables): Promise<ToolSettings[]> {
  const { env } = variables;
  const xdg = (name: string): string => join(configHome(env), 'git', name);
  const path = resolve(dir, env.GIT_CONFIG_GLOBAL ?? join(homeOf(env), '.gitconfig'));
  const others = env.GIT_CONFIG_GLOBAL === undefined ? [xdg('config')].filter(isFile) : [];
  const settings = isFile(path) || others.length > 0 ? await globalSettings(dir, env) : undefined;

  const named = (key: string): string | undefined => settings?.findLast(([name]) => name === key)?.[1];
  const lists = await Promise.all(
    [named('core.excludesfile') ?? xdg('ignore'), named('core.attributesfile') ?? xdg('attributes')].map((file) =>
      scrubFile({ path: resolveTyped(file, dir, env), format: patterns }, variables),
    ),
  );
  if (!settings) return lists.flat();

  const scrubber = new Scrubber(variables);
  const text = settings.map((setting) => scrubSetting(setting, scrubber)).join('');
  // git reads its second file as well, which must not bring back what was dropped.
  const emptied = others.map((other) => ({ path: other, text: '', hosts: [], loginsFor: [] }));
  return [{ path, text, ...scrubber.found() }, ...emptied, ...lists.flat()];
}
