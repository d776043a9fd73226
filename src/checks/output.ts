import { clip } from '../text/clip.ts';

/** Reading what a check printed, where no runner's report says more. */

/** What differs between two runs of the same failing tests: clock times, durations, addresses and temporary paths. */
const INCIDENTAL =
  /\d{4}-\d\d-\d\d[T ][\d:._]+Z?|\d+:\d\d(:\d\d)?(\.\d+)?|(duration|elapsed|time)\w*\W{0,3}[\d.]+|(?<![\d.])[\d.]+ ?([µunm]?s|m|min|secs?|seconds)\b|0x[\da-f]+|\/tmp\/\S+|\[\d+ characters cut.*/gi;
const FAILURE_WORD = /\b(fail|error|not ok|assert|panic|exception)|[✗✘✖]/i;
/** What the runners print for each test that passes. */
const PASSING_LINE =
  /^\s*(=== (RUN|CONT|PAUSE|NAME) |--- PASS: |# Subtest: |ok \d+ - |duration_ms: |type: '|---$|\.\.\.$|1\.\.\d+$|test .* \.\.\. ok$|$)/;
const TAIL_CHARS = 1000;

export const withoutIncidentals = (text: string): string => text.replace(INCIDENTAL, '');

export const withoutPassingLines = (output: string): string =>
  output
    .split('\n')
    .filter((line) => !PASSING_LINE.test(line))
    .join('\n');

/** A goal may be about coverage, size or time, which runners print last. */
export function tailOf(output: string): string {
  const text = withoutPassingLines(output.slice(-20 * TAIL_CHARS)).trimEnd();
  return text.length <= TAIL_CHARS
    ? text
    : structuredClone(text.slice(-TAIL_CHARS).replace(/^.*\n/, '').toWellFormed());
}

/** The lines that `earlier` lacks, or has less often. */
function linesBeyond(output: string, earlier: string, keyOf: (line: string) => string): string[] {
  const counts = new Map<string, number>();
  for (const key of earlier.split('\n').map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return output.split('\n').filter((line) => {
    const left = counts.get(keyOf(line)) ?? 0;
    counts.set(keyOf(line), left - 1);
    return left <= 0 && line.trim() !== '';
  });
}

const stable = (line: string): string => withoutIncidentals(line.slice(0, 1000)).trim();

/** Numbers are left out, since counts and line numbers move with any edit. */
export const failsInNewWay = (output: string, earlier: string): boolean =>
  linesBeyond(output, earlier, (line) => stable(line).replace(/\d+/g, '')).some((line) => FAILURE_WORD.test(line));

/** The lines that a cut must not lose. Those that speak of failure come first, if there is no room for all. */
export function newLines(output: string, earlier: string, budget: number): string {
  const lines = linesBeyond(output, earlier, stable);
  const telling = lines.filter((line) => FAILURE_WORD.test(line));
  const fits = lines.join('\n').length <= budget || telling.length === 0;
  return clip((fits ? lines : telling).join('\n'), budget);
}
