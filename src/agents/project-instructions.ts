import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { MAX_TEXT_BYTES } from '../config/user-text.ts';
import { foldersUpTo } from '../sandbox/locations.ts';
import { isWithin } from '../sandbox/policy.ts';
import { clip } from '../text/clip.ts';
import type { InstructionFile } from '../values.ts';

const NAMES = ['AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'];
const MAX_CHARS = 100_000;

/** The file's text followed by the Markdown that it imports with `@path`. A link or import that leaves the repository is not followed. */
function readWithImports(path: string, root: string, seen: Set<string>): string {
  if (!existsSync(path)) return '';
  const real = realpathSync(path);
  const stat = statSync(real);
  if (seen.has(real) || !isWithin(root, real) || !stat.isFile()) return '';
  seen.add(real);
  if (stat.size > MAX_TEXT_BYTES) return `[too long to include; the whole text is in ${path}]`;
  const text = new TextDecoder().decode(readFileSync(real)).trim();
  const imports = [...text.matchAll(/(?<=^|\s)@(\S+\.md)\b/g)].map(([, target = '']) =>
    readWithImports(resolve(dirname(path), target), root, seen),
  );
  return [text, ...imports].filter(Boolean).join('\n\n');
}

/** The instruction files from the repository's root down to `dir`. They are read once, so that the Worker cannot rewrite a judge's. */
export function readProjectInstructions(root: string, dir: string): InstructionFile[] {
  return foldersUpTo(root, dir)
    .reverse()
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .map((path) => ({
      path: relative(root, path),
      text: clip(readWithImports(path, root, new Set()), MAX_CHARS, path),
    }))
    .filter(({ text }) => text !== '');
}
