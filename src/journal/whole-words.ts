import type { ForgeEvent } from '../events.ts';

const LONGEST_KEY = 2048;

/** Holds back the unfinished last word of streamed text, so that a key is never let out in halves that nobody recognises. */
export class WholeWords {
  readonly #held = new Map<string, string>();

  pass(event: ForgeEvent): ForgeEvent[] {
    if (!('role' in event) || event.type === 'usage') return [event];
    const { at, lane, role } = event;
    const speaker = `${lane}/${role}`;
    const text = (this.#held.get(speaker) ?? '') + (event.type === 'text' ? event.text : '');
    const end = event.type === 'text' ? startOfLastWord(text) : text.length;
    this.#held.set(speaker, text.slice(end));
    const released: ForgeEvent[] =
      end > 0 ? [{ type: 'text', text: text.slice(0, end), role, at, ...(lane && { lane }) }] : [];
    return event.type === 'text' ? released : [...released, event];
  }
}

function startOfLastWord(text: string): number {
  let start = text.length;
  while (start > 0 && /[!-~]/.test(text.charAt(start - 1))) {
    if (text.length - --start > LONGEST_KEY) return text.length;
  }
  return start;
}
