import * as z from 'zod';

export const testCaseSchema = z.object({
  runner: z.string(),
  /** Its file, or else its package, target or class. */
  file: z.string(),
  /** With its suites. Empty for the file as a whole: one that failed to load or build, or a script with no named tests. */
  name: z.string(),
  status: z.enum(['passed', 'failed', 'skipped']),
  output: z.string().optional(),
});
export type TestCase = z.infer<typeof testCaseSchema>;

/** Reads a runner's results from what it prints. */
export interface OutputReader {
  hear(line: string): void;
  end(): TestCase[];
}

const MAX_OUTPUT_CHARS = 8000;

/** Adds a line to a test's output, until that is long enough. */
export const withLine = (output = '', line: string): string =>
  output.length < MAX_OUTPUT_CHARS ? `${output}${line}\n` : output;

export const ENDED_EARLY = 'The runner was ended before it had run all its tests.';
