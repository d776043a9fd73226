import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';

/** Lines of the file, from `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Block extends Span {
  /** A list is its items, and `markup` is what holds no text of the plan: comments, tags and front matter. */
  type: 'paragraph' | 'item' | 'fence' | 'indented' | 'table' | 'quote' | 'rule' | 'markup';
  /** The blocks inside an item or a quote. */
  children: Block[];
  /** A fence's info string. */
  info: string;
  /** What a fence or an indented block holds. */
  code: string;
}

/** Its span is the heading's own lines. */
export interface Section extends Span {
  title: string;
  /** 0 for the whole file, 1 to 6 for a heading, and `LABEL_LEVEL` or more for a line such as `**Notes:**`. */
  level: number;
  blocks: Block[];
  sections: Section[];
}

export const LABEL_LEVEL = 7;

/** Whether a line that Markdown would not take for a heading names a section. */
type NameTest = (line: string) => boolean;

const BLOCK_TYPES: Record<string, Block['type']> = {
  paragraph_open: 'paragraph',
  list_item_open: 'item',
  fence: 'fence',
  code_block: 'indented',
  table_open: 'table',
  blockquote_open: 'quote',
  hr: 'rule',
  markup: 'markup',
};
const BOLD_LINE = /^(?:\p{So}\uFE0F? ?)?\*\*(?!(?:given|when|then|and|but)\b)[^*]+\*\*(?: ?\([^()]*\))?:?$/iu;
const STARTS_OTHER_BLOCK = /^(?:[\s>|]|[-*+•]\s|\d+[.)]\s)/;

/** The headings that people write beside Markdown's `# Title`, each as its level and its number of lines. */
function looseHeading(line: string, next: string, isName: NameTest): [level: number, height: number] | undefined {
  if (STARTS_OTHER_BLOCK.test(line)) return undefined;
  const hashes = /^#{1,6}(?=[\p{L}\s])/u.exec(line)?.[0].length;
  if (hashes) return hashes > 1 || /^#\s/.test(line) || isName(line) ? [hashes, 1] : undefined;
  if (/^={3,}$/.test(next)) return [1, 2];
  // Three dashes under a sentence are meant as a rule.
  if (/^-{4,}$/.test(next) || (next === '---' && isName(line))) return [2, 2];
  return BOLD_LINE.test(line) || (/:[*_]*$/.test(line) && isName(line)) ? [LABEL_LEVEL, 1] : undefined;
}

function tokensOf(lines: string[], isName: NameTest): Token[] {
  const at = (index: number): string => lines[index]?.trimEnd() ?? '';
  const add = (state: StateBlock, type: string, start: number, end: number, level = 0): true => {
    Object.assign(state.push(type, `h${level}`, 0), { map: [start, end], content: at(start) });
    state.line = end;
    return true;
  };
  const frontMatterEnd =
    at(0) === '---' && /^[\w-]+:/.test(at(1)) ? lines.findIndex((_, index) => index > 0 && at(index) === '---') : -1;
  const lastCommentEnd = lines.findLastIndex((line) => line.includes('-->'));

  // Markdown's own rule for HTML would hide a list or a heading that follows a tag.
  const markup = (state: StateBlock, start: number, limit: number, silent: boolean): boolean => {
    if (start === 0 && frontMatterEnd > 0) return add(state, 'markup', 0, frontMatterEnd + 1);
    const isComment = /^ {0,3}<!--/.test(at(start)) && start <= lastCommentEnd;
    if (!isComment && !/^<\/?(?:details|summary|div|br)\b.*>$/.test(at(start))) return false;
    if (silent) return true;
    let last = start;
    while (isComment && last + 1 < limit && !at(last).includes('-->')) last++;
    return add(state, 'markup', start, last + 1);
  };
  const heading = (state: StateBlock, start: number, _: number, silent: boolean): boolean => {
    const [level, height = 1] = looseHeading(at(start), silent ? '' : at(start + 1), isName) ?? [];
    return level !== undefined && (silent || add(state, 'loose_heading', start, start + height, level));
  };

  const parser = new MarkdownIt().disable(['lheading', 'reference', 'inline']);
  const interrupting = { alt: ['paragraph', 'blockquote'] };
  parser.block.ruler.before('table', 'markup', markup, interrupting);
  parser.block.ruler.after('heading', 'loose_heading', heading, interrupting);
  // Text copied from a web page has no-break spaces after its markers.
  return parser.parse(lines.join('\n').replace(/^([-*+]|\d+[.)])\u00a0/gm, '$1 '), {});
}

/** The file as a tree of sections. Blocks name their lines, so that text can be passed on as it was written. */
export function sectionsOf(lines: string[], isName: NameTest): Section {
  const root: Section = { title: '', level: 0, start: 0, end: 0, blocks: [], sections: [] };
  const open = [root];
  const parents: (Block | undefined)[] = [];
  const tokens = tokensOf(lines, isName);
  for (const [index, token] of tokens.entries()) {
    const [start, end] = token.map ?? [0, 0];
    const current = open.at(-1) ?? root;
    if (token.level === 0 && (token.type === 'heading_open' || token.type === 'loose_heading')) {
      const written = token.nesting === 1 ? (tokens[index + 1]?.content ?? '') : token.content.replace(/^#+/, '');
      let level = Number(token.tag.slice(1));
      // Labels straight after `**Criteria**` are its groups.
      const label = open.find((section) => section.level === LABEL_LEVEL);
      if (level === LABEL_LEVEL && label?.blocks.length === 0 && isName(label.title) && !isName(written)) level++;
      while ((open.at(-1)?.level ?? 0) >= level) open.pop();
      const section = { title: written.trim(), level, start, end, blocks: [], sections: [] };
      open.at(-1)?.sections.push(section);
      open.push(section);
    }
    const type = BLOCK_TYPES[token.type];
    const block = type && { type, start, end, children: [], info: token.info.trim(), code: token.content };
    const parent = parents.at(-1);
    if (block) (parent?.children ?? current.blocks).push(block);
    if (token.nesting === 1) parents.push(block ?? parent);
    if (token.nesting === -1) parents.pop();
  }
  return root;
}

/** A section and those below it, in the file's order. One that `enters` refuses is left out with all that it holds. */
export const within = (section: Section, enters: (section: Section) => boolean = () => true): Section[] => [
  section,
  ...section.sections.filter(enters).flatMap((child) => within(child, enters)),
];
