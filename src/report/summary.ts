import type { EventOf } from '../events.ts';
import { formatCost, formatCount, formatDuration, shellWord } from '../i18n/format.ts';
import type { Catalogue } from '../i18n/index.ts';
import type { PageEvidence, Usage } from '../values.ts';
import { proofLines, trialText } from './tests.ts';

const MAX_LISTED_FILES = 40;
const SHOWN_SCORES = 10;

type Ended = EventOf<'run.ended'>;

export interface Section {
  title: string;
  lines: string[];
}

/** Spells a command about one run, as the reader would type it. */
export type CommandSpeller = ((words: string) => string) & { git(words: string): string };

const inFolder = (flag: string, dir: string | undefined): string =>
  dir === undefined || dir === '.' ? '' : ` ${flag} ${shellWord(dir)}`;

const withGit = (spell: (words: string) => string, dir: string | undefined): CommandSpeller =>
  Object.assign(spell, { git: (words: string) => `git${inFolder('-C', dir)} ${words}` });

export const shellCommands = (run: string, dir: string | undefined): CommandSpeller =>
  withGit((words) => `agentforge ${words} --run ${run}${inFolder('-d', dir)}`, dir);

export const slashCommands = (dir: string): CommandSpeller => withGit((words) => `/${words.replaceAll('"', '')}`, dir);

export const roleName = (role: string, t: Catalogue): string => new Map(Object.entries(t.run.role)).get(role) ?? role;

export const scoreText = (score: number): string => score.toFixed(2);

export const trendText = (scores: number[]): string => scores.map(scoreText).join(' → ');

export const usageText = ({ input, output, cost }: Usage, t: Catalogue): string =>
  [t.summary.tokens(formatCount(input + output)), ...(cost === undefined ? [] : [formatCost(cost)])].join(' · ');

export const headline = ({ outcome, iterations }: Pick<Ended, 'outcome' | 'iterations'>, t: Catalogue): string =>
  `${t.summary.outcome[outcome]} · ${t.summary.iterations(iterations)}`;

export function checkText({ command, status, note }: Ended['checks'][number], t: Catalogue): string {
  return `${command}: ${t.run.checkStatus[status]}${note ? ` (${t.run.checkNote[note]})` : ''}`;
}

export function laneText(
  { name, title, outcome, reason, iterations, passed, total }: EventOf<'lane.ended'>,
  t: Catalogue,
): string {
  const facts = [
    t.summary.outcome[outcome],
    t.summary.iterations(iterations),
    passed ? t.modes.checksPass : t.modes.checksFail,
    total !== undefined && scoreText(total),
  ];
  return `${name} (${title}): ${[...facts, (outcome === 'failed' || outcome === 'blocked') && reason].filter(Boolean).join(' · ')}`;
}

export function visitLines(
  { screenshots, loadMs, consoleErrors, failedRequests, violations, steps }: PageEvidence,
  t: Catalogue,
): string[] {
  const wasSurveyed = screenshots.some((name) => name.includes('desktop'));
  return [
    ...(wasSurveyed ? [t.preview.seen(loadMs, consoleErrors.length + failedRequests.length, violations.length)] : []),
    ...steps,
  ];
}

function fileLines({ added, changed, deleted }: Ended['files'], t: Catalogue): string[] {
  const lines = Object.entries({ added, changed, deleted }).flatMap(([status, paths]) =>
    paths.map((path) => `${t.summary.file[status as keyof Ended['files']]} ${path}`),
  );
  if (lines.length === 0) return [t.summary.noFiles];
  return lines.length > MAX_LISTED_FILES
    ? [...lines.slice(0, MAX_LISTED_FILES), t.summary.moreFiles(lines.length - MAX_LISTED_FILES)]
    : lines;
}

function draftLines({ iteration, path, backup }: NonNullable<Ended['draft']>, t: Catalogue): string[] {
  if (iteration === undefined) return [t.write.noDraft];
  return [t.write.bestDraft(iteration), ...(path ? [t.report.saved(path, backup)] : [])];
}

export function nextSteps(
  { outcome, best, files, draft, commit }: Ended,
  t: Catalogue,
  spell: CommandSpeller,
): Section {
  const changedFiles = Object.values(files).some((paths) => paths.length > 0);
  const resume = outcome === 'blocked' || outcome === 'stalled' ? `resume "${t.summary.yourWords[outcome]}"` : 'resume';
  const steps = [
    outcome !== 'done' && `${t.summary.resume}: ${spell(resume)}`,
    best !== undefined && changedFiles && !draft && `${t.summary.best(best)}: ${spell(`rollback ${best}`)}`,
    changedFiles && `${t.summary.review}: ${spell('diff')}`,
    commit && `${t.summary.undoCommit}: ${spell.git(`revert --no-edit ${commit}`)}`,
    changedFiles && !draft && !commit && `${t.summary.undo}: ${spell('rollback 0')}`,
  ];
  return { title: t.summary.next, lines: steps.flatMap((step) => step || []) };
}

/** The closing summary. A section with nothing to say has no lines. */
export function summarize(ended: Ended, t: Catalogue): Section[] {
  const { outcome, reason, summary, reply, files, checks, waivers, draft, scores, usage, ms } = ended;
  const { commit, notCommitted, doubtful, trials = [], caveats = [] } = ended;
  const aboutFiles = [doubtful && t.summary.doubtful(doubtful), commit && t.summary.committed(commit), notCommitted];
  const linesOf = (text = ''): string[] => (text.trim() === '' ? [] : text.trim().split('\n'));
  const untested = outcome === 'done' ? t.summary.reviewedNotTested : t.summary.noChecks;
  return [
    { title: outcome === 'blocked' ? t.summary.question : t.summary.reason, lines: linesOf(reason) },
    {
      title: t.summary.files,
      lines: draft ? draftLines(draft, t) : [...fileLines(files, t), ...aboutFiles.flatMap(linesOf)],
    },
    { title: t.summary.result, lines: linesOf(summary) },
    { title: t.summary.reply, lines: linesOf(reply) },
    {
      title: t.summary.checks,
      lines: checks.length > 0 ? checks.map((check) => checkText(check, t)) : draft ? [] : [untested],
    },
    { title: t.proof.title, lines: proofLines(ended, t) },
    { title: t.proof.trials, lines: trials.map((trial) => trialText(trial, t)) },
    { title: t.proof.caveats, lines: caveats.map(({ kind, text }) => t.proof.caveat[kind](text)) },
    { title: t.summary.waivers, lines: waivers.map(({ subject, why }) => `${subject}: ${why}`) },
    { title: t.summary.scores, lines: linesOf(trendText(scores.slice(-SHOWN_SCORES))) },
    { title: t.summary.spent, lines: [`${formatDuration(ms)} · ${usageText(usage, t)}`] },
  ];
}
