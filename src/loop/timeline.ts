import type { EventOf } from '../events.ts';
import { formatList } from '../i18n/format.ts';
import { clip } from '../text/clip.ts';
import type { CheckResult } from '../values.ts';

const BUDGET = 12_000;
const DIGEST_BUDGET = 3000;
const MAX_ENTRY_CHARS = 700;
/** The newest entries stay as they are when the rest is condensed. */
const KEPT_ENTRIES = 4;

/** The run's history, one line an iteration, after a digest of all that came before those lines. */
export class Timeline {
  digest = '';
  #entries: string[] = [];

  get text(): string {
    return [this.digest, ...this.#entries].filter(Boolean).join('\n');
  }

  get isOverBudget(): boolean {
    return this.text.length > BUDGET;
  }

  addIteration(iteration: number, changed: string[], results: CheckResult[], verdict?: EventOf<'verdict'>): void {
    const parts = [
      `changed ${formatList(changed, 5) || 'nothing'}`,
      ...results.map(({ command, status }) => `${command} ${status}`),
      verdict && [verdict.verdict, verdict.total, verdict.reason].filter((part) => part !== undefined).join(' '),
      ...(verdict?.findings.map(({ id, problem }) => `${id} ${problem}`) ?? []),
    ];
    this.add(`Iteration ${iteration}: ${parts.filter(Boolean).join('; ')}`);
  }

  add(entry: string): void {
    this.#entries.push(clip(entry, MAX_ENTRY_CHARS));
  }

  /** Without a new digest, the old one stays and the older half of the entries is dropped. */
  condense(digest: string | undefined): void {
    if (digest !== undefined) this.digest = clip(digest, DIGEST_BUDGET);
    this.#entries = this.#entries.slice(digest === undefined ? Math.ceil(this.#entries.length / 2) : -KEPT_ENTRIES);
  }
}
