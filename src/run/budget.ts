import type { Settings } from '../config/settings.ts';
import { RunStop } from '../errors.ts';
import type { EventOf, Unstamped } from '../events.ts';
import { formatCost, formatCount, formatDuration } from '../i18n/format.ts';
import { type AwakeTimer, awakeTimer } from '../sandbox/awake.ts';
import { addUsage, NO_USAGE, type Usage } from '../values.ts';

/** A reply that crosses the budget is already paid for. If it was the turn's last, the turn ends within this time. */
const FINAL_REPLY_GRACE_MS = 400;

export type SpentTurn = Unstamped<EventOf<'turn.ended' | 'turn.failed'>>;

export const spentOn = (turns: SpentTurn[]): { usage: Usage; ms: number } => ({
  usage: turns.map(({ usage }) => usage).reduce(addUsage, NO_USAGE),
  ms: turns.reduce((total, { ms }) => total + ms, 0),
});

/** Stops a run at `--max-time`, `--max-tokens` or `--max-cost`, in the middle of a turn if need be. */
export class Budget {
  #usage: Usage;
  #grace: NodeJS.Timeout | undefined;
  readonly #clock: AwakeTimer | undefined;

  constructor(
    private readonly settings: Settings,
    before: { usage: Usage; ms: number },
    private readonly stop: (reason: RunStop) => void,
    private readonly during: 'run' | 'planning' = 'run',
  ) {
    this.#usage = before.usage;
    const { maxTime } = settings;
    if (maxTime === undefined) return;
    const outOfTime = (): void => stop(this.#spent('--max-time', formatDuration(maxTime)));
    const left = maxTime - before.ms;
    if (left <= 0) outOfTime();
    this.#clock = awakeTimer(() => left, outOfTime);
  }

  observe(event: Unstamped): void {
    if (event.type === 'usage') this.#usage = addUsage(this.#usage, event.usage);
    if (event.type === 'turn.ended') {
      clearTimeout(this.#grace);
      this.#grace = undefined;
    }
    const excess = ['usage', 'turn.started', 'tool.started'].includes(event.type) && this.#excess();
    if (!excess) return;
    if (event.type === 'usage') this.#grace ??= setTimeout(this.stop, FINAL_REPLY_GRACE_MS, excess);
    else this.stop(excess);
  }

  close(): void {
    clearTimeout(this.#grace);
    this.#clock?.cancel();
  }

  #spent(flag: string, limit: string): RunStop {
    return new RunStop('budget', (t) => t.run.budgetSpent[this.during](flag, limit));
  }

  #excess(): RunStop | undefined {
    const { maxTokens, maxCost } = this.settings;
    const { input, output, cost = 0 } = this.#usage;
    if (maxTokens !== undefined && input + output >= maxTokens)
      return this.#spent('--max-tokens', formatCount(maxTokens));
    return maxCost !== undefined && cost >= maxCost ? this.#spent('--max-cost', formatCost(maxCost)) : undefined;
  }
}
