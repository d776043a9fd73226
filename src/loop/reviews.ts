import type { EventOf } from '../events.ts';
import { clip } from '../text/clip.ts';
import type { Finding } from '../values.ts';
import { Timeline } from './timeline.ts';

const MAX_CLOSED_FINDINGS = 12;
const MAX_DEAD_ENDS = 8;
const MAX_ENTRY_CHARS = 600;
const MAX_RECENT_PATHS = 40;

type VerdictEvent = EventOf<'verdict'>;

const findingLine = ({ id, criterion, problem }: Finding): string =>
  `- ${[id, criterion && `(${criterion})`, problem].filter(Boolean).join(' ')}`;
const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);

/** What the run has learned so far, in a bounded amount of text. */
export class Ledger {
  last: VerdictEvent | undefined;
  /** Paths that the Worker has changed since the last verdict. */
  readonly recent = new Set<string>();
  readonly timeline = new Timeline();
  #closed: Finding[] = [];
  #deadEnds: string[] = [];

  addChanges(paths: string[]): void {
    for (const path of paths) this.recent.add(path);
  }

  addVerdict(verdict: VerdictEvent): void {
    const isOpen = ({ id, problem }: Finding): boolean =>
      verdict.findings.some((open) => (id ? open.id === id : open.problem === problem));
    this.#closed = [...this.#closed, ...(this.last?.findings ?? [])]
      .filter((finding) => !isOpen(finding))
      .slice(-MAX_CLOSED_FINDINGS);
    this.last = verdict;
    this.recent.clear();
  }

  addDeadEnd(iteration: number, why: string): void {
    this.timeline.add(`Dead end: ${why}`);
    this.#deadEnds = [...this.#deadEnds, `- Up to iteration ${iteration}: ${clip(why, MAX_ENTRY_CHARS)}`].slice(
      -MAX_DEAD_ENDS,
    );
  }

  /** The last verdict, as the Worker has to act on it. */
  review(): string {
    if (!this.last) return '';
    const { reason, criteria, findings } = this.last;
    const unmet = criteria.filter(({ met }) => !met).map(({ id, evidence }) => `- ${id}: ${evidence}`);
    return [reason, ...section('Not met:', unmet), ...section('Findings:', findings.map(findingLine))]
      .filter(Boolean)
      .join('\n');
  }

  /** For a conversation that takes over. */
  handOver(): string {
    if (!this.last && this.#deadEnds.length === 0) return '';
    const state = this.last?.summary ? [`Where things stand: ${clip(this.last.summary, MAX_ENTRY_CHARS)}`] : [];
    return [
      ...state,
      ...this.#digestLines(),
      ...section('Tried, and failed:', this.#deadEnds),
      ...this.#closedLines('Fixed, and must stay fixed:'),
    ].join('\n');
  }

  /** For the Evaluator, which starts fresh each time. */
  record(): string {
    if (!this.last) return '';
    const recent = [...this.recent];
    const more = recent.length > MAX_RECENT_PATHS ? ` and ${recent.length - MAX_RECENT_PATHS} more` : '';
    return [
      ...this.#digestLines(),
      ...this.#closedLines('Closed:'),
      `Last verdict: ${this.last.verdict}. ${this.review()}`,
      `Changed since then: ${recent.slice(0, MAX_RECENT_PATHS).join(', ') || 'nothing'}${more}`,
    ].join('\n');
  }

  #digestLines(): string[] {
    return section('From earlier in the run:', this.timeline.digest ? [this.timeline.digest] : []);
  }

  #closedLines(title: string): string[] {
    return section(
      title,
      this.#closed.map((finding) => clip(findingLine(finding), MAX_ENTRY_CHARS)),
    );
  }
}
