import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { messageOf, UsageError } from '../errors.ts';

/** Half of the largest prompt that codex accepts, which leaves room for a diff beside the goal. */
export const MAX_TEXT_BYTES = 512 * 1024;

/** Reads text that a person wrote: UTF-8 with or without a BOM, in any line ending. */
export async function readUserText(
  source: AsyncIterable<Buffer>,
  name: string,
  limit = MAX_TEXT_BYTES,
): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > limit) throw new UsageError((t) => t.settings.tooLarge(name, limit / 1024));
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError((t) => t.settings.notUtf8(name));
  const text = new TextDecoder().decode(bytes);
  return text.replace(/\r\n?/g, '\n');
}

export async function readUserFile(path: string, limit?: number): Promise<string> {
  try {
    return await readUserText(createReadStream(path), path, limit);
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError((t) => t.settings.unreadable(path, messageOf(error)));
  }
}
