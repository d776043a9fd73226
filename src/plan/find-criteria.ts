import { criteriaIn, type Found, holdsCriteria } from './criteria.ts';
import { type Kind, kindOf } from './headings.ts';
import { tickOf } from './item-text.ts';
import type { PlanReading } from './reading.ts';
import { type Section, type Span, within } from './sections.ts';
import { boxesIn, taskHeading } from './tasks.ts';

interface Criteria {
  basis: PlanReading['basis'];
  /** The sections that gave any. */
  from: Section[];
  found: Found[];
  ticked: number;
}

/** Chooses what is judged: the criteria sections, or else the verification sections, or else the open tasks. */
export function findCriteria(sections: Section[], lines: string[], isTaken: (span: Span) => boolean): Criteria {
  const gather = (basis: Criteria['basis'], among: Section[], read: (section: Section) => Found[]): Criteria => {
    const each = among.map(read);
    const found = each.flat();
    const ticked = found.filter(({ spans: [first] }) => first && tickOf(lines[first.start] ?? '')).length;
    return { basis, from: among.filter((_, index) => each[index]?.length), found, ticked };
  };
  const listed = (basis: Criteria['basis'], matches: (section: Section) => boolean): Criteria => {
    const named = sections.filter(matches);
    const inner = new Set(named.flatMap((section) => within(section, holdsCriteria).slice(1)));
    const outer = named.filter((section) => !inner.has(section));
    return gather(basis, outer, (section) => criteriaIn(section, lines, isTaken));
  };
  const is = (kind: Kind) => (section: Section) => kindOf(section.title) === kind;

  const stated = listed('criteria', is('criteria'));
  if (stated.found.length > 0) return stated;

  const boxes = new Map(sections.map((section) => [section, boxesIn(section, lines)]));
  const hasBoxes = (section: Section): boolean => Boolean(boxes.get(section)?.length);
  // "4. Verification" with boxes is the last group of a task list. "검증" means both checks and verification.
  const verifies = (section: Section): boolean =>
    (is('verification')(section) || (is('checks')(section) && /검증(?! ?명령)/.test(section.title))) &&
    !(/^\d/.test(section.title) && hasBoxes(section));
  const verified = listed('verification', verifies);
  if (verified.found.length > 0) return verified;

  const planned = sections.filter((section) => !is('checks')(section) && !is('interactions')(section));
  const open = gather('tasks', planned, (section) =>
    within(section).some(hasBoxes) ? (boxes.get(section) ?? []).filter(({ ticked }) => !ticked) : taskHeading(section),
  );
  const ticked = planned.flatMap((section) => boxes.get(section) ?? []).filter((task) => task.ticked).length;
  return open.found.length + ticked > 0 ? { ...open, ticked } : listed('tasks', is('tasks'));
}
