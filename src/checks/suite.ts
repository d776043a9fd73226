import type { CheckResult } from '../values.ts';

export interface Check {
  command: string;
  origin: CheckResult['origin'];
  /** The tree in which it first ran. Changes to its script count from there. */
  since?: string;
  /** How it failed before the first edit, for as long as the Evaluator may waive that failure. */
  oldFailure?: string;
}

/** A lane's checks, by command, and what is known of their results. */
export interface CheckSuite {
  checks: Map<string, Check>;
  /** Whether to look for the project's own checks. */
  finds: boolean;
  /** By tree, and then by command. Ignored files can change a result too, so only the latest trees are kept. */
  results: Map<string, Map<string, CheckResult>>;
}

export const hasFailed = ({ status }: Pick<CheckResult, 'status'>): boolean => status !== 'passed';

export const commandsOf = ({ checks }: CheckSuite): string[] => [...checks.keys()];

export const resultOn = ({ results }: CheckSuite, tree: string, command: string): CheckResult | undefined =>
  results.get(tree)?.get(command);

export const oldFailureOf = ({ checks }: CheckSuite, command: string): string | undefined =>
  checks.get(command)?.oldFailure;

/** The failures that no waiver can lift. */
export const blocking = (suite: CheckSuite, results: CheckResult[]): CheckResult[] =>
  results.filter((result) => hasFailed(result) && oldFailureOf(suite, result.command) === undefined);

export function addChecks({ checks }: CheckSuite, commands: string[]): void {
  for (const command of commands) checks.set(command, { command, origin: 'given', since: checks.get(command)?.since });
}

/** `trees` are the one that the checks ran on, and the one that they left. */
export function addResults(
  suite: CheckSuite,
  results: CheckResult[],
  trees: [string, string],
  isBaseline: boolean,
): void {
  const byCommand = new Map(results.map((result) => [result.command, result]));
  suite.results = new Map(trees.map((tree) => [tree, byCommand]));
  for (const result of results) {
    const { command, origin } = result;
    const check = suite.checks.get(command) ?? { command, origin };
    check.since ??= trees[0];
    if (!hasFailed(result)) check.oldFailure = undefined;
    else if (isBaseline && origin === 'found') check.oldFailure = result.output;
    suite.checks.set(command, check);
  }
}

/** An old failure that the Evaluator saw and did not waive blocks like any other from then on. */
export function keepWaivable({ checks }: CheckSuite, waived: string[]): void {
  for (const check of checks.values()) if (!waived.includes(check.command)) check.oldFailure = undefined;
}
