import { stripVTControlCharacters } from 'node:util';
import type { CheckResult } from '../values.ts';
import { awakeTimer } from './awake.ts';
import type { Launch, Processes } from './processes.ts';

/** Output is kept from both ends: the first error is at the start, the totals at the end. */
const KEPT_CHARS = 512 * 1024;

export interface Captured {
  status: CheckResult['status'];
  exitCode?: number;
  /** Both streams, interleaved, without terminal codes. */
  output: string;
}

export interface CaptureOptions {
  input?: string | Buffer;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Hears all of stdout, even what is not kept. */
  onOutput?(text: string): void;
}

/** Runs a command that nobody watches: its stdin is closed, and its time and output are bounded. */
export async function runToEnd(
  processes: Processes,
  launch: Launch,
  { input, timeoutMs, signal, onOutput }: CaptureOptions,
): Promise<Captured> {
  signal?.throwIfAborted();
  const child = processes.spawn(launch);
  child.stdin.end(input);

  let head = '';
  let tail = '';
  let dropped = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      if (head.length < KEPT_CHARS) head += text;
      else tail += text;
      if (tail.length < 2 * KEPT_CHARS) return;
      tail = tail.slice(-KEPT_CHARS);
      dropped = true;
    });
  }

  if (onOutput) child.stdout.on('data', onOutput);

  let timedOut = false;
  const timer = awakeTimer(
    () => timeoutMs,
    () => {
      timedOut = true;
      void child.stop();
    },
  );
  signal?.addEventListener('abort', child.stop);
  const exitCode = await child.exited;
  timer.cancel();
  signal?.removeEventListener('abort', child.stop);
  signal?.throwIfAborted();

  const output = stripVTControlCharacters(`${head}${dropped ? '\n[…]\n' : ''}${tail}`);
  if (timedOut) return { status: 'timed-out', output };
  return { status: exitCode === 0 ? 'passed' : 'failed', exitCode, output };
}
