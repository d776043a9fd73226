import { formatList } from '../format.ts';

export const proof = {
  title: 'Tests',
  counts: (passed: number, failed: number, skipped: number) =>
    [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(', '),
  fixed: (names: string[]) => `Fixed (${names.length}): ${formatList(names)}`,
  added: {
    failed: (names: string[]) => `Added, and failed before the change (${names.length}): ${formatList(names)}`,
    passed: (names: string[]) =>
      `Added, but passed before the change too, so no proof of it (${names.length}): ${formatList(names)}`,
    unknown: (names: string[]) => `Added, and did not run on the starting code (${names.length}): ${formatList(names)}`,
  },
  flaky: (names: string[]) => `Flaky, having failed and then passed on the same files: ${formatList(names)}`,
  failing: (names: string[]) => `Failing: ${formatList(names)}`,
  missing: (names: string[]) => `Skipped or gone: ${formatList(names)}`,
  byExitCode: (commands: string[]) => `Judged by exit code alone, with no test known by name: ${formatList(commands)}`,
  trials: 'Run by the Evaluator',
  trial: (command: string, atStart: boolean, status: string) =>
    `${command}${atStart ? ' (on the starting code)' : ''}: ${status}`,
  caveats: "The Worker's caveats",
  caveat: { assumed: (text: string) => `Assumed: ${text}`, 'not-done': (text: string) => `Not done: ${text}` },
  unapprovedLoss: (name: string) =>
    `The test "${name}" ran before, and is now skipped or gone without approval. Have it run again, unless the criteria need that.`,
  cannotStart: (command: string) =>
    `"${command}" cannot start, and blocks DONE until it can. Install what it lacks, or name another command with --check.`,
  leftOut: (paths: string[]) =>
    `Checks run in a copy without the Worker's changes to ignored paths: ${formatList(paths)}. If they need a build, put it in the check.`,
  installFailed: (command: string) =>
    `"${command}" failed in the checks' copy, so they run with the dependencies as they were. Name a command that works with --setup.`,
  needsUncommitted: (commands: string[], paths: string[]) =>
    `Nothing was committed: ${formatList(commands)} fails without your uncommitted changes to ${formatList(paths)}. Review, and commit them together by hand.`,
  triedCheck: {
    passed: (command: string) => `The plan's check "${command}" passes already.`,
    failed: (command: string) => `The plan's check "${command}" runs, and fails for now.`,
    'timed-out': (command: string) => `The plan's check "${command}" starts, and was not waited for.`,
  },
  hopelessCheck: (command: string, why: string) =>
    `Left out the plan's check "${command}", which cannot run here: ${why}`,
};
