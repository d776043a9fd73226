import { hasMarker, itemText, scenarioWord } from './item-text.ts';
import type { Block, Span } from './sections.ts';

/** A piece of a section that could stand alone as a criterion or a step. */
export interface Entry extends Span {
  type: 'item' | 'row' | 'prose' | 'fence';
  text: string;
}

/** As in `AC1:`, `**FR-001**` or `R2.`. */
export const STARTS_WITH_ID =
  /^[*_[]{0,3}(?:[A-Z]{1,5}-[A-Z]{0,5}-?|[A-Z]{1,4} ?#?)\d+(?:\.\d+)*[*_\]]{0,3}(?:[.:)]| [-–—(])/;

const LONG_LINE_CHARS = 60;

/** Without markers each line is an entry, unless it reads as the rest of the line before. */
function isWrapped(first: string, previous: string, line: string): boolean {
  if (/[.!?。다]$/.test(previous) || scenarioWord(line)) return false;
  if (previous.endsWith(',') || /^#\d/.test(line)) return true;
  return /^\p{Ll}/u.test(line) && /^\W*\p{Lu}/u.test(first)
    ? true
    : previous.length >= LONG_LINE_CHARS && !/^[*_]*\p{Lu}/u.test(line);
}

/** Lines that Markdown sees as one block, though they may be a list with markers such as `•` or `C1:`, or with none. */
function entriesOfLines({ start, end }: Span, lines: string[]): Entry[] {
  const groups: (Span & { isItem: boolean; margin: number })[] = [];
  const at = (index: number): string => lines[index]?.trim() ?? '';
  for (let index = start; index < end; index++) {
    const line = at(index);
    if (!line) continue;
    const last = groups.at(-1);
    const margin = lines[index]?.search(/\S/) ?? 0;
    const isItem = hasMarker(line) || STARTS_WITH_ID.test(line);
    const continues = last?.isItem
      ? !isItem || margin > last.margin + 1
      : last && !isItem && isWrapped(at(last.start).slice(0, 8), at(index - 1), line);
    if (last && continues) last.end = index + 1;
    else groups.push({ start: index, end: index + 1, isItem, margin });
  }
  return groups.map(({ start, end, isItem }) => ({
    ...{ start, end, type: isItem ? 'item' : 'prose' },
    text: itemText(lines.slice(start, end).map((line) => line.trim())),
  }));
}

const cellsOf = (row: string): string[] =>
  row
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));

const MAX_COLUMN_NAME_CHARS = 40;

/** Where a row has several cells, each needs its column's name to mean anything. */
function rowsOf({ start, end }: Span, lines: string[]): Entry[] {
  const columns = cellsOf(lines[start] ?? '').map((name) => name.slice(0, MAX_COLUMN_NAME_CHARS));
  return lines.slice(start + 2, end).map((row, offset) => {
    const cells = cellsOf(row);
    const id = cells.length > 1 && /^\**[A-Z-]{0,8}[\d.]+\**$/.test(cells[0] ?? '') ? `${cells[0]}: ` : '';
    const filled = [...cells.entries()].filter(([column, cell]) => cell && !(id && column === 0));
    const named = filled.map(([column, cell]) =>
      filled.length > 1 && columns[column] ? `${columns[column]}: ${cell}` : cell,
    );
    const text = cells.length > columns.length ? row.trim() : named.length > 0 ? id + named.join('; ') : '';
    return { type: 'row', text, start: start + 2 + offset, end: start + 3 + offset };
  });
}

export function entriesOf(block: Block, lines: string[]): Entry[] {
  const { type, start, end } = block;
  if (type === 'item') return [{ type, start, end, text: itemText(lines.slice(start, end)) }];
  if (type === 'fence') return [{ type, start, end, text: lines.slice(start, end).join('\n').trim() }];
  if (type === 'table') return rowsOf(block, lines);
  return type === 'paragraph' || type === 'indented' ? entriesOfLines(block, lines) : [];
}
