import { formatDuration, formatList } from '../i18n/format.ts';
import type { Catalogue } from '../i18n/index.ts';
import type { IterationReport, RunReport } from './run-report.ts';
import { checkText, laneText, roleName, type Section, scoreText, summarize, usageText, visitLines } from './summary.ts';
import { testLines, trialText } from './tests.ts';

const MAX_RECURRING = 10;

export const titleOf = ({ outcome, iterations }: RunReport, t: Catalogue): string =>
  `${t.summary.outcome[outcome]} · ${t.summary.iterations(iterations.at(-1)?.iteration ?? 0)}`;

export function criterionText({ id, text, met, evidence }: RunReport['criteria'][number], t: Catalogue): string {
  return `${id} [${t.report.met[met === undefined ? 'unknown' : met ? 'yes' : 'no']}] ${text}${evidence ? ` (${evidence})` : ''}`;
}

/** The run as a whole, for every form of the report. */
export function overview(report: RunReport, t: Catalogue): Section[] {
  const { ended, recurring, best, roles, lanes, sources } = report;
  return [
    ...(ended ? summarize(ended, t) : []),
    {
      title: t.modes.lanes,
      lines: lanes.map((lane) =>
        [laneText(lane, t), ...lane.backends, usageText(lane.usage, t), lane.kept && t.modes.kept, `diff ${lane.name}`]
          .filter(Boolean)
          .join(' · '),
      ),
    },
    { title: t.report.best, lines: best === undefined ? [] : [t.run.iteration(best)] },
    {
      title: t.report.recurring,
      lines: recurring
        .slice(0, MAX_RECURRING)
        .map(({ problem, iterations }) => `${problem} (${formatList(iterations.map(String))})`),
    },
    { title: t.preview.sources, lines: sources.map(({ title, url }) => `${title} ${url}`) },
    {
      title: t.report.byRole,
      lines: roles.map(({ role, backends, turns, ms, usage }) =>
        [
          `${roleName(role, t)} (${backends.join(', ')})`,
          t.report.turns(turns),
          formatDuration(ms),
          usageText(usage, t),
        ].join(' · '),
      ),
    },
  ];
}

export function iterationSection(
  { iteration, changed, checks, visits, trials, verdict, advice }: IterationReport,
  t: Catalogue,
): Section {
  const scores = Object.entries(verdict?.scores ?? {}).map(([name, score]) => `${name} ${scoreText(score)}`);
  const heading = [
    iteration === 0 ? t.report.start : t.run.iteration(iteration),
    verdict?.verdict,
    verdict?.total !== undefined && scoreText(verdict.total),
  ];
  const lines = [
    iteration > 0 && (changed.length > 0 ? `${t.summary.files}: ${formatList(changed)}` : t.summary.noFiles),
    ...checks.map((check) => [checkText(check, t), ...testLines(check, t)].join(' · ')),
    ...visits.flatMap((visit) => visitLines(visit, t)),
    ...trials.map((trial) => `${t.proof.trials}: ${trialText(trial, t)}`),
    verdict?.reason,
    ...(verdict?.findings.map(({ id, problem }) => `${id} ${problem}`.trim()) ?? []),
    scores.join(' · '),
    ...advice.map(({ role, text }) => `${roleName(role, t)}: ${text}`),
  ];
  return { title: heading.filter(Boolean).join(' · '), lines: lines.flatMap((line) => line || []) };
}

/** What `show` prints. */
export const reportSections = (report: RunReport, t: Catalogue): Section[] => [
  { title: t.report.criteria, lines: report.criteria.map((criterion) => criterionText(criterion, t)) },
  ...report.iterations.map((iteration) => iterationSection(iteration, t)),
  ...overview(report, t),
];
