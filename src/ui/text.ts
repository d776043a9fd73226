import { Chalk, type ChalkInstance } from 'chalk';
import { escapeControls, inert } from '../text/inert.ts';

export { inert };

export const oneLine = (text: string): string => inert(text).replace(/\s+/g, ' ').trim();

export function shorten(text: string, most: number): string {
  const chars = [...text.slice(0, 2 * most + 2)];
  return chars.length > most ? `${chars.slice(0, most - 1).join('')}…` : text;
}

export const colours = (stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv): ChalkInstance =>
  new Chalk({ level: stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb' ? 1 : 0 });

export const printLines = (lines: string[]): void => void process.stdout.write(`${inert(lines.join('\n'))}\n`);
export const printJson = (value: unknown): void =>
  void process.stdout.write(`${escapeControls(JSON.stringify(value))}\n`);

/** A pipe gets the exact text. A terminal gets nothing that it would act on. */
export const printVerbatim = (text: string): void =>
  void process.stdout.write(process.stdout.isTTY ? inert(text) : text);
