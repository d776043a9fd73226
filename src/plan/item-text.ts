import { hangingIndent } from '../text/numbered.ts';

import { kindOf, PLAINLY_EXCLUDES } from './headings.ts';

const BULLET = /^\s*(?:[-*+•◦▪·‣●○–]|\d{1,9}[.)]|C\d+[.:)])(?:\s+|$)/;
const BOX = /^(?:\[([\sxX~-]?)\]|[☐□]|([☑☒]))(?:\s+|$)/;
/** The run numbers its criteria itself. */
const OWN_ID = /^C\d+[.:]\s+/;

export const hasMarker = (line: string): boolean => BULLET.test(line) || BOX.test(line.trimStart());

/** Whether an item's box is ticked. `undefined` if it has none. */
export function tickOf(line: string): boolean | undefined {
  const box = BOX.exec(line.replace(BULLET, '').trimStart());
  return box ? /[x☑☒]/i.test(box[1] ?? box[2] ?? '') : undefined;
}

/** An item without its marker and box. Its other lines keep their indentation relative to each other. */
export function itemText([first = '', ...rest]: string[]): string {
  const margin = rest.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    hangingIndent(BULLET.exec(first)?.[0] ?? ''),
  );
  const head = first.replace(BULLET, '').trimStart().replace(BOX, '').replace(OWN_ID, '');
  return [head, ...rest.map((line) => line.slice(margin))].join('\n').trim();
}

/** The word with which a line of a Given/When/Then scenario begins. */
export const scenarioWord = (text: string): string | undefined =>
  /^[*_]{0,3}(given|when|then|and|but)(?![a-z-])/i.exec(text)?.[1]?.toLowerCase();

/** As in `Out of scope: printing`. */
export function isOutOfScope(text: string): boolean {
  const label = /^[^:\n]*/.exec(text)?.[0] ?? '';
  return PLAINLY_EXCLUDES.test(label) && kindOf(label) === 'outOfScope';
}

/** A template's `...`, a rule or a lone comment. */
export const isEmpty = (text: string): boolean => !/[\p{L}\p{N}]/u.test(text) || /^<!--[^>]*-->$/.test(text);

const needsEscape = (text: string): boolean =>
  [/^\\/, BOX, OWN_ID].some((pattern) => pattern.test(text)) ||
  ['then', 'and', 'but'].includes(scenarioWord(text) ?? '') ||
  isOutOfScope(text) ||
  isEmpty(text);

/** A backslash keeps a saved criterion from being trimmed, skipped or joined to the one before it. */
export const escapeItem = (text: string): string => (needsEscape(text) ? `\\${text}` : text);

export const unescapeItem = (text: string): string =>
  text.startsWith('\\') && needsEscape(text.slice(1)) ? text.slice(1) : text;
