import type { Differences } from '../copy/project-copy.ts';
import { formatList } from '../i18n/format.ts';
import { clip } from '../text/clip.ts';
import { newLines, withoutPassingLines } from './output.ts';
import type { Ran } from './run.ts';
import type { NamedTest } from './runners/names.ts';

/** A failed check, as the Worker and the Evaluator read it. */

const BUDGET = 6000;
const MAX_WITH_OUTPUT = 10;
const MAX_NAMED = 30;
const INSTALL_BUDGET = 1500;
/** The frames of the runner itself. */
const NOISE = /^\s+at .*(\(| )(node:|.*node_modules\/(@?vitest|jest|mocha)|<anonymous>).*\n?/gm;

export interface Failure {
  ran: Ran;
  failedAtStart: ReadonlySet<string>;
  /** All that it printed before the first edit. */
  earlier: string | undefined;
  /** Saves its whole output, and returns the path. */
  saveOutput(): string;
}

const named = (tests: NamedTest[]): string[] => [
  ...tests.slice(0, MAX_NAMED).map(({ name }) => `- ${name}`),
  ...(tests.length > MAX_NAMED ? [`- and ${tests.length - MAX_NAMED} more`] : []),
];

function withOutput(tests: NamedTest[]): string[] {
  const shown = tests.slice(0, MAX_WITH_OUTPUT);
  const share = Math.min(BUDGET / 2, BUDGET / shown.length);
  const each = shown.map(({ name, output }) => `- ${name}\n${clip(output.replace(NOISE, '').trim(), share)}`.trim());
  return [...each, ...named(tests.slice(MAX_WITH_OUTPUT))];
}

function byTest({ ran, failedAtStart, saveOutput }: Failure, failing: NamedTest[]): string[] {
  const [fresh, old] = [false, true].map((isOld) =>
    failing.filter(({ name }) => failedAtStart.has(name) === isOld),
  ) as [NamedTest[], NamedTest[]];
  const explained = fresh.length > 0 ? fresh : old;
  // A compiler's errors, for one, belong to no test.
  const needsAll = explained.some(({ isWhole, output }) => output.trim() === '' || (isWhole && !output.includes('\n')));
  return [
    ...(fresh.length > 0 ? ['New failures:', ...withOutput(fresh)] : []),
    ...(old.length > 0
      ? ['Failing since before the first edit:', ...(fresh.length > 0 ? named(old) : withOutput(old))]
      : []),
    ...(needsAll ? ['Its output:', clip(withoutPassingLines(ran.output), BUDGET / 2, saveOutput())] : []),
  ];
}

function byOutput({ ran: { output }, earlier, saveOutput }: Failure): string[] {
  if (output.length <= BUDGET) return [output];
  const fresh = earlier === undefined ? '' : newLines(output, earlier, BUDGET / 2);
  return [
    ...(fresh ? ['Lines that its output lacked before the first edit:', fresh, 'Its output:'] : []),
    clip(output, BUDGET - fresh.length, saveOutput()),
  ];
}

export function failureText(failure: Failure): string {
  const { tests, status, output } = failure.ran;
  const failing = tests.filter((test) => test.status === 'failed');
  const lines = failing.length > 0 && status !== 'timed-out' ? byTest(failure, failing) : byOutput(failure);
  return output === '' && failing.length === 0 ? '' : lines.join('\n');
}

/** Why a check may fail in the copy, and pass where the Worker ran it. */
export function differencesText({ leftOut, failedInstall }: Differences): string {
  const lines = [
    leftOut.length > 0 &&
      `Checks run in a clean copy, without your changes to these ignored paths: ${formatList(leftOut)}`,
    failedInstall &&
      `Installing the declared dependencies there failed. \`${failedInstall.command}\`:\n${clip(failedInstall.output.trim(), INSTALL_BUDGET)}`,
  ];
  return lines.filter(Boolean).join('\n');
}
