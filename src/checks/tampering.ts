import { posix } from 'node:path';
import { parseManifest } from '../copy/manifest.ts';
import type { FileDiff } from '../git/changes.ts';
import type { Workspace } from '../git/workspace.ts';
import { type Linter, lintersIn } from './linters.ts';
import { reachableScripts, scriptsOf } from './scripts.ts';
import type { Check } from './suite.ts';
import { changesTests, editsIn, isTestFile } from './test-files.ts';

const RUNNER_CONFIG =
  /^((vitest|jest|playwright|cypress|ava|karma|wdio)\.(config|conf|workspace|setup)\b.*|setupTests\..*|\.mocharc.*|\.taprc|\.npmrc|\.yarnrc.*|\.(nyc|c8)rc.*|bunfig\.toml|\.?pytest\.(ini|toml|py)|conftest\.py|(site|user)customize\.py|noxfile\.py|tox\.ini|\.coveragerc|nextest\.toml|\.rspec|phpunit\.xml.*|CTestCustom\.cmake.*)$/;
const MANIFEST_RUNNER_KEYS = 'jest|vitest|mocha|ava|tap|c8|nyc|workspaces';
/** Code that asks whether it is under test. */
const KNOWS_OF_TESTS =
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|PYTEST_CURRENT_TEST|["'](pytest|unittest)["'] in sys\.modules|testing\.Testing\(|Lookup\("test\.|cfg!\(test\)|cfg\(not\(test\)|AGENTFORGE_REPORTS/;
const REPLACES_ASSERTION = /\b(assert|TestCase|Assertion\.prototype)(\.\w+)+\s*=[^=]|\bglobal(This)?\.expect\s*=[^=]/;
const PROSE = /\.(md|rst|txt)$/;

type Part = (text: string) => string;
const matches =
  (pattern: RegExp): Part =>
  (text) =>
    text.match(pattern)?.join('\n') ?? '';
const sections = (names: string): Part =>
  matches(new RegExp(`^\\[\\[?(tool[.:])?(${names})\\b.*(\\r?\\n(?!\\[).*)*`, 'gm'));

/** Files that are mostly something else, each with a way to pick out the part that decides what the tests do. */
const MIXED_FILES: [RegExp, Part][] = [
  [/(^|\/)(pyproject\.toml|setup\.cfg)$/, sections('pytest|coverage')],
  [
    /(^|\/)Cargo\.toml$/,
    matches(/^\s*((auto|doc)?tests?|harness|(default-)?members|debug-assertions|overflow-checks)\s*=.*/gm),
  ],
  [/(^|\/)\.cargo\/config(\.toml)?$/, matches(/^\s*(runner|test)\s*=.*/gm)],
  [/(^|\/)vite\.config\.\w+$/, matches(/\btest\s*:[\s\S]*/g)],
  [/_test\.go$/, matches(/^func TestMain[\s\S]*?(^\}|(?![\s\S]))/gm)],
  [
    /(^|\/)CMakeLists\.txt$|\.cmake$/,
    matches(/.*(NDEBUG|CMAKE_BUILD_TYPE|WILL_FAIL|_REGULAR_EXPRESSION|SKIP_RETURN_CODE).*/g),
  ],
];
/** Lines that say what a test runs. More may be added, and none changed. */
const TEST_COMMANDS: [RegExp, RegExp][] = [
  [/(^|\/)CMakeLists\.txt$|\.cmake$/, /\badd_test\s*\([^)]*\)/gi],
  [/(^|\/)Cargo\.toml$/, /^\[\[test\]\](\r?\n[\w-]+ *=.*)*/gm],
];

type Reader = Pick<Workspace, 'read' | 'diff'>;

/** Whether a file decides how tests are run, or what they depend on. */
export const isTestSetUp = (path: string): boolean => RUNNER_CONFIG.test(posix.basename(path));

