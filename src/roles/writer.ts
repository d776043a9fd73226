import system from './prompts/writer-system.txt?raw';
import { type Adviser, READER } from './role.ts';

export interface Edit {
  find: string;
  replace: string;
}

export type Revision = { text: string } | { edits: Edit[] };

const EDIT = /<edit>\s*<find>(.*?)<\/find>\s*<replace>(.*?)<\/replace>\s*<\/edit>/gs;

/** A model may put a tag's content on lines of its own. */
const inner = (text = ''): string => text.replace(/^\n|\n$/g, '');

/** A reply with no tags at all is the text itself. One that breaks off inside a tag has no reading. */
export function readRevision(message: string): Revision | undefined {
  const reply = message.replaceAll('\r\n', '\n');
  if (/^<criteria>$/m.test(reply)) return undefined;
  const opening = /^[ \t]*<(text|edit)>/m.exec(reply);
  if (opening?.[1] === 'edit') {
    const edits = [...reply.matchAll(EDIT)].map(([, find, replace]) => ({
      find: inner(find),
      replace: inner(replace),
    }));
    return edits.length > 0 && !reply.replace(EDIT, '').includes('<edit>') ? { edits } : undefined;
  }
  const end = opening ? reply.lastIndexOf('</text>') : reply.length;
  const text = end === -1 ? '' : inner(reply.slice(opening ? opening.index + opening[0].length : 0, end)).trimEnd();
  return text.trim() === '' ? undefined : { text: `${text}\n` };
}

/** Applies each edit that matches exactly once. The others are returned, to be reported back and never guessed at. */
export function revise(
  draft: string,
  revision: Revision,
): { text: string; failed: { find: string; matches: number }[] } {
  if ('text' in revision) return { text: revision.text, failed: [] };
  let text = draft;
  const failed = revision.edits.flatMap(({ find, replace }) => {
    const at = find === '' ? -1 : text.indexOf(find);
    if (at === -1 || text.includes(find, at + 1)) return { find, matches: at === -1 ? 0 : 2 };
    text = text.slice(0, at) + replace + text.slice(at + find.length);
    return [];
  });
  return { text, failed };
}

/** It takes the Worker's place and settings, and only reads: we apply its reply. */
export const writer: Adviser<Revision> = { ...READER, name: 'worker', system, read: readRevision };
