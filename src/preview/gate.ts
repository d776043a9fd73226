import type { Image } from '../backends/backend.ts';
import type { CheckResult, Interaction, PageEvidence } from '../values.ts';

/** Opens a visit's `problem` when the page threw. */
export const UNCAUGHT = 'Uncaught: ';

/** The running page, as the loop sees it. */
export interface PageGate {
  /** Looks the page over and plays the plan's steps. */
  survey(iteration: number): Promise<PageEvidence>;
  /** Plays steps that the Evaluator asked for, on a freshly loaded page. */
  play(iteration: number, round: number, steps: Interaction[]): Promise<PageEvidence>;
  screenshot(name: string): Image;
}

/** A page that does not load, throws, or fails the plan's steps counts as a failed check. */
export function pageAsCheck({ problem, consoleErrors, failedRequests, loadMs }: PageEvidence): CheckResult {
  const output = problem ? [problem, ...consoleErrors, ...failedRequests].join('\n') : '';
  return { command: 'preview', origin: 'given', status: problem ? 'failed' : 'passed', output, ms: loadMs };
}
