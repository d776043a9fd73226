import { type Entry, entriesOf, STARTS_WITH_ID } from './entries.ts';
import { kindOf, namesTask } from './headings.ts';
import { isEmpty, isOutOfScope, scenarioWord, unescapeItem } from './item-text.ts';
import { LABEL_LEVEL, type Section, type Span, within } from './sections.ts';

/** Something that was read, and the lines that it stands for. */
export interface Found {
  text: string;
  spans: Span[];
}

const DEMANDS = /\b(?:must|shall|should|needs? to|has to|may not|cannot|never)\b|야 (?:한다|합니다|함)|안 된다/i;
const POINTS_AT_LIST = /\b(?:following|these|below|all|criteria|requirements)\b|다음|아래/i;
const REMARK = /^[*_]{0,2}(?:note|user story|objective|rationale|why|참고|비고|사용자 스토리)[*_]{0,2}:/i;
const NAMES_ONE = /^[*_]{0,2}(?:requirement|scenario|criterion|요구 ?사항|시나리오) ?[\d.]*[*_]{0,2}: ?\S/i;
const PRIORITY = /^\W*P\d\b|\b(?:must|should)[ -]haves?\W*(?:P\d\W*)?$/i;

const endsWithColon = ({ text }: Entry): boolean => /:[*_]{0,2}$/.test(text);
const hasThen = ({ text }: Entry): boolean => /\bthen\b/i.test(text);
const wordCount = (text: string): number => text.match(/\p{L}+/gu)?.length ?? 0;

/** How many entries from `from` on are the lines of one scenario. 1 if they are not a scenario. */
function scenarioLength(entries: Entry[], from: number): number {
  const first = entries[from];
  const opening = first && (NAMES_ONE.test(first.text) ? 'title' : scenarioWord(first.text));
  if (!first || !['title', 'given', 'when'].includes(opening ?? '')) return 1;
  let [concluded, acted, length] = [hasThen(first), opening === 'when', 1];
  for (let next = entries[from + 1]; next; next = entries[from + ++length]) {
    const word = scenarioWord(next.text);
    const isDetail = first.type === 'prose' && next.type === 'item' && !word && !STARTS_WITH_ID.test(next.text);
    const fits =
      word === 'given'
        ? opening === 'title' && length === 1
        : word === 'when'
          ? !concluded && !acted && (opening === 'title' || !hasThen(next))
          : word !== undefined || isDetail;
    if (!fits) break;
    acted ||= word === 'when';
    concluded ||= word !== undefined && hasThen(next);
  }
  return concluded ? length : 1;
}

/** The criteria among a section's own blocks. */
function listedIn(section: Section, lines: string[], skips: (span: Span) => boolean): Found[] {
  const entries = section.blocks.flatMap((block) => entriesOf(block, lines)).filter((entry) => !skips(entry));
  const isListed = ({ type }: Entry): boolean => type === 'item' || type === 'row';
  const firstListed = entries.findIndex(isListed);
  const proseIsContext = firstListed >= 0 || section.sections.some(holdsCriteria);
  const groups: Entry[][] = [];
  let open: Entry[] | undefined;
  for (let index = 0; index < entries.length; ) {
    let length = scenarioLength(entries, index);
    const entry = entries[index] as Entry;
    const { type, text } = entry;
    const isProse = type === 'prose' && length === 1;
    // No heading marks the end of a label's list.
    if (isProse && section.level >= LABEL_LEVEL && firstListed >= 0 && index > firstListed) break;
    const next = entries[index + 1];
    const introduces = isProse && endsWithColon(entry) && next !== undefined && next.type !== 'fence';
    const demands = DEMANDS.test(text) || (scenarioWord(text) !== undefined && hasThen(entry));
    // "It must not:" changes what its items mean, so they cannot stand alone.
    const governs = introduces && demands && !POINTS_AT_LIST.test(text);
    if (governs) while (entries[index + length]?.type === next.type) length++;
    const isContext = isProse && (REMARK.test(text) || (introduces ? !governs : proseIsContext && !demands));
    if (type === 'fence') open?.push(entry);
    else {
      const isLeftOut = isContext || (!text.startsWith('\\') && (isEmpty(text) || isOutOfScope(text)));
      open = isLeftOut ? undefined : entries.slice(index, index + length);
      if (open) groups.push(open);
    }
    index += length;
  }
  return groups.map((spans) => ({ spans, text: unescapeItem(spans.map(({ text }) => text).join('\n')) }));
}

/** Whether a sub-section of a list of criteria is part of that list. */
export function holdsCriteria(section: Section): boolean {
  const kind = kindOf(section.title);
  if (kind === 'summary') return section.blocks.some(({ type }) => type === 'item');
  return kind === undefined || kind === 'criteria' || kind === 'verification' || kind === 'tasks';
}

export const hasCriteriaBelow = (section: Section): boolean =>
  within(section).some((other) => other !== section && kindOf(other.title) === 'criteria');

/** Whether a heading states a criterion, where others only group them. */
function isCriterion(section: Section, lines: string[]): boolean {
  const { title, sections } = section;
  if (kindOf(title) === 'criteria' || hasCriteriaBelow(section) || PRIORITY.test(title)) return false;
  if (NAMES_ONE.test(title) || DEMANDS.test(title)) return true;
  if (sections.some((child) => STARTS_WITH_ID.test(child.title))) return false;
  const entries = section.blocks.flatMap((block) => entriesOf(block, lines));
  if (STARTS_WITH_ID.test(`${title}.`)) return !entries.some(({ text }) => STARTS_WITH_ID.test(text));
  if (sections.length > 0) return false;
  if (entries.length === 0) return wordCount(title) > 1;
  if (entries.length > 1 && scenarioLength(entries, 0) === entries.length) return true;
  return entries.every(({ type }) => type === 'fence' || (type === 'prose' && wordCount(title) > 3));
}

/** A heading with all that it holds, such as a requirement with its scenarios. */
function wholeSection(section: Section, lines: string[]): Found {
  const parts = within(section, holdsCriteria).map((part) => {
    const blocks = part.blocks.filter(({ type }) => type !== 'rule' && type !== 'markup');
    const body = blocks.map(({ start, end }) => lines.slice(start, end).join('\n').trimEnd());
    return { text: [part.title, ...body].join('\n'), spans: [part, ...blocks] };
  });
  return { text: parts.map(({ text }) => text).join('\n'), spans: parts.flatMap(({ spans }) => spans) };
}

/** The criteria in a section and below it, apart from the entries that `skips` names. */
export function criteriaIn(section: Section, lines: string[], skips: (span: Span) => boolean): Found[] {
  const own = listedIn(section, lines, skips);
  // Tasks that follow the list with no heading of their own are the way to meet it.
  const isWork = (child: Section): boolean => own.length > 0 && namesTask(child.title) && !hasCriteriaBelow(child);
  const below = section.sections
    .filter((child) => holdsCriteria(child) && !isWork(child))
    .flatMap((child) => (isCriterion(child, lines) ? wholeSection(child, lines) : criteriaIn(child, lines, skips)));
  return [...own, ...below];
}
