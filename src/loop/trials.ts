import { withoutPassingLines } from '../checks/output.ts';
import { newCheck } from '../checks/suite.ts';
import type { EventOf, Unstamped } from '../events.ts';
import type { CheckResult, Finding, Trial } from '../values.ts';
import { toResult } from './check.ts';
import type { LoopContext } from './context.ts';
import { handedOver } from './overrides.ts';

/** The commands that the Evaluator writes. Each gets clean files, in a copy that is thrown away. */

const MAX_COMMANDS = 5;
const OUTPUT_BUDGET = 4000;

export type TrialEvent = Unstamped<EventOf<'trial'>>;

export function runTrials(
  context: LoopContext,
  requests: Pick<Trial, 'command' | 'on'>[],
  before: number,
): Promise<TrialEvent[]> {
  const { loop, overflow, emit } = context;
  return context.withTrialCopy(async (runner) => {
    const trials: TrialEvent[] = [];
    for (const { command, on } of requests.slice(0, MAX_COMMANDS)) {
      const { runs } = await runner.run(await handedOver(context, on === 'start' ? loop.base : loop.tree), [command]);
      for (const { status, output, tests } of runs) {
        const text = tests.length > 0 && output.length > OUTPUT_BUDGET ? withoutPassingLines(output) : output;
        const shown = overflow.fit(`trial-${before + trials.length + 1}.log`, text, OUTPUT_BUDGET);
        trials.push({ type: 'trial', iteration: loop.iteration, command, on, status, output: shown });
        emit(trials.at(-1) as TrialEvent);
      }
    }
    return trials;
  });
}

/** The findings' new reproductions that really fail. One that passes shows nothing, and its finding stands on its words. */
export async function reproduce(context: LoopContext, findings: Finding[], dropped: string[]): Promise<CheckResult[]> {
  const { loop, emit } = context;
  const commands = [...new Set(findings.flatMap(({ repro }) => repro ?? []))].filter(
    (command) => !loop.suite.checks.has(command) && !dropped.includes(command),
  );
  if (commands.length === 0 || loop.isText) return [];
  return context.withTrialCopy(async (runner) => {
    const failures: CheckResult[] = [];
    for (const command of commands.slice(0, MAX_COMMANDS)) {
      const pass = await runner.run(await handedOver(context, loop.tree), [command]);
      for (const ran of pass.runs) {
        emit({ type: 'trial', iteration: loop.iteration, command, on: 'now', status: ran.status, output: '' });
        if (ran.status !== 'passed')
          failures.push(toResult(context, newCheck(command, 'repro'), { ran, flakyTests: [], wasFlaky: false }, pass));
      }
    }
    return failures;
  });
}
