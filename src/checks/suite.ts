import type { AddedTest, CheckResult, Waiver } from '../values.ts';
import { covers } from './subjects.ts';

const MAX_REPROS = 10;
const MAX_SETTLED = 100;

/** What is known of one check's tests, by name. */
export interface TestHistory {
  /** How the check ended before the first edit, if it ran then. */
  start?: CheckResult['status'];
  /** Each test that has run, with the iteration in which it first did. */
  ran: Map<string, number>;
  failedAtStart: Set<string>;
  /** Those of them that the Evaluator may still waive. */
  waivable: Set<string>;
  flaky: Set<string>;
}

export interface Check {
  command: string;
  origin: CheckResult['origin'];
  /** The tree in which it first ran. Changes to its script count from there. */
  since?: string;
  /** How it failed before the first edit with no test to account for that, while the Evaluator may waive it. */
  oldFailure?: string;
  hasPassed?: boolean;
  /** The id of the finding that it reproduces. */
  finding?: string;
  tests: TestHistory;
}

/** A lane's checks, by command, and what is known of their results. */
export interface CheckSuite {
  checks: Map<string, Check>;
  /** Whether to look for the project's own checks. */
  finds: boolean;
  /** By tree, and then by command. Ignored files can change a result too, so only the latest trees are kept. */
  results: Map<string, Map<string, CheckResult>>;
  /** The tree that was checked last. */
  tree?: string;
  /** The tests that the run has added, and whether they have changed since they were tried on the starting code. */
  added: AddedTest[];
  hasUntried: boolean;
  /** Test files in which the Worker changed its own tests, each with the tree before that. */
  revised: Map<string, string>;
  /** Waivers that hold for the rest of the run: of dropped checks, and of the Worker's own tests. */
  settled: Waiver[];
}

export const newSuite = (finds: boolean): CheckSuite => ({
  checks: new Map(),
  finds,
  results: new Map(),
  added: [],
  hasUntried: false,
  revised: new Map(),
  settled: [],
});

export const newCheck = (command: string, origin: Check['origin']): Check => ({
  command,
  origin,
  tests: { ran: new Map(), failedAtStart: new Set(), waivable: new Set(), flaky: new Set() },
});

export const hasFailed = ({ status }: Pick<CheckResult, 'status'>): boolean => status !== 'passed';

/** A model wrote it, so it may be wrong. A plan's check is not, once it or a test that now fails in it has passed. */
export function isDroppable({ checks }: CheckSuite, { command, origin, tests }: CheckResult): boolean {
  const check = checks.get(command);
  if (origin !== 'planned' || !check) return origin === 'repro';
  const { ran, failedAtStart } = check.tests;
  return !check.hasPassed && !tests?.failing.some((name) => ran.get(name) === 0 && !failedAtStart.has(name));
}

/** All but the reproductions, which change from verdict to verdict. */
export const standingChecks = ({ checks }: CheckSuite): Check[] =>
  [...checks.values()].filter(({ origin }) => origin !== 'repro');

export const commandsOf = (suite: CheckSuite): string[] => standingChecks(suite).map(({ command }) => command);

export const latestResult = (results: CheckResult[], { command }: { command: string }): CheckResult | undefined =>
  results.find((result) => result.command === command);

export const resultOn = ({ results }: CheckSuite, tree: string, command: string): CheckResult | undefined =>
  results.get(tree)?.get(command);

/** The old failures that make up all of a result's failure: tests by name, or else its command. `undefined` if it has others. */
export function oldFailuresIn({ checks }: CheckSuite, { command, tests, mustFix }: CheckResult): string[] | undefined {
  const [check, failing] = [checks.get(command), tests?.failing ?? []];
  if (!check || mustFix) return undefined;
  if (check.oldFailure !== undefined) return [command];
  return failing.length > 0 && failing.every((name) => check.tests.waivable.has(name)) ? failing : undefined;
}

/** The failures that keep the work from the Evaluator. */
export const blocking = (suite: CheckSuite, results: CheckResult[]): CheckResult[] =>
  results.filter((result) => hasFailed(result) && !oldFailuresIn(suite, result));

