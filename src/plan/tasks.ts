import type { Found } from './criteria.ts';
import { entriesOf } from './entries.ts';
import { namesTask } from './headings.ts';
import { isEmpty, isOutOfScope, tickOf } from './item-text.ts';
import type { Block, Section } from './sections.ts';

export interface Task extends Found {
  ticked: boolean;
}

/** An open task keeps its sub-tasks. Under any other item, they are tasks of their own. */
function tasksOf(block: Block, lines: string[]): Task[] {
  if (block.type !== 'item' && block.type !== 'paragraph') return [];
  return entriesOf(block, lines).flatMap((entry) => {
    const ticked = tickOf(lines[entry.start] ?? '');
    if (isEmpty(entry.text) || isOutOfScope(entry.text)) return [];
    const own = ticked === undefined ? [] : [{ text: entry.text, spans: [entry], ticked }];
    if (ticked === false) return own;
    return [...own, ...block.children.flatMap((child) => (child.type === 'item' ? tasksOf(child, lines) : []))];
  });
}

/** The items with a box among a section's own blocks. */
export const boxesIn = (section: Section, lines: string[]): Task[] =>
  section.blocks.flatMap((block) => tasksOf(block, lines));

/** A heading such as "Task 2: Add the filter". If it has no boxes, what it holds is how to do it, and stays in the notes. */
export const taskHeading = (section: Section): Found[] =>
  namesTask(section.title) ? [{ text: section.title, spans: [] }] : [];
