import type { Catalogue } from '../i18n/index.ts';
import { inert } from '../text/inert.ts';
import type { Bundle } from './bundle.ts';
import { excerpt } from './patch-excerpt.ts';
import { reportOf } from './run-report.ts';
import { criterionText, iterationSection, overview, titleOf } from './sections.ts';
import type { Section } from './summary.ts';

/** Model text stays text: no markup, link, image, mention or terminal escape of it survives. */
const literal = (text: string): string =>
  inert(text)
    .replace(/\s*\n\s*/g, ' ')
    .replace(/[\\`*_[\]<>&|~#!$]|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/)/g, '\\$&')
    .replace(/@(?=\w)/g, '@\u200B');

const section = ({ title, lines }: Section, level: string): string[] =>
  lines.length === 0 ? [] : [`${level} ${literal(title)}`, lines.map((line) => `- ${literal(line)}`).join('\n')];

function codeBlock(lines: string[]): string[] {
  const code = lines.join('\n');
  const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return code === '' ? [] : [`${fence}diff\n${code}\n${fence}`];
}

export function markdownReport({ events, patches }: Bundle, t: Catalogue): string {
  const report = reportOf(events);
  const blocks = [
    `# ${literal(titleOf(report, t))}`,
    literal(t.run.started(report.run, report.goal)),
    ...section(
      { title: t.report.criteria, lines: report.criteria.map((criterion) => criterionText(criterion, t)) },
      '##',
    ),
    ...overview(report, t).flatMap((part) => section(part, '##')),
    `## ${t.report.iterations}`,
    ...report.iterations.flatMap((iteration) => [
      ...section(iterationSection(iteration, t), '###'),
      ...codeBlock(excerpt(patches[iteration.iteration] ?? '', report.iterations.length, t)),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
