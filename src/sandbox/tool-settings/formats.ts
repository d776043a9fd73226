import { isSecretName } from '../secret-names.ts';
import { urlHosts } from '../url-hosts.ts';
import type { Scrubber } from './scrubber.ts';

/** Writes a file again through the scrubber, without comments, where old keys linger. Throws if it is not understood. */
export type Format = (text: string, scrubber: Scrubber) => string | Promise<string>;

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());
const joinLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
const withoutComments = (text: string): string => text.replace(/(^|[ \t])[#;].*/gm, '');
const unquoted = (text: string): string => text.replace(/^(["'])(.*)\1$/, '$2');

function notUnderstood(): never {
  throw new Error('not a settings file');
}

/** One setting a line. `entry` captures its name, its separator and its value. */
function scrubLines(text: string, entry: RegExp, scrubber: Scrubber): string {
  const lines = linesOf(text).map((line) => line.trim());
  const settings = lines.map((line) => (/^\[[\w.: -]+\]$/.test(line) ? [] : (entry.exec(line) ?? notUnderstood())));
  // A login with no host in its name belongs to the default registry.
  const registry = unquoted(settings.findLast(([, name]) => name === 'registry')?.[3] ?? '');
  return joinLines(
    settings.flatMap(([, name, separator = '', value = ''], index) => {
      if (name === undefined) return lines[index] ?? [];
      const [key, plain] = [unquoted(name), unquoted(value)];
      const table = { ...(key.startsWith('_') && { registry }), [key]: plain };
      const kept = (scrubber.tree(table) as Record<string, string | undefined>)[key];
      return kept === undefined ? [] : name + separator + value.replace(plain, () => kept);
    }),
  );
}

/** npm's and go's. npm reads a bare name as a switch. */
export const keyValue: Format = (text, scrubber) =>
  scrubLines(withoutComments(text), /^([^\s=]+(?=\s*=)|[a-z]+(?:-[a-z]+)+$)(\s*=\s*|$)(.*)$/, scrubber);

export const yarnrc: Format = (text, scrubber) =>
  scrubLines(withoutComments(text), /^("[^"]+"|[^\s"]+)(:?\s+)(.+)$/, scrubber);

/** A list may go on in indented lines. */
export const pipConf: Format = (text, scrubber) =>
  scrubLines(
    withoutComments(text).replace(/\n\s*[ \t](?![\w.-]+\s*(=|:\s))(?=[^\s[])/g, ' '),
    /^([\w.-]+)(\s*[=:]\s*)(.*)$/,
    scrubber,
  );

export const properties: Format = (text, scrubber) =>
  scrubLines(
    text
      .replace(/^[ \t]*[#!].*/gm, '')
      .replace(/(?<!\\)((?:\\\\)*)\\\n[ \t]*/g, '$1')
      .replace(/\\([:=])/g, '$1'),
    /^([^\s=:]+)(\s*[=:]\s*|\s+|$)(.*)$/,
    scrubber,
  );

/** git's ignore and attributes files, whose patterns rightly speak of keys and secrets. */
export const patterns: Format = (text, scrubber) =>
  joinLines(linesOf(text).flatMap((line) => (line.startsWith('#') ? [] : (scrubber.text(line) ?? []))));

/** Code cannot be taken apart safely, so a script is left out if it speaks of a secret outside `credentials { }`. */
export const gradleScript: Format = (text, scrubber) => {
  const code = text
    .replace(/(^|\s)\/\*[\s\S]*?\*\//g, '$1')
    .replace(/(^|[ \t])\/\/.*/gm, '')
    .replace(/\b(credentials|authentication)\s*(\([\w.:]*\)\s*)?\{([^{}]|\{[^{}]*\})*\}/g, '');
  if (isSecretName(code) || /proxy(Host|Port)/i.test(code)) notUnderstood();
  const hadLogin = /\bcredentials\s*[({]/.test(text);
  // What a dropped block referred to may be declared elsewhere, under any name.
  if (hadLogin && /\b(def|va[lr]|String|ext)\b|\w\s*=\s*["'](?!https?:)/.test(code.replace(/\bname\s*=/g, '')))
    notUnderstood();
  if (hadLogin) scrubber.noteLogin(urlHosts(code));
  return joinLines(linesOf(code).map((line) => scrubber.text(line, true) ?? notUnderstood()));
};

// Each parser is loaded only where there is such a file, which keeps start-up short.

export const toml: Format = async (text, scrubber) => {
  const { parse, stringify } = await import('smol-toml');
  return stringify(scrubber.tree(parse(text, { integersAsBigInt: true })), { numbersAsFloat: true });
};

export const yaml: Format = async (text, scrubber) => {
  const { parse, stringify } = await import('yaml');
  // The failsafe schema keeps each scalar as it was typed, so that Python 3.10 does not become 3.1.
  const settings: unknown = parse(text, { schema: 'failsafe', logLevel: 'error', uniqueKeys: false }) || {};
  if (typeof settings !== 'object' || Array.isArray(settings)) notUnderstood();
  return `---\n${stringify(scrubber.tree(settings), { schema: 'failsafe', lineWidth: 0 })}`;
};

export const xml: Format = async (text, scrubber) => {
  const { XMLBuilder, XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({ ignoreAttributes: false, ignoreDeclaration: true, parseTagValue: false });
  const builder = new XMLBuilder({ ignoreAttributes: false, suppressBooleanAttributes: false, format: true });
  return builder.build(scrubber.tree(parser.parse(text, true)));
};
