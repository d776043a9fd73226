import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { parse } from 'yaml';
import { MAX_TEXT_BYTES } from '../config/user-text.ts';
import { isWithin } from '../sandbox/policy.ts';
import { clip } from '../text/clip.ts';
import { decodeText } from './settings-files.ts';

const MAX_CHARS = 100_000;
const CODE = /^(```|~~~).*?^\1|`[^`\n]*`/gms;
const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;

function importsOf(path: string, text: string): string[] {
  const mentions = [...text.replace(CODE, '').matchAll(/(?<=^|\s)@(\S+)/g)];
  const targets = mentions.map(([, target = '']) => target.replace(/#.*|[.,;:!?)]+$/g, ''));
  // codex imports nothing, so an AGENTS.md that mentions a data file does not expect to be given it.
  return basename(path).startsWith('AGENTS') ? targets.filter((target) => target.endsWith('.md')) : targets;
}

function readWithImports(path: string, root: string, seen: Set<string>): string {
  if (!existsSync(path)) return '';
  const real = realpathSync(path);
  const stat = statSync(real);
  if (seen.has(real) || !isWithin(root, real) || !stat.isFile()) return '';
  seen.add(real);
  if (stat.size > MAX_TEXT_BYTES) return `[too long to include; the whole text is in ${path}]`;
  const text = decodeText(readFileSync(real)).trim();
  if (text.includes('\0')) return '';
  const imports = importsOf(path, text).map((target) => readWithImports(resolve(dirname(path), target), root, seen));
  return [text, ...imports].filter(Boolean).join('\n\n');
}

/** The file's text followed by what it imports with `@path`. A link or import that leaves the repository is not followed. */
export const readInstruction = (path: string, root: string): string =>
  clip(readWithImports(path, root, new Set()), MAX_CHARS, path);

function parseFields(yaml: string): unknown {
  try {
    return parse(yaml, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

/** Splits off the YAML at the top of a rule or a skill. */
export function splitFrontMatter(text: string): { fields: unknown; body: string } {
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  // People write what YAML forbids: a glob with no quotes, or a colon within a description.
  const quoted = yaml.replace(
    /^([ \t]*- +|[\w-]+: +)([^\s"'[|>].*)$/gm,
    (_, start: string, value: string) => start + JSON.stringify(value.trim()),
  );
  return { fields: parseFields(yaml) ?? parseFields(quoted) ?? {}, body: text.slice(whole.length).trim() };
}
