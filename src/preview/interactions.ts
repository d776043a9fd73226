import type { Interaction } from '../values.ts';

const LINE = /^(click|type|hover|reload|expect)\b(?: text\b)?(.*)$/is;
const QUOTED = /"((?:[^"\\]|\\.)*)"|“([^”]*)”|`([^`]*)`/g;

const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
const unquoted = (text: string): string => text.replace(/\\(.)/g, (_, char: string) => (char === 'n' ? '\n' : char));

/** As in `click "Dark mode"`, `type "#name" "Kim"`, `reload` and `expect "Saved"`. */
export function formatInteraction({ action, target, text }: Interaction): string {
  const operands = { click: [target], hover: [target], type: [target, text], expect: [text], reload: [] }[action];
  return [action, ...operands.map(quote)].join(' ');
}

/** Reads that form back. A single operand may go without its quotes. */
export function parseInteraction(line: string): Interaction | undefined {
  const [, word = '', rest = ''] = LINE.exec(line.trim()) ?? [];
  const action = word.toLowerCase() as Interaction['action'];
  const quoted = [...rest.matchAll(QUOTED)].map(([, straight, curly, ticked]) =>
    straight === undefined ? (curly ?? ticked ?? '') : unquoted(straight),
  );
  const [first, second] = /^\s*["“`]/.test(rest) ? quoted : [rest.trim() || undefined];
  if (action === 'reload') return { action, target: '', text: '' };
  if (!word || first === undefined) return undefined;
  if (action === 'type') return second === undefined ? undefined : { action, target: first, text: second };
  return action === 'expect' ? { action, target: '', text: first } : { action, target: first, text: '' };
}