export function addChecks({ checks }: CheckSuite, commands: string[], origin: Check['origin'] = 'given'): void {
  for (const command of commands) {
    const check = checks.get(command) ?? newCheck(command, origin);
    check.tests.waivable.clear();
    checks.set(command, { ...check, origin, oldFailure: undefined });
  }
}

function addBaseline(check: Check, result: CheckResult): void {
  const failing = result.tests?.failing ?? [];
  Object.assign(check.tests, { start: result.status, failedAtStart: new Set(failing) });
  if (check.origin !== 'found' || !hasFailed(result) || result.mustFix) return;
  if (failing.length > 0) check.tests.waivable = new Set(failing);
  else check.oldFailure = result.output;
}

/** `trees` are the one that the checks ran on, and the one that they left. */
export function addResults(
  suite: CheckSuite,
  results: CheckResult[],
  trees: [string, string],
  iteration: number,
): void {
  const byCommand = new Map(results.map((result) => [result.command, result]));
  [suite.results, suite.tree] = [new Map(trees.map((tree) => [tree, byCommand])), trees[1]];
  for (const result of results) {
    const check = suite.checks.get(result.command) ?? newCheck(result.command, result.origin);
    const { first = [], fixed = [], flaky = [] } = result.tests ?? {};
    suite.checks.set(result.command, check);
    check.since ??= trees[0];
    if (iteration === 0) addBaseline(check, result);
    if (!hasFailed(result)) [check.oldFailure, check.hasPassed] = [undefined, true];
    for (const name of fixed) check.tests.waivable.delete(name);
    for (const name of flaky) check.tests.flaky.add(name);
    for (const name of first.filter((one) => !check.tests.ran.has(one))) {
      check.tests.ran.set(name, iteration);
      suite.hasUntried ||= iteration > 0;
    }
  }
}

/** Forgets the tests that came after a checkpoint, and the reproductions, once the files have gone back to it. */
export function forgetAfter(suite: CheckSuite, checkpoint: number, tree: string): void {
  for (const { command, origin, tests } of suite.checks.values()) {
    if (origin === 'repro') suite.checks.delete(command);
    for (const [name, iteration] of tests.ran) if (iteration > checkpoint) tests.ran.delete(name);
  }
  Object.assign(suite, { tree, hasUntried: suite.added.length > 0, revised: new Map() });
}

export function addRepro(suite: CheckSuite, command: string, finding: string | undefined): void {
  const repros = [...suite.checks.values()].filter(({ origin }) => origin === 'repro');
  if (repros.length >= MAX_REPROS) suite.checks.delete(repros[0]?.command ?? '');
  suite.checks.set(command, { ...newCheck(command, 'repro'), finding });
}

/** Takes in a verdict's waivers. With `declines`, an old failure that it did not waive blocks like any other from then on. */
export function addWaivers(suite: CheckSuite, waivers: Waiver[], results: CheckResult[], declines: boolean): void {
  const waiverOf = (name: string): Waiver | undefined => waivers.find(({ subject }) => covers(subject, name));
  const settle = (name: string, map: Map<string, unknown>): void => {
    const waiver = waiverOf(name);
    if (waiver && map.delete(name)) suite.settled = [...new Set([...suite.settled, waiver])].slice(-MAX_SETTLED);
  };
  for (const path of [...suite.revised.keys()]) settle(path, suite.revised);
  for (const check of [...suite.checks.values()]) {
    const { command, tests } = check;
    const result = latestResult(results, check);
    if (result && isDroppable(suite, result)) settle(command, suite.checks);
    for (const name of result?.tests?.missing ?? []) if (tests.ran.get(name)) settle(name, tests.ran);
    // On a red check it was not asked about them.
    if (!declines || !result || !oldFailuresIn(suite, result)) continue;
    if (!waiverOf(command)) check.oldFailure = undefined;
    for (const name of result.tests?.failing ?? []) if (!waiverOf(name)) tests.waivable.delete(name);
  }
}
