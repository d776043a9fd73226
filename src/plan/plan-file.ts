import type { Catalogue } from '../i18n/index.ts';
import { formatInteraction } from '../preview/interactions.ts';
import { numbered } from '../text/numbered.ts';
import type { Interaction, Source } from '../values.ts';
import { checkScript } from './check-script.ts';
import { kindOf } from './headings.ts';
import { escapeItem, hasMarker } from './item-text.ts';
import type { PlanReading } from './reading.ts';

export interface Plan {
  goal: string;
  /** What the Evaluator judges. */
  criteria: string[];
  checks: string[];
  /** Those of the checks that the Planner invented. The Evaluator may drop one of these, and none of the user's. */
  invented?: string[];
  /** Played on the previewed page after every turn. */
  interactions?: Interaction[];
  /** The steps, decisions and whatever else the plan says, as Markdown. Every role sees it, and none judges it. */
  notes: string;
  /** Set if the plan was read from a file. */
  reading?: PlanReading;
}

/** The info string of a fence that is run exactly as it is written. */
export const VERBATIM = 'sh verbatim';

export const formatSource = ({ title, url }: Source): string => `${title} <${url}>`;

/** The sources that a plan's notes list. */
export const sourcesIn = (notes: string): Source[] =>
  [...notes.matchAll(/^(?:> )*\d+\. (.+) <(https:\/\/arxiv\.org\/\S+)>$/gm)].map(([, title = '', url = '']) => ({
    title,
    url,
  }));

export function fenced(code: string, info: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${info}\n${code}\n${fence}`;
}

/** Whether a line of the goal could pass for a heading, a fence, a rule or a comment. */
const isStructure = (line: string): boolean =>
  /^\s*(?:[#`~\\<]|[-=*_][-=*_\s]*$)/.test(line) || (/[:*_)]\s*$/.test(line) && kindOf(line) !== undefined);

const escapeGoal = (goal: string): string => goal.replace(/^.+/gm, (line) => (isStructure(line) ? `\\${line}` : line));

export const unescapeGoal = (text: string): string =>
  text.replace(/^\\(.+)/gm, (line, rest: string) => (isStructure(rest) ? rest : line));

/** Notes that could be read back as part of the goal, or as criteria or checks, are written as a quotation. */
function formatNotes(notes: string, t: Catalogue): string {
  const isRisky = (line: string): boolean =>
    /^ {0,3}(?:```|~~~|<!--|#\s|===)/.test(line) ||
    (!hasMarker(line) && !line.startsWith('>') && /^(?:goal|criteria|checks|interactions)$/.test(kindOf(line) ?? ''));
  const lines = notes.split('\n');
  if (notes === '' || (notes.startsWith('## ') && !lines.some(isRisky))) return notes;
  return `## ${t.plan.headings.notes}\n\n${lines.map((line) => `> ${line}`.trimEnd()).join('\n')}`;
}

/** A fence is one script, so each check has an item or a fence of its own. */
function formatChecks(checks: string[]): string {
  if (checks.every((check) => /^[^`\n$][^`\n]{0,999}$/.test(check)))
    return checks.map((check) => `- \`${check}\``).join('\n');
  return checks.map((check) => fenced(check, checkScript(check).command === check ? 'sh' : VERBATIM)).join('\n\n');
}

export function formatPlan({ goal, criteria, checks, interactions = [], notes }: Plan, t: Catalogue): string {
  const { headings } = t.plan;
  const sections = [
    `## ${headings.goal}\n\n${escapeGoal(goal)}`,
    formatNotes(notes, t),
    `## ${headings.criteria}\n\n${numbered(criteria.map(escapeItem))}`,
    interactions.length > 0 && `## ${headings.interactions}\n\n${numbered(interactions.map(formatInteraction))}`,
    checks.length > 0 && `## ${headings.checks}\n\n${formatChecks(checks)}`,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
