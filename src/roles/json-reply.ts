import type * as z from 'zod';
import type { EventOf } from '../events.ts';
import { parseJson } from '../text/parse-json.ts';
import { type Adviser, READER } from './role.ts';

export interface SplitReply {
  objects: unknown[];
  /** Everything outside those objects. */
  prose: string;
}

/** The index just past the brace that closes the one at `start`, or `undefined` if the text ends first. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (inString && char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (!inString && char === '{') depth++;
    else if (!inString && char === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}

/**
 * Finds the JSON objects in a reply, whatever fence or prose is around them. A reply that stops inside an object,
 * or that echoes its prompt (where the Worker's text could pose as an answer), has no reading.
 */
export function splitReply(reply: string): SplitReply | undefined {
  if (/^<criteria>$/m.test(reply)) return undefined;
  const opening = /\{\s*("|$)/g;
  const split: SplitReply = { objects: [], prose: '' };
  let position = 0;
  for (let match = opening.exec(reply); match; match = opening.exec(reply)) {
    const end = endOfObject(reply, match.index);
    if (end === undefined) return undefined;
    split.prose += reply.slice(position, match.index);
    split.objects.push(parseJson(reply.slice(match.index, end)));
    position = end;
    opening.lastIndex = end;
  }
  split.prose += reply.slice(position);
  return split;
}

/** The one object in a reply that fits the schema. */
export function readJsonReply<T>(reply: string, schema: z.ZodType<T>): T | undefined {
  const fitting = (splitReply(reply)?.objects ?? []).flatMap((object) => {
    const parsed = schema.safeParse(object);
    return parsed.success ? [parsed.data] : [];
  });
  return new Set(fitting.map((value) => JSON.stringify(value))).size === 1 ? fitting[0] : undefined;
}

/** A reading role whose answer is one JSON object. `topic` tells this job from the role's others. */
export type JsonAdviser<Reply> = Adviser<Reply> & { topic: string; schema: z.ZodType<Reply> };

export const jsonAdviser = <Reply>(
  name: string,
  system: string,
  schema: z.ZodType<Reply>,
  topic = name,
): JsonAdviser<Reply> => ({ ...READER, name, topic, system, schema, read: (reply) => readJsonReply(reply, schema) });

/** The recorded reply; `undefined` if the role failed. */
export const adviceIn = <Reply>({ value }: EventOf<'advice'>, { schema }: JsonAdviser<Reply>): Reply | undefined =>
  schema.safeParse(value).data;
