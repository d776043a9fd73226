import { UsageError } from '../errors.ts';
import { parseInteraction } from '../preview/interactions.ts';
import { parseJson } from '../text/parse-json.ts';
import { checksIn } from './checks.ts';
import { type Found, hasCriteriaBelow } from './criteria.ts';
import { entriesOf } from './entries.ts';
import { findCriteria } from './find-criteria.ts';
import { findGoal } from './goal.ts';
import { isSectionName, type Kind, kindOf } from './headings.ts';
import { isOutOfScope } from './item-text.ts';
import { Leftovers } from './leftovers.ts';
import type { Plan } from './plan-file.ts';
import { type Block, LABEL_LEVEL, type Section, sectionsOf, within } from './sections.ts';
import { parseStories } from './stories.ts';

const isRead = ({ title }: Section): boolean => kindOf(title) !== 'outOfScope' && kindOf(title) !== 'record';
const titlesOf = (sections: Section[]): string[] => sections.map(({ title }) => title);

/** A section's blocks, with those of the sub-headings that only group them. */
function groupedBlocks(section: Section): Block[] {
  const groups = ({ title }: Section): boolean =>
    kindOf(title) === undefined || (kindOf(title) === 'verification' && !/manual|수동/i.test(title));
  return within(section, groups).flatMap(({ blocks }) => blocks);
}

/** The first heading, unless it names a section. "# Requirements: Export" above the real list is still a title. */
function titleOf(root: Section): Section | undefined {
  const [first] = root.sections;
  if (!first || first.level >= LABEL_LEVEL || root.blocks.some(({ type }) => type !== 'markup')) return undefined;
  // "1. Storage" is the first of several groups.
  if (first.level > 1 && /^(?:\d+[.)]|(?:phase|task) \d)/i.test(first.title)) return undefined;
  const kind = kindOf(first.title);
  if (kind === 'criteria') return first.level === 1 && hasCriteriaBelow(first) ? first : undefined;
  if (kind === 'goal' || kind === 'checks' || kind === 'interactions') return undefined;
  const isOnlyTop = first.level === 1 && root.sections.length === 1;
  return kind === undefined || isOnlyTop ? first : undefined;
}

function stepsIn(section: Section, lines: string[]): Found[] {
  const blocks = groupedBlocks(section).map(
    (block): Block =>
      block.type === 'fence'
        ? {
            ...block,
            type: 'indented',
            start: block.start + 1,
            end: block.start + 1 + block.code.trimEnd().split('\n').length,
          }
        : block,
  );
  return blocks
    .flatMap((block) => entriesOf(block, lines))
    .filter(({ type, text }) => text !== '' && !(type === 'prose' && text.endsWith(':')))
    .flatMap((entry) =>
      (entry.type === 'prose' ? entry.text.split('\n') : [entry.text]).map((text) => ({ text, spans: [entry] })),
    );
}

function parseMarkdown(lines: string[], source: string): Plan {
  const root = sectionsOf(lines, isSectionName);
  const title = titleOf(root);
  const sections = within(root, (section) => section === title || isRead(section));
  const named = (kind: Kind): Section[] => sections.filter((section) => kindOf(section.title) === kind);
  const left = new Leftovers(lines);

  const checkLists = named('checks').map((section) => ({ section, read: checksIn(groupedBlocks(section), lines) }));
  const underChecks = checkLists.flatMap(({ read }) => read);
  const checks = left.take(underChecks.filter((reading) => reading.runs));

  // In a design, a bold "Interactions" describes the page and lists no steps.
  const stepLists = named('interactions').filter(({ level }) => level < LABEL_LEVEL);
  const interactions = left.take(stepLists.flatMap((section) => stepsIn(section, lines))).map((line) => {
    const step = parseInteraction(line);
    if (!step) throw new UsageError((t) => t.plan.badInteraction(source, line));
    return step;
  });

  const listing = sections.filter((section) => section !== title || kindOf(section.title) !== 'criteria');
  const { basis, from, found, ticked } = findCriteria(listing, lines, left.isTaken);
  if (found.length === 0) throw new UsageError((t) => (ticked > 0 ? t.plan.allTicked : t.plan.noCriteria)(source));
  const criteria = left.take(found);

  const described = findGoal(title ? [root, title] : [root], sections, lines, left.isTaken);
  // The first of many tasks would be a misleading goal.
  const [goal = basis === 'tasks' ? source : (criteria[0] ?? '')] = left.take(described ? [described] : []);
  const used = new Set([title, ...from]);
  const passedOn = left.untouched(root, used);
  left.takeEmptied([...named('goal'), ...named('criteria'), ...named('checks'), ...stepLists]);

  // A label such as "Files:" would not tell the user where the tasks came from.
  const headed = new Map(
    sections.flatMap((parent) =>
      parent.sections
        .filter(({ level, title }) => level >= LABEL_LEVEL && !kindOf(title))
        .map((label) => [label, parent]),
    ),
  );
  const excludedItems = sections
    .flatMap(({ blocks }) => blocks.flatMap((block) => entriesOf(block, lines)))
    .filter((entry) => isOutOfScope(entry.text) && !left.isTaken(entry));
  return {
    ...{ goal, criteria, checks, interactions, notes: left.text() },
    reading: {
      ...{ source, basis, ticked, criteriaFrom: titlesOf(from.map((section) => headed.get(section) ?? section)) },
      checksFrom: checkLists.flatMap(({ section, read }) => (read.some(({ runs }) => runs) ? section.title : [])),
      notRun: underChecks.flatMap((reading) => (reading.runs || left.isTaken(reading) ? [] : reading.text)),
      outOfScope: [
        ...titlesOf(within(root).filter((section) => section !== title && kindOf(section.title) === 'outOfScope')),
        ...excludedItems.map(({ text }) => text),
      ],
      background: titlesOf(
        passedOn.filter(({ title }) => kindOf(title) !== 'outOfScope' && kindOf(title) !== 'checks'),
      ),
    },
  };
}

/** Reads a plan that was saved here, written by hand or made for another tool. What has no other place goes to `notes`. */
export function parsePlan(text: string, source: string): Plan {
  if (/\.json$/i.test(source) || /^\s*\{\s*"/.test(text) || Array.isArray(parseJson(text)))
    return parseStories(text, source);
  // Its lists would pass for Markdown, with "completed: true" as part of a criterion.
  if (/\.ya?ml$/i.test(source)) throw new UsageError((t) => t.plan.yaml(source));
  return parseMarkdown(text.split(/\r\n?|\n/), source);
}
