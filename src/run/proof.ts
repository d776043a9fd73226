import { standingChecks } from '../checks/suite.ts';
import type { RunResult } from './options.ts';
import type { RunState } from './state.ts';

type Proof = Pick<RunResult, 'checks' | 'tests' | 'byExitCode' | 'trials' | 'caveats' | 'waivers'>;

const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

/** What a run has shown about its files, with every exception. */
export function proofOf({ main, totals }: RunState, done: boolean): Proof {
  const { suite, results, worker } = main;
  const reports = results.flatMap(({ tests }) => (tests?.runners.length ? tests : []));
  const sum = (count: (report: (typeof reports)[number]) => number): number =>
    reports.reduce((total, report) => total + count(report), 0);
  const checks = standingChecks(suite);
  const waivers = done ? [...suite.settled, ...(totals.verdict?.waivers ?? [])] : [];
  const tests = {
    passed: sum(({ passed }) => passed),
    failed: sum(({ failing }) => failing.length),
    skipped: sum(({ skipped }) => skipped),
    added: suite.added.filter(({ name }) => checks.some((check) => check.tests.ran.has(name))),
    fixed: [...new Set(reports.flatMap(({ fixed }) => fixed))],
    flaky: [...new Set(checks.flatMap((check) => [...check.tests.flaky]))],
  };
  const isUnnamed = (command: string): boolean =>
    results.some((result) => result.command === command && !result.tests?.runners.length);
  return {
    checks: results.map(({ command, status, note }) => ({ command, status, note })),
    tests: reports.length > 0 ? tests : undefined,
    byExitCode: unlessEmpty(checks.map(({ command }) => command).filter(isUnnamed)),
    trials: unlessEmpty(totals.trials),
    caveats: unlessEmpty(worker.caveats),
    waivers: [...new Map(waivers.map((waiver) => [waiver.subject, waiver])).values()],
  };
}
