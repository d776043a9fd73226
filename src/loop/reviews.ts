import type { EventOf } from '../events.ts';
import { formatList } from '../i18n/format.ts';
import { clip } from '../text/clip.ts';
import type { CheckResult, Finding } from '../values.ts';

const MAX_CLOSED_FINDINGS = 12;
const MAX_DEAD_ENDS = 8;
const MAX_RECENT_PATHS = 40;
const MAX_ENTRY_CHARS = 700;
const MAX_DIGEST_CHARS = 3000;
/** The newest entries stay as they are when the rest is condensed. */
const KEPT_ENTRIES = 4;

type VerdictEvent = EventOf<'verdict'>;

/** What the run has learned so far, in a bounded amount of text. */
export interface ReviewHistory {
  last?: VerdictEvent;
  /** Paths that the Worker has changed since the last verdict. */
  recent: Set<string>;
  closed: Finding[];
  deadEnds: string[];
  /** One line for each thing that happened, after a digest of all that came before those lines. */
  timeline: string[];
  digest: string;
}

export const noReviews = (): ReviewHistory => ({
  recent: new Set(),
  closed: [],
  deadEnds: [],
  timeline: [],
  digest: '',
});

export function addEntry({ timeline }: ReviewHistory, entry: string): void {
  timeline.push(clip(entry, MAX_ENTRY_CHARS));
}

/** Adds a line, or replaces the last if that is an earlier form of it. */
function putLine(lines: string[], label: string, text: string): void {
  if (lines.at(-1)?.startsWith(label)) lines.pop();
  lines.push(clip(label + text, MAX_ENTRY_CHARS));
}

export function addIteration(
  { timeline }: ReviewHistory,
  iteration: number,
  changed: string[],
  results: CheckResult[],
  verdict?: VerdictEvent,
): void {
  const parts = [
    `changed ${formatList(changed, 5) || 'nothing'}`,
    ...results.map(({ command, status }) => `${command} ${status}`),
    verdict && [verdict.verdict, verdict.total, verdict.reason].filter((part) => part !== undefined).join(' '),
    ...(verdict?.findings.map(({ id, problem }) => `${id} ${problem}`) ?? []),
  ];
  putLine(timeline, `Iteration ${iteration}: `, parts.filter(Boolean).join('; '));
}

export function addReview(reviews: ReviewHistory, verdict: VerdictEvent): void {
  const open = new Set(verdict.findings.flatMap(({ id, problem }) => [id, problem]));
  reviews.closed = [...reviews.closed, ...(reviews.last?.findings ?? [])]
    .filter(({ id, problem }) => !open.has(id || problem))
    .slice(-MAX_CLOSED_FINDINGS);
  reviews.last = verdict;
  reviews.recent.clear();
}

export function addDeadEnd(reviews: ReviewHistory, iteration: number, why: string): void {
  putLine(reviews.timeline, 'Dead end: ', why);
  putLine(reviews.deadEnds, `- Up to iteration ${iteration}: `, why);
  reviews.deadEnds = reviews.deadEnds.slice(-MAX_DEAD_ENDS);
}

/** Without a new digest, the old one stays and the older half of the entries is dropped. */
export function condense(reviews: ReviewHistory, digest: string | undefined): void {
  const { timeline } = reviews;
  if (digest !== undefined) reviews.digest = clip(digest, MAX_DIGEST_CHARS);
  reviews.timeline = timeline.slice(digest === undefined ? Math.ceil(timeline.length / 2) : -KEPT_ENTRIES);
}

const findingLine = ({ id, criterion, problem, repro }: Finding): string =>
  `- ${[id, criterion && `(${criterion})`, problem, repro && `(repro: ${repro})`].filter(Boolean).join(' ')}`;
const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
const digestLines = ({ digest }: ReviewHistory): string[] =>
  section('From earlier in the run:', digest ? [digest] : []);
const closedLines = ({ closed }: ReviewHistory): string[] =>
  closed.map((finding) => clip(findingLine(finding), MAX_ENTRY_CHARS));

export const timelineText = ({ digest, timeline }: ReviewHistory): string =>
  [digest, ...timeline].filter(Boolean).join('\n');

/** The last verdict, as the Worker has to act on it. */
export function lastReviewText({ last }: ReviewHistory): string {
  if (!last) return '';
  const unmet = last.criteria.filter(({ met }) => !met).map(({ id, evidence }) => `- ${id}: ${evidence}`);
  return [last.reason, ...section('Not met:', unmet), ...section('Findings:', last.findings.map(findingLine))]
    .filter(Boolean)
    .join('\n');
}

/** For a Worker's conversation that takes over. */
export function handOverText(reviews: ReviewHistory): string {
  const { last, deadEnds } = reviews;
  if (!last && deadEnds.length === 0) return '';
  return [
    ...(last?.summary ? [`Where things stand: ${clip(last.summary, MAX_ENTRY_CHARS)}`] : []),
    ...digestLines(reviews),
    ...section('Tried, and failed:', deadEnds),
    ...section('Fixed, and must stay fixed:', closedLines(reviews)),
  ].join('\n');
}

/** For the Evaluator, which starts fresh each time. */
export function earlierVerdictsText(reviews: ReviewHistory): string {
  if (!reviews.last) return '';
  return [
    ...digestLines(reviews),
    ...section('Closed:', closedLines(reviews)),
    `Last verdict: ${reviews.last.verdict}. ${lastReviewText(reviews)}`,
    `Changed since then: ${formatList([...reviews.recent], MAX_RECENT_PATHS) || 'nothing'}`,
  ].join('\n');
}
