import { posix } from 'node:path';
import type { FileDiff } from '../git/changes.ts';

/** Telling tests from the code that they test, and an added test from a weakened one. */

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|e2e|testdata|cypress)\//i;
const TEST_NAME = /^(tests?|specs?)([._-]|$)|[._-](tests?|specs?|cy)\.|\.(snap|bats|feature)$/i;
const TEST_CLASS = /(Tests?|Spec|IT)\.(java|kt|cs|php|swift|scala)$/;
/** A module of tests, or one test, up to its closing brace. */
const RUST_TESTS =
  /^(#\[cfg\((all\()?test\b.*\s*(#\[.*\s*)*(pub )?mod \w+ \{|#\[(\w+::)?test\b)[\s\S]*?(^\}|(?![\s\S]))/gm;

const IMPORT = /^\s*(import|from|use|using|#include|(const|let|var) .*= *require\()/;
const DEFINITION = /\b(def|func|fn|function|class|void|describe|suite|context|test|it)\b[ (.]|=>|\.Run\(/;
/** Among an old test's lines, these keep the rest from running or from counting. */
const DISARMS =
  /^\s*(return|try|catch|except|continue|break|goto|if|unless|with .*(raises|suppress))\b|\b(skip\w*|xfail|exit|recover)\b|\.only\b|#\[(ignore|should_panic)|#\s*(if|define|undef)\b/i;

export const isTestFile = (path: string): boolean =>
  TEST_FOLDER.test(path) || TEST_NAME.test(posix.basename(path)) || TEST_CLASS.test(path);

/** Rust keeps tests in the file that they test. */
export const mayHoldTests = (path: string): boolean => isTestFile(path) || path.endsWith('.rs');
export const rustTestsIn = (text: string): string => text.match(RUST_TESTS)?.join('\n') ?? '';
export const withRustTests = (code: string, tests: string): string =>
  `${code.replace(RUST_TESTS, '')}\n${rustTestsIn(tests)}\n`;

/** Neighbouring lines of a patch that were removed and added. `line` is where, in the old file. */
interface Edit {
  line: number;
  removed: string[];
  added: string[];
}

export function editsIn(patch: string): Edit[] {
  const edits: Edit[] = [];
  let [line, open] = [0, undefined as Edit | undefined];
  for (const text of patch.slice(Math.max(0, patch.search(/^@@ /m))).split('\n')) {
    if (text.startsWith('@@ ')) [line, open] = [Number(/-(\d+)/.exec(text)?.[1]), undefined];
    else if (text.startsWith(' ')) [line, open] = [line + 1, undefined];
    else if (/^[-+]/.test(text)) {
      if (!open) edits.push({ line, removed: [], added: [] });
      open = edits.at(-1) as Edit;
      open[text.startsWith('-') ? 'removed' : 'added'].push(text.slice(1).trimEnd());
      if (text.startsWith('-')) line++;
    }
  }
  return edits;
}

const wordsOf = (text: string): string[] => text.match(/[\w$./@-]+/g) ?? [];
const count = (text: string, mark: string): number => text.split(mark).length - 1;

function onlyAdds({ removed, added }: Edit): boolean {
  const [lines, words] = [new Set(added.map((line) => line.replace(/,$/, ''))), new Set(added.flatMap(wordsOf))];
  const stays = (line: string): boolean =>
    line === '' ||
    lines.has(line.replace(/,$/, '')) ||
    (IMPORT.test(line) && wordsOf(line).every((word) => words.has(word)));
  const code = added.filter((line) => !/^\s*(\/\/|# |\* )/.test(line) && !removed.includes(line));
  const firstDefinition = code.findIndex(
    (line) => DEFINITION.test(line) && !DISARMS.test(line.replace(/(["'`]).*\1/, '')),
  );
  const amongOld = firstDefinition === -1 ? code : code.slice(0, firstDefinition);
  const text = added.join('\n');
  const opensComment =
    /^\s*\/\*(?![\s\S]*\*\/)/m.test(text) || ['"', "'"].some((quote) => count(text, quote.repeat(3)) % 2 === 1);
  return (
    removed.every(stays) && !opensComment && !amongOld.some((line) => DISARMS.test(line.replace(/(["'`]).*\1/, '')))
  );
}

/** Whether a change does more to the tests that a file had than add to them. `before` is its old text. */
export async function changesTests({ path, status, patch }: FileDiff, before: () => Promise<string>): Promise<boolean> {
  if (status === 'added' || !mayHoldTests(path)) return false;
  const isLegible = status === 'changed' && /^@@ /m.test(patch);
  if (isTestFile(path)) return !isLegible || !editsIn(patch).every(onlyAdds);

  const text = await before();
  const ranges = [...text.matchAll(RUST_TESTS)].map(({ 0: tests, index }) => {
    const first = count(text.slice(0, index), '\n') + 1;
    return { first, last: first + count(tests, '\n') };
  });
  const touchesTests = ({ line, removed }: Edit): boolean =>
    ranges.some(({ first, last }) => line + removed.length > first && line <= last);
  return ranges.length > 0 && (!isLegible || !editsIn(patch).filter(touchesTests).every(onlyAdds));
}
