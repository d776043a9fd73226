import { UsageError } from '../errors.ts';
import { LIST_ITEMS } from './list-items.ts';
import type { Option } from './options.ts';

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;

/** Node's timers overflow after 24.8 days. */
export const MAX_DURATION_MS = 24 * 86_400_000;

/** Reads `90s`, `1.5h` or `1h30m`. A bare number could mean any unit, so only `0` is taken. */
export function parseDuration(text: string): number | undefined {
  const spelled = text.toLowerCase();
  if (spelled === '0') return 0;
  if (spelled === '' || spelled.replace(DURATION_PART, '') !== '') return undefined;
  let ms = 0;
  for (const [, count, unit = ''] of spelled.matchAll(DURATION_PART)) ms += Number(count) * (MS_PER_UNIT[unit] ?? 0);
  return ms <= MAX_DURATION_MS ? Math.round(ms) : undefined;
}

const positive = (number: number): number | undefined =>
  number > 0 && number <= Number.MAX_SAFE_INTEGER ? number : undefined;

function parseSwitch(text: string): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  return /^(false|no|off|0)$/i.test(text) ? false : undefined;
}

const PARSERS: Record<Option['kind'], (text: string, option: Option) => unknown> = {
  count: (text) => (/^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text) ? positive(Number(text.replace(/[,_]/g, ''))) : undefined),
  whole: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined),
  number: (text) => (/^\d*\.?\d+$/.test(text) ? Number(text) : undefined),
  amount: (text) => (/^\$?\d*\.?\d+$/.test(text) ? positive(Number(text.replace('$', ''))) : undefined),
  duration: parseDuration,
  text: (text) => text || undefined,
  list: (text) => text || undefined,
  switch: parseSwitch,
  choice: (text, { choices }) => choices?.find((choice) => choice === text.toLowerCase()),
};

/** Turns what a user typed in a flag, a variable or YAML into a setting's value. `source` names the place in errors. */
export function parseValue(option: Option, typed: unknown, source: string): unknown {
  const parseOne = (item: unknown): unknown => {
    if (option.item)
      return LIST_ITEMS[option.item](typeof item === 'string' ? item.trim() : JSON.stringify(item), source);
    const value = typeof item === 'string' ? PARSERS[option.kind](item.trim(), option) : undefined;
    if (value !== undefined) return value;
    throw new UsageError((t) =>
      t.settings.badValue(source, JSON.stringify(item), t.settings.expected[option.kind](option.choices ?? [])),
    );
  };
  return option.kind === 'list' ? [typed].flat().map(parseOne) : parseOne(typed);
}
