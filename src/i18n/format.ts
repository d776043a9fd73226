/** Pieces of text that read the same in every language. */

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const total = Math.round(ms / 1000);
  const units = { h: Math.floor(total / 3600), m: Math.floor(total / 60) % 60, s: total % 60 };
  return Object.entries(units)
    .flatMap(([unit, count]) => (count > 0 ? `${count}${unit}` : []))
    .slice(0, 2)
    .join('');
}

export function formatCount(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${Number((count / 1e3).toFixed(1))}k` : `${Number((count / 1e6).toFixed(2))}M`;
}

export const formatCost = (dollars: number): string => `$${dollars.toFixed(dollars < 1 ? 3 : 2)}`;

export function formatList(items: readonly string[], most = 8): string {
  return items.length > most ? `${items.slice(0, most).join(', ')}, … +${items.length - most}` : items.join(', ');
}

/** One word of a POSIX shell command. */
export const shellWord = (word: string): string =>
  /^[\p{L}\p{N}_./:=@+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A flag for each value, ready to be pasted into a shell. */
export const flags = (flag: string, values: string[]): string =>
  values.map((value) => `${flag} ${shellWord(value)}`).join(' ');
