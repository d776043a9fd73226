import { type TurnEvent, TurnFailure } from '../backends/backend.ts';
import { deferred } from '../deferred.ts';
import type { Activity } from '../events.ts';
import { type AwakeTimer, awakeTimer } from '../sandbox/awake.ts';
import { addUsage, NO_USAGE, type Usage } from '../values.ts';

/** A build may print nothing for far longer than a model ever thinks. */
const TOOL_PATIENCE = 6;
const MAX_SHOWN_CHARS = 4000;

/** Follows one attempt at a turn: counts its usage, passes on what it does, and notices when it has to be given up. */
export class TurnWatch {
  usage: Usage = NO_USAGE;
  /** Whether the model answered at all. */
  heard = false;
  toolsEnded = 0;
  readonly #abandoned = deferred<never>();
  readonly #runningTools = new Set<string>();
  readonly #silence: AwakeTimer;
  readonly #onAbort = (): void => this.#abandoned.reject(new TurnFailure('stopped', ''));
  #ownRetries = 0;
  #over = false;

  constructor(
    private readonly show: (activity: Activity) => void,
    private readonly signals: AbortSignal[],
    idleTimeout: number,
  ) {
    const limit = (): number => idleTimeout * (this.#runningTools.size > 0 ? TOOL_PATIENCE : 1);
    this.#silence = awakeTimer(limit, () => this.#abandoned.reject(new TurnFailure('silence', '')));
    for (const signal of signals) signal.addEventListener('abort', this.#onAbort);
    if (signals.some(({ aborted }) => aborted)) this.#onAbort();
  }

  /** Settles as `work` does, unless the attempt is given up first. */
  over<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.#abandoned.promise, work]);
  }

  readonly report = (event: TurnEvent): void => {
    if (this.#over) return;
    this.#silence.restart();
    if (event.type === 'total') this.#settleUsage(event.usage);
    else if (event.type === 'retrying') this.#weighRetry(event.failure);
    else if (event.type !== 'alive') {
      this.heard = true;
      this.#ownRetries = 0;
      this.#pass(event);
    }
  };

  end(): void {
    this.#over = true;
    this.#silence.cancel();
    for (const signal of this.signals) signal.removeEventListener('abort', this.#onAbort);
  }

  /** One retry covers a blip. After that the waiting is ours, so that it does not stack on minutes of the CLI's. */
  #weighRetry(failure: TurnFailure): void {
    if (++this.#ownRetries > 1 || failure.kind === 'auth') this.#abandoned.reject(failure);
  }

  #pass(activity: Activity): void {
    if (activity.type === 'usage') this.usage = addUsage(this.usage, activity.usage);
    if (activity.type === 'tool.started') this.#runningTools.add(activity.id);
    if (activity.type === 'tool.ended') this.toolsEnded++;
    if (activity.type !== 'tool.ended') this.show(activity);
    else if (this.#runningTools.delete(activity.id))
      this.show({ ...activity, output: activity.output.slice(-MAX_SHOWN_CHARS) });
  }

  #settleUsage(total: Partial<Usage>): void {
    const { input = this.usage.input, cached = this.usage.cached, output = this.usage.output, cost } = total;
    const tokens = {
      input: input - this.usage.input,
      cached: cached - this.usage.cached,
      output: output - this.usage.output,
    };
    const usage: Usage = cost === undefined ? tokens : { ...tokens, cost: cost - (this.usage.cost ?? 0) };
    if (Object.values(usage).some(Boolean)) this.#pass({ type: 'usage', usage });
  }
}