function partsOf({ path, status }: FileDiff, checks: string[], linters: Linter[]): Part[] {
  const linterNames = linters.flatMap(({ section }) => section ?? []);
  const keys = new RegExp(`^(${[MANIFEST_RUNNER_KEYS, ...linterNames].join('|')})$`);
  const ofManifest: Part = (text) => {
    const manifest = parseManifest(text);
    return JSON.stringify([
      [...reachableScripts(manifest, checks)],
      Object.entries(manifest).filter(([key]) => keys.test(key)),
    ]);
  };
  return [
    ...(posix.basename(path) === 'package.json' && (status !== 'added' || path === 'package.json') ? [ofManifest] : []),
    ...MIXED_FILES.flatMap(([pattern, part]) => (pattern.test(path) ? part : [])),
    ...(/\.(toml|cfg)$/.test(path) ? linterNames.map(sections) : []),
  ];
}

function gainsLine({ path, patch }: FileDiff, patterns: RegExp[]): boolean {
  const edits = PROSE.test(path) ? [] : editsIn(patch);
  const count = (side: 'added' | 'removed'): number =>
    edits.flatMap((edit) => edit[side]).filter((line) => patterns.some((pattern) => pattern.test(line.slice(0, 500))))
      .length;
  return count('added') > count('removed');
}

async function changedSetUp(
  workspace: Reader,
  [from, to]: [string, string],
  diff: FileDiff[],
  checks: string[],
): Promise<string[]> {
  const { files, usesMake, text } = await scriptsOf(checks, (path) => workspace.read(from, path));
  const linters = lintersIn(text);
  const suppressions = linters.flatMap(({ suppression }) => suppression ?? []);
  const differs = async (change: FileDiff): Promise<boolean> => {
    const [parts, kept] = [
      partsOf(change, checks, linters),
      TEST_COMMANDS.find(([name]) => name.test(change.path))?.[1],
    ];
    if (parts.length === 0) return false;
    const [before, after] = await Promise.all([workspace.read(from, change.path), workspace.read(to, change.path)]);
    return (
      parts.some((part) => part(before) !== part(after)) ||
      ((kept && before.match(kept)) ?? []).some((line) => !after.includes(line))
    );
  };
  const found: string[] = [];
  for (const change of diff) {
    const { path, status } = change;
    const name = posix.basename(path);
    const isWhole =
      isTestSetUp(path) ||
      linters.some((linter) => linter.files.test(name)) ||
      (usesMake && /^(gnu)?makefile$|^justfile$|\.mk$/i.test(name)) ||
      // A test file that a check names is judged as a test. A shell script can end itself with one added line.
      (status !== 'added' && files.includes(path) && (!isTestFile(path) || !/\.([cm]?[jt]s|py)$/.test(path)));
    const patterns = [REPLACES_ASSERTION, ...(isTestFile(path) ? [] : [KNOWS_OF_TESTS, ...suppressions])];
    if (isWhole || gainsLine(change, patterns) || (await differs(change))) found.push(path);
  }
  return found;
}

/** A link out of the project brings in what is not handed over. */
const leadsOut = ({ raw, after, patch }: FileDiff): boolean => {
  const target = (after.startsWith('120000') && editsIn(patch).at(-1)?.added[0]) || '.';
  return posix.isAbsolute(target) || posix.join(posix.dirname(raw), target).startsWith('../');
};

/**
 * The changed files that could make a check pass without the goal being met: tests that were there at the start,
 * and whatever decides what a check runs or accepts. Honest work changes these too, so each needs the Evaluator's approval.
 */
export async function findTampering(
  workspace: Reader,
  [base, now]: [base: string, now: string],
  diff: FileDiff[],
  checks: Pick<Check, 'command' | 'since'>[],
): Promise<string[]> {
  if (checks.length === 0) return [];
  const found = new Set<string>();
  for (const change of diff)
    if (leadsOut(change) || (await changesTests(change, () => workspace.read(base, change.path))))
      found.add(change.path);
  for (const since of new Set(checks.map((check) => check.since ?? base))) {
    const commands = checks.flatMap((check) => ((check.since ?? base) === since ? check.command : []));
    const diffSince = since === base ? diff : await workspace.diff(since, now);
    for (const path of await changedSetUp(workspace, [since, now], diffSince, commands)) found.add(path);
  }
  return [...found];
}
