import type { CheckResult } from '../values.ts';
import { namesWith } from './compare.ts';
import { couldNotStart, type Ran } from './run.ts';
import type { Pass } from './runner.ts';
import type { Check } from './suite.ts';

/** Runs checks again where a failure may be chance, so that nobody chases it. */

const MAX_RERUNS = 2;
/** A red start is common, so only a short suite is run twice then. */
const QUICK_MS = 15_000;
/** Stands for a failure that no test accounts for. */
const WHOLE = '';

export interface Subject {
  check: Check;
  previous: CheckResult | undefined;
}

export interface Settled {
  ran: Ran;
  flakyTests: string[];
  wasFlaky: boolean;
}

const failuresOf = ({ status, tests }: Ran): string[] => {
  const named = namesWith(tests, 'failed');
  return named.length > 0 || status !== 'failed' ? named : [WHOLE];
};

/** It has passed in this run, and has not failed twice running since. One that is known to be flaky always may be chance. */
function mayBeChance({ check, previous }: Subject, attempts: Ran[], isBaseline: boolean): boolean {
  const [latest, before] = [attempts.at(-1) as Ran, attempts.at(-2)];
  if (latest.status !== 'failed' || check.origin === 'repro' || couldNotStart(latest)) return false;
  const failedBefore = before ? failuresOf(before) : (previous?.tests?.failing ?? []);
  const { ran, flaky } = check.tests;
  if (isBaseline)
    return (
      !before && latest.ms < QUICK_MS && latest.tests.some(({ status, isWhole }) => status === 'failed' && !isWhole)
    );
  return failuresOf(latest).some((name) =>
    name === WHOLE
      ? !before && previous?.status === 'passed'
      : flaky.has(name) || (ran.has(name) && !failedBefore.includes(name)),
  );
}

function settle(attempts: Ran[]): Settled {
  const ran = attempts.at(-1) as Ran;
  const passed = new Set(namesWith(ran.tests, 'passed'));
  const flakyTests = [...new Set(attempts.flatMap(failuresOf))].filter((name) => passed.has(name));
  return { ran, flakyTests, wasFlaky: ran.status === 'passed' && attempts.some(({ status }) => status !== 'passed') };
}

/** `run` begins from clean files each time, and checks may need one another, so all run again. */
export async function runUntilSettled(
  subjects: Subject[],
  isBaseline: boolean,
  run: (commands: string[]) => Promise<Pass>,
): Promise<{ pass: Pass; settled: Settled[] }> {
  const commands = subjects.map(({ check }) => check.command);
  const pass = await run(commands);
  const attempts = pass.runs.map((ran) => [ran]);
  for (let rerun = 1; rerun <= MAX_RERUNS; rerun++) {
    const doubtful = subjects.map((subject, index) => mayBeChance(subject, attempts[index] ?? [], isBaseline));
    if (!doubtful.includes(true)) break;
    for (const [index, ran] of (await run(commands)).runs.entries()) if (doubtful[index]) attempts[index]?.push(ran);
  }
  return { pass, settled: attempts.map(settle) };
}
