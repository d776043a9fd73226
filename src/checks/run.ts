import { mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ecosystemOfFolder } from '../copy/installs.ts';
import type { ProjectCopy } from '../copy/project-copy.ts';
import { type Found, statAt, textAt, walk } from '../copy/walk.ts';
import { CLOCK_GRAIN_MS } from '../git/file-times.ts';
import { removeAll } from '../git/remove.ts';
import type { Captured } from '../sandbox/capture.ts';
import { splitLines } from '../sandbox/lines.ts';
import { cargoReader } from './runners/cargo.ts';
import { ctestReader } from './runners/ctest.ts';
import { goReader } from './runners/go.ts';
import { injectedVariables, type Remedy, remedyFor } from './runners/inject.ts';
import { type NamedTest, nameTests } from './runners/names.ts';
import { filesIn, readJunitFiles, readRecords } from './runners/reports.ts';
import type { TestCase } from './runners/test-case.ts';
import { scriptsOf } from './scripts.ts';

const MAX_LINE_BYTES = 64_000;
const MAX_SCRIPT_BYTES = 2 ** 20;
const KNOWN_RUNNER =
  /(^|[;&|(]|\b(npx|run|exec|c8|nyc)\s|\s-m\s|=\S*\s)\s*(\S*\/)?(pytest|vitest|jest|mocha|unittest|ctest|(go|cargo) test|node\s[^;&|]*(?<=\s)--test)(\s|$)/;
const NOT_INSTALLED =
  /: (command )?not found|No module named|Cannot find (module|package) '[^./]|Command ".*" not found/;
const NOT_THERE =
  /Cannot find module|Missing script|No rule to make target|can't open file|No such file or directory$/m;

/** One run of a command, with the tests that it reported. */
export interface Ran extends Captured {
  command: string;
  ms: number;
  tests: NamedTest[];
  /** It names a runner that we know. */
  expectsTests: boolean;
}

export interface Surroundings {
  copy: ProjectCopy;
  hooks: string;
  /** What has had to be changed for each command to work. It is added to. */
  remedies: Map<string, Remedy[]>;
  /** Conceals keys, and puts the folder that agents know in place of the copy's. */
  clean(text: string): string;
}

export const ranATest = ({ tests }: Ran): boolean =>
  tests.some(({ isWhole, status }) => status === 'passed' || (status === 'failed' && !isWhole));

export const lacksDependency = ({ status, exitCode, output }: Ran): boolean =>
  status === 'failed' && (exitCode === 127 || NOT_INSTALLED.test(output));

export const couldNotStart = (ran: Ran): boolean =>
  ran.status === 'failed' &&
  !ranATest(ran) &&
  (ran.exitCode === 126 || lacksDependency(ran) || NOT_THERE.test(ran.output));

/** The runner started, and found that the project has no tests. */
export const foundNoTests = ({ exitCode, output }: Captured): boolean =>
  (exitCode === 5 && /no tests ran|collected 0 items/i.test(output)) ||
  (exitCode === 1 && /^No test(s| files) found/m.test(output));

/** The XML files that a command wrote: in the copy, or at a path that it names. */
async function xmlWrittenSince({ place, checkout }: ProjectCopy, script: string, since: number): Promise<string[]> {
  const isFresh = ({ path, stat }: Found): boolean => path.endsWith('.xml') && stat.ctimeMs >= since - CLOCK_GRAIN_MS;
  const starts = [
    ...(await checkout.strays()).map((path) => [place.root, path]),
    ...place.written.map((root) => [root, '.']),
  ];
  const paths = [];
  for (const [root = '', start = ''] of starts) {
    const enters = ({ path }: Found): boolean =>
      !ecosystemOfFolder(join(root, path)) && !/\/(debug|release)$/.test(path);
    for await (const found of walk(root, start, enters)) if (isFresh(found)) paths.push(join(root, found.path));
  }
  for (const [named] of script.matchAll(/(?<=[\s='"])[\w./-]+\.xml\b/g)) {
    const path = posix.isAbsolute(named) ? named : join(place.dir, named);
    const stat = statAt(path);
    if (stat && isFresh({ path, stat })) paths.push(path);
  }
  return [...new Set(paths)].sort();
}

/** A variable would take the place of the flags that `go env -w` saved. */
function savedGoFlags({ place }: ProjectCopy): string | undefined {
  const file = place.inside.confinement.settingsFiles.find(({ path }) => /go[/\\]env$/.test(path));
  return /^GOFLAGS=(.*)/m.exec(file?.text ?? '')?.[1];
}

async function attempt(
  command: string,
  script: string,
  { copy, hooks, remedies }: Surroundings,
): Promise<Captured & { cases: TestCase[] }> {
  const { place } = copy;
  const { reports } = place;
  await removeAll(reports);
  mkdirSync(reports);
  const env = { GOFLAGS: savedGoFlags(copy), ...place.inside.processes.env };
  const readers = [goReader(), cargoReader(), ctestReader()];
  const hear = splitLines((line) => {
    const plain = stripVTControlCharacters(line).replace(/\r$/, '');
    for (const reader of readers) reader.hear(plain);
  }, MAX_LINE_BYTES);

  const since = Date.now();
  const captured = await place.run(command, {
    env: injectedVariables({ hooks, reports, env, script, remedies: remedies.get(command) ?? [] }),
    onOutput: (text) => hear(Buffer.from(text)),
  });
  const known = [...readRecords(reports), ...readers.flatMap((reader) => reader.end())];
  const files = [...filesIn(reports, '.xml'), ...(await xmlWrittenSince(copy, script, since))];
  return { ...captured, cases: [...known, ...(await readJunitFiles(files, known))] };
}

/** Runs a command in a copy, unchanged, and learns its tests' results by whatever means its runner has. */
export async function runCommand(command: string, surroundings: Surroundings): Promise<Ran> {
  const { copy, remedies, clean } = surroundings;
  const { commands, text } = await scriptsOf([command], (name) => textAt(join(copy.place.dir, name), MAX_SCRIPT_BYTES));
  for (;;) {
    const started = Date.now();
    const { cases, ...captured } = await attempt(command, text, surroundings);
    const tried = remedies.get(command) ?? [];
    // Our own variables must not be what fails a check.
    const remedy = captured.status === 'failed' && !cases.some(({ name }) => name) && remedyFor(captured.output, tried);
    if (remedy) remedies.set(command, [...tried, remedy]);
    else
      return {
        ...captured,
        command,
        ms: Date.now() - started,
        output: clean(captured.output).trim(),
        tests: nameTests(cases, copy.place.inside.dir, clean),
        expectsTests: commands.some((one) => KNOWN_RUNNER.test(one)),
      };
  }
}
