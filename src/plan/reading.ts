import { formatList } from '../i18n/format.ts';
import type { Message } from '../i18n/index.ts';

/** How a plan's file was understood. Sections go by their headings. */
export interface PlanReading {
  source: string;
  /** What the criteria were taken from. */
  basis: 'criteria' | 'verification' | 'tasks' | 'stories';
  criteriaFrom: string[];
  checksFrom: string[];
  outOfScope: string[];
  background: string[];
  /** Ticked criteria are judged like the others. Ticked tasks and stories are not. */
  ticked: number;
  /** What stands under Checks and is no command. */
  notRun: string[];
}

interface ReadPlan {
  criteria: string[];
  checks: string[];
  reading?: PlanReading;
}

const MAX_NAMES = 5;
const MAX_NAME_CHARS = 60;

function quoted(texts: string[]): string {
  const names = texts.map((text) => {
    const name = [...text.replace(/\*/g, '').replace(/\s+/g, ' ').trim().replace(/:$/, '')];
    return name.length > MAX_NAME_CHARS ? `${name.slice(0, MAX_NAME_CHARS).join('')}…` : name.join('');
  });
  return formatList(
    [...new Set(names)].filter(Boolean).map((name) => `"${name}"`),
    MAX_NAMES,
  );
}

/** Says what was read, so that a misreading shows before the work starts. `undefined` for a plan that came from no file. */
export function describeReading({ reading, criteria, checks }: ReadPlan): Message | undefined {
  if (!reading) return undefined;
  const { source, basis, ticked, criteriaFrom, checksFrom, outOfScope, background, notRun } = reading;
  // A run keeps one of each text.
  const count = (texts: string[]): number => new Set(texts).size;
  return ({ plan: { read } }) =>
    [
      read.counts(source, count(criteria), quoted(criteriaFrom), count(checks), quoted(checksFrom)),
      (basis === 'verification' || basis === 'tasks') && read.instead[basis],
      ticked > 0 && (basis === 'tasks' || basis === 'stories' ? read.tickedTasks : read.tickedCriteria)(ticked),
      notRun.length > 0 && read.notRun(quoted(notRun)),
      outOfScope.length > 0 && read.outOfScope(quoted(outOfScope)),
      background.length > 0 && read.background(quoted(background)),
    ]
      .filter(Boolean)
      .join(' ');
}
