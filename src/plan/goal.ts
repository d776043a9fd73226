import type { Found } from './criteria.ts';
import { kindOf } from './headings.ts';
import { unescapeGoal } from './plan-file.ts';
import { type Block, LABEL_LEVEL, type Section, type Span, within } from './sections.ts';

/** As in `**Status**: Draft` or `Related to: #12`. */
const FIELD = /^(?:[->] )?(?!\**(?:goal|목표))(?:\*\*[^*]{1,40}(?:\*\*:|:\*\*)|[\p{L}-]{1,20}(?: [\p{L}-]{1,20})?: )/iu;
const SAYS_NOTHING = /^(?:requirements document|implementation plan|plan|prd|story|spec|계획|요구사항 문서)$/i;

const continuesText = ({ level, title }: Section): boolean =>
  level >= LABEL_LEVEL && (kindOf(title) ?? 'background') === 'background';

/** The Goal section and the text before the first section, or else the title, or else a section such as Overview. */
export function findGoal(
  opening: Section[],
  sections: Section[],
  lines: string[],
  isTaken: (span: Span) => boolean,
): Found | undefined {
  const textOf = (among: Section[], keeps: (block: Block) => boolean = () => true): Found[] =>
    among.flatMap((section) => {
      const parts = within(section, continuesText);
      const spans = parts.flatMap((part) => [
        ...(part === section ? [] : [part]),
        ...part.blocks.filter((block) => block.type !== 'rule' && block.type !== 'markup' && keeps(block)),
      ]);
      const free = spans.filter((span) => !isTaken(span));
      const written = free.map(({ start, end }, index) => {
        const gap = lines.slice(free[index - 1]?.end ?? start, start).filter((line) => line.trim() === '');
        return [...gap, ...lines.slice(start, end)].join('\n');
      });
      return free.length > 0 ? { text: unescapeGoal(written.join('\n')).trim(), spans: free } : [];
    });

  const title = opening.find((section) => section.title);
  const stated = textOf(sections.filter(({ title }) => kindOf(title) === 'goal'));
  const isField = ({ start }: Block): boolean =>
    (title !== undefined || stated.length > 0) && FIELD.test(lines[start] ?? '');
  const described = [...textOf(opening, (block) => !isField(block)), ...stated];
  if (described.length > 0)
    return { text: described.map(({ text }) => text).join('\n\n'), spans: described.flatMap(({ spans }) => spans) };

  const titled = title && { text: title.title, spans: [title] };
  if (titled && !SAYS_NOTHING.test(titled.text)) return titled;
  return textOf(sections.filter(({ title }) => kindOf(title) === 'summary'))[0] ?? titled;
}
