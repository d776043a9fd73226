import type { Unstamped } from '../events.ts';
import { CLOCK_GRAIN_MS, type FileTimes } from '../git/file-times.ts';
import { type Authors, authorsOf, type Span, type WritingSpan } from './authorship.ts';

const TICK_MS = 250;
/** A tick this late means that we were suspended or starved, and heard of the Worker's tools late. */
const LATE_MS = 400;
/** Between tool calls, the files are looked at for at most one part in this many of the time. */
const REST_FACTOR = 25;

export interface Observed extends FileTimes {
  /** How late a backend may announce a tool call; `undefined` if it may write without announcing one. */
  toolLagOf(backend: string): number | undefined;
  /** For processes that the Worker began at or after a time: a test of whether any still runs. */
  findLeftRunning(since: number): (() => boolean) | undefined;
}

/** Notes when the Worker's tools ran and when files changed, so that what the user saved meanwhile stays the user's. */
export class TurnObserver {
  #writing: WritingSpan[] = [];
  readonly #open = new Map<string, WritingSpan>();
  readonly #background = new Map<WritingSpan, () => boolean>();
  #changes = new Map<string, Span[]>();
  #lag: number | undefined;
  #beforeUsage: WritingSpan | undefined;
  #timer: NodeJS.Timeout | undefined;
  #lastTick = 0;
  #lastLook = 0;
  #nextLook = 0;
  #looking: 'no' | 'once' | 'again' = 'no';

  constructor(private readonly observed: Observed) {}

  /** A turn that was cut short and goes on has begun already. */
  begin(): void {
    if (this.#timer) return;
    this.#reset();
    this.#timer = setInterval(() => {
      this.#tick();
      if (this.#open.size === 0 && Date.now() >= this.#nextLook) void this.#look();
    }, TICK_MS).unref();
  }

  hear(event: Unstamped): void {
    if (!this.#timer) return;
    this.#tick();
    if (event.type === 'turn.started') {
      this.#lag = this.observed.toolLagOf(event.backend);
      if (this.#lag === undefined) this.#openSpan('turn', '');
    }
    if (event.type === 'tool.started' && event.kind !== 'read') this.#openSpan(event.id, event.title);
    if (event.type === 'tool.ended') this.#closeSpan(event.id);
    if (event.type === 'usage' && event.usage.input > 0 && this.#lag) {
      // codex never announces a command that its sandbox stops at once. Usage follows it, and then another request.
      if (this.#beforeUsage) this.#writing.push(this.#beforeUsage);
      this.#beforeUsage = { from: Date.now() - this.#lag, to: Date.now(), title: '' };
    }
    if (event.type === 'turn.failed') {
      // The tool that it was stopped in may not have been announced yet.
      this.#openSpan('turn', '');
      for (const id of this.#open.keys()) this.#closeSpan(id);
    }
    if (event.type === 'tool.started' || event.type === 'tool.ended') void this.#look();
  }

  /** Ends the turn, and returns a way to ask about each file that it left changed. */
  end(checks: string[]): (path: string) => Authors {
    // With no turn, only what the Worker left running could have written.
    if (!this.#timer) this.#reset();
    this.#tick();
    clearInterval(this.#timer);
    this.#timer = undefined;
    // A command that outlasts its turn, as codex allows, writes on until the checkpoint.
    this.#open.clear();
    return (path) => authorsOf(path, this.#note(path), this.#writing, checks);
  }

  #reset(): void {
    const now = Date.now();
    [this.#writing, this.#changes, this.#beforeUsage] = [[...this.#background.keys()], new Map(), undefined];
    [this.#lastTick, this.#lastLook, this.#nextLook] = [now, now - TICK_MS, now + TICK_MS];
  }

  #tick(): void {
    const now = Date.now();
    if (now - this.#lastTick > TICK_MS + LATE_MS)
      this.#writing.push({ from: this.#lastTick - (this.#lag ?? 0), to: now, title: '' });
    this.#lastTick = now;
    for (const [span, isRunning] of this.#background) {
      if (isRunning()) continue;
      span.to = now;
      this.#background.delete(span);
    }
  }

  #openSpan(id: string, title: string): void {
    const span = { from: Date.now() - (this.#lag ?? 0) - CLOCK_GRAIN_MS, to: Number.POSITIVE_INFINITY, title };
    if (!this.#open.has(id)) this.#open.set(id, span);
    this.#writing.push(this.#open.get(id) ?? span);
  }

  #closeSpan(id: string): void {
    const span = this.#open.get(id);
    if (!span) return;
    this.#open.delete(id);
    const isRunning = this.observed.findLeftRunning(span.from);
    if (isRunning) this.#background.set(span, isRunning);
    else span.to = Date.now() + 1;
  }

  /** A file has only its latest time, so one that two people change is looked at in between. */
  async #look(): Promise<void> {
    if (this.#lag === undefined) return;
    if (this.#looking !== 'no') {
      this.#looking = 'again';
      return;
    }
    do {
      this.#looking = 'once';
      const [started, changes] = [Date.now(), this.#changes];
      const paths = await this.observed.touched().catch(() => undefined);
      if (!paths || !this.#timer || changes !== this.#changes) break;
      for (const path of paths) this.#note(path);
      this.#lastLook = started - CLOCK_GRAIN_MS;
      this.#nextLook = Date.now() + REST_FACTOR * (Date.now() - started);
    } while ((this.#looking as string) === 'again');
    this.#looking = 'no';
  }

  /** Adds what the file's own time now shows to what is known of when it changed. */
  #note(path: string): Span[] {
    const known = this.#changes.get(path) ?? [];
    const { at, exists } = this.observed.changedAt(path);
    const now = Date.now() + 1;
    const isRecent = at >= this.#lastLook && at <= now;
    const last = known.at(-1);
    if (exists && isRecent && at > (last?.to ?? 0)) known.push({ from: at, to: at });
    // It was deleted, or moved with its folder, or its clock is not ours. Then it changed since the last look.
    else if (!last || (!exists && last.from === last.to)) known.push({ from: this.#lastLook, to: isRecent ? at : now });
    this.#changes.set(path, known);
    return known;
  }
}
