import type { ChalkInstance } from 'chalk';
import { formatDuration } from '../i18n/format.ts';
import type { Catalogue } from '../i18n/index.ts';
import type { RunListing } from '../operations/history.ts';
import type { RunReport } from '../report/run-report.ts';
import { reportSections, titleOf } from '../report/sections.ts';
import { usageText } from '../report/summary.ts';
import { paintSections } from './paint.ts';
import { oneLine, shorten } from './text.ts';

const MAX_GOAL_CHARS = 76;

export function runListLines(runs: RunListing[], t: Catalogue): string[] {
  if (runs.length === 0) return [t.report.noRunsYet];
  return runs.flatMap(({ run, goal, state, imported, iterations, ms, usage }) => {
    const facts = [
      t.summary.outcome[state],
      t.summary.iterations(iterations),
      formatDuration(ms),
      usageText(usage, t),
      imported && t.report.imported,
    ];
    return [`${run}  ${facts.filter(Boolean).join(' · ')}`, `  ${shorten(oneLine(goal), MAX_GOAL_CHARS)}`];
  });
}

export const reportLines = (report: RunReport, t: Catalogue, chalk: ChalkInstance): string[] => [
  chalk.bold(`${report.run}  ${titleOf(report, t)}`),
  ...paintSections(reportSections(report, t), chalk),
];
