import type { Found } from './criteria.ts';
import { kindOf } from './headings.ts';
import { LABEL_LEVEL, type Section, type Span, within } from './sections.ts';

/** The lines of a plan that nothing has claimed. They become its notes, so that none is lost. */
export class Leftovers {
  readonly #taken: boolean[];

  constructor(private readonly lines: string[]) {
    this.#taken = lines.map(() => false);
  }

  /** Claims the lines of what was found, and gives its texts. */
  take(found: Found[]): string[] {
    for (const { spans } of found) for (const { start, end } of spans) this.#taken.fill(true, start, end);
    return found.map(({ text }) => text);
  }

  readonly isTaken = ({ start, end = start + 1 }: { start: number; end?: number }): boolean =>
    this.#taken.slice(start, end).includes(true);

  /** Claims the headings of those sections that have nothing left to introduce. */
  takeEmptied(sections: Section[]): void {
    const isGone = ({ start, end }: Span): boolean =>
      this.lines.slice(start, end).every((line, offset) => this.#taken[start + offset] || line.trim() === '');
    for (const section of sections) {
      const rules = section.blocks.filter(({ type }) => type === 'rule');
      const groups = section.sections.filter(({ title }) => kindOf(title) === undefined);
      const rest = [...section.blocks.filter(({ type }) => type !== 'rule'), ...groups];
      // A remark in the heading, as in "Requirements (on phones)", may matter.
      if (rest.every(isGone) && !/[(:]\s*\S/.test(section.title)) this.take([{ text: '', spans: [section, ...rules] }]);
    }
  }

  /** The largest headed sections from which nothing was claimed or `used`. */
  untouched(section: Section, used: Set<Section | undefined>): Section[] {
    return section.sections.flatMap((child) => {
      const isTouched = within(child).some((part) => used.has(part) || [part, ...part.blocks].some(this.isTaken));
      return isTouched ? this.untouched(child, used) : child.level < LABEL_LEVEL ? child : [];
    });
  }

  text(): string {
    const kept: string[] = [];
    let afterGap = false;
    for (const [index, line] of this.lines.entries()) {
      afterGap = this.#taken[index] || (afterGap && line.trim() === '' && kept.at(-1)?.trim() === '');
      if (!afterGap) kept.push(line);
    }
    return kept.join('\n').trim();
  }
}
