import { closest } from 'fastest-levenshtein';
import { UsageError } from '../errors.ts';
import { keyOf, type Option } from './options.ts';
import { parseValue } from './values.ts';

/** `max-iterations`, `maxIterations` and `MAX_ITERATIONS` are one key. */
const essence = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');

/** A YAML mapping's entries, leaving out those with no value. `place` names it in errors. */
export function entriesOf(mapping: unknown, place: string): [string, unknown][] {
  if (typeof mapping !== 'object' || mapping === null || Array.isArray(mapping))
    throw new UsageError((t) => t.settings.notMapping(place));
  return Object.entries(mapping).filter(([, value]) => value !== '');
}

/** The same, with each key matched to one of the `known` names. */
export function knownEntries<Name extends string>(
  mapping: unknown,
  known: readonly Name[],
  place: string,
): [Name, unknown][] {
  const entries = new Map<Name, unknown>();
  for (const [key, value] of entriesOf(mapping, place)) {
    const name = known.find((candidate) => essence(candidate) === essence(key));
    if (!name) throw new UsageError((t) => t.settings.unknownKey(place, key, closest(key, known.map(keyOf))));
    if (entries.has(name)) throw new UsageError((t) => t.settings.repeatedKey(place, keyOf(name)));
    entries.set(name, value);
  }
  return [...entries];
}

export function parseMapping(
  mapping: unknown,
  options: Record<string, Option>,
  place: string,
): Record<string, unknown> {
  const entries = knownEntries(mapping, Object.keys(options), place);
  return Object.fromEntries(
    entries.map(([name, typed]) => [name, parseValue(options[name] as Option, typed, `${place}: ${keyOf(name)}`)]),
  );
}
