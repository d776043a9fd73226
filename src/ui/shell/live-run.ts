import { resolve } from 'node:path';
import type { ChalkInstance } from 'chalk';
import { type Deferred, deferred } from '../../deferred.ts';
import type { ForgeEvent } from '../../events.ts';
import type { Catalogue } from '../../i18n/index.ts';
import { shellCommands, slashCommands } from '../../report/summary.ts';
import { RunControl } from '../../run/control.ts';
import type { RunOptions, RunResult } from '../../run/options.ts';
import { paint, paintSummary } from '../paint.ts';
import { layOut } from '../panes/layout.ts';
import { RunView } from '../panes/run-view.ts';
import { catalogueAfter } from '../plain.ts';
import type { Screen } from '../terminal/screen.ts';

export type RunStarter = (options: RunOptions) => Promise<RunResult>;

/** What a run is shown on. A resumed run sets `t` to the language that it began in. */
interface Display {
  screen: Screen;
  chalk: ChalkInstance;
  t: Catalogue;
}

/** The panes that stay on the main screen afterwards leave room for the summary. */
const KEPT_PANE_ROWS = 16;

/** A run on screen: its panes, and the user's ways to steer it. */
export class LiveRun {
  readonly control = new RunControl();
  readonly view: RunView;
  isStopping = false;
  #question: Deferred<string | undefined> | undefined;

  constructor(
    private readonly display: Display,
    private readonly dir: string,
  ) {
    this.view = new RunView(resolve(dir));
  }

  get isAsking(): boolean {
    return this.#question !== undefined;
  }

  /** Shows the run until it ends, and leaves its last panes and its summary on the main screen. */
  async watch(start: RunStarter, spellCommands: 'slash' | 'shell'): ReturnType<RunStarter> {
    const { display, view, control } = this;
    const { screen, chalk } = display;
    const ask: RunOptions['ask'] = process.stdin.isTTY ? (question, signal) => this.ask(question, signal) : undefined;
    const clock = setInterval(() => screen.drawSoon(), 1000);
    screen.setFullScreen(true);
    screen.draw();
    const ended = await start({
      dir: this.dir,
      onEvent: (event) => this.#show(event),
      inbox: control,
      ask,
    }).finally(() => {
      clearInterval(clock);
      this.#question?.resolve(undefined);
      screen.setFullScreen(false);
      screen.setTitle('AgentForge');
    });

    const { t } = display;
    const spell = spellCommands === 'slash' ? slashCommands(this.dir) : shellCommands(ended.run, this.dir);
    for (const { pane } of [view.left, view.right]) pane.scroll(Number.NEGATIVE_INFINITY, 0);
    view.lanes.clear();
    const panes = layOut(view, view.status(t), {
      columns: screen.columns,
      rows: KEPT_PANE_ROWS,
      t,
      chalk,
      shrink: true,
    });
    screen.print([
      ...panes,
      ...view.notices.map((line) => paint(line, chalk)),
      '',
      ...paintSummary(ended, t, chalk, spell),
      '',
    ]);
    screen.ringBell();
    return ended;
  }

  render(columns: number, rows: number): string[] {
    const { view, control } = this;
    const { t, chalk } = this.display;
    const scrolled = view.left.pane.isScrolled || view.right.pane.isScrolled;
    const states = [
      this.isStopping && t.shell.stopping,
      control.paused && t.shell.paused,
      scrolled && t.shell.scrolled,
    ];
    return layOut(view, [...states.filter(Boolean), view.status(t)].join(' · '), { columns, rows, t, chalk });
  }

  /** Answers the open question, or else becomes a note for the Worker's next turn. */
  say(text: string): void {
    this.view.left.pane.add({
      tone: 'heading',
      text: this.#question ? `> ${text}` : this.display.t.shell.queued(text),
    });
    if (this.#question) this.#question.resolve(text);
    else this.control.note(text);
  }

  scroll(pages: number): void {
    const lines = Math.max(1, Math.floor(this.display.screen.rows / 4));
    for (const { pane } of [this.view.left, this.view.right]) pane.scroll(pages * lines, lines);
  }

  stop(): void {
    this.isStopping = true;
    this.control.stop();
    this.#question?.resolve(undefined);
  }

  #show(event: ForgeEvent): void {
    const { display } = this;
    display.t = catalogueAfter(event, display.t);
    this.view.add(event, display.t);
    if (event.type === 'iteration.started' && !event.lane)
      display.screen.setTitle(`AgentForge ${display.t.run.iteration(event.iteration)}`);
    display.screen.drawSoon();
  }

  async ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
    const { screen, t } = this.display;
    // One question at a time: the run's own may still be open.
    while (this.#question) await this.#question.promise;
    if (this.isStopping || signal?.aborted) return undefined;
    const asked = deferred<string | undefined>();
    this.#question = asked;
    signal?.addEventListener('abort', () => asked.resolve(undefined));
    this.view.left.pane.add(
      ...`${t.summary.question}: ${question}`.split('\n').map((text) => ({ tone: 'warning' as const, text })),
    );
    screen.setTitle(`AgentForge: ${t.summary.outcome.blocked}`);
    screen.ringBell();
    screen.draw();
    const answer = await asked.promise;
    this.#question = undefined;
    return answer;
  }
}
