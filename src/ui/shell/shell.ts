import { resolve } from 'node:path';
import type { SettingsLayer } from '../../config/settings.ts';
import { explain } from '../../errors.ts';
import type { Catalogue } from '../../i18n/index.ts';
import type { RunResult } from '../../run/options.ts';
import type { Tone } from '../describe.ts';
import { whileListening } from '../signals.ts';
import { type Frame, Screen } from '../terminal/screen.ts';
import { matchesKey } from '../terminal/toolkit.ts';
import { colours, inert } from '../text.ts';
import { completion } from './completion.ts';
import type { LiveRun, RunStarter } from './live-run.ts';
import { PromptLine } from './prompt-line.ts';

const INTERRUPTED = 130;

/** A path such as /usr/bin is no command, and can begin a goal. */
export const SLASH_COMMAND = /^\/(\w*)(?:\s+(.*))?$/s;

export interface ShellOptions {
  dir: string;
  t: Catalogue;
  ascii: boolean;
  /** From the command line. Slash commands change them for later runs. */
  settings: SettingsLayer;
  /** Acts on a goal or a slash command. */
  dispatch(shell: Shell, text: string): Promise<void>;
}

/** The interactive terminal: a prompt, and the panes while a run is under way. What it takes to run anything is loaded later. */
export class Shell {
  readonly screen: Screen;
  readonly chalk = colours(process.stdout, process.env);
  readonly dir: string;
  t: Catalogue;
  settings: SettingsLayer;
  /** What `/check` has added to the project's own checks. */
  extraChecks: string[] = [];
  live: LiveRun | undefined;
  /** The run that a follow-up goal builds on. */
  last: { goal: string; ended: RunResult } | undefined;
  readonly #dispatch: ShellOptions['dispatch'];
  readonly #prompt: PromptLine;
  #queue = Promise.resolve();
  #errand: AbortController | undefined;
  #warnedOfExit = false;
  #close: ((exitCode: number) => void) | undefined;

  constructor({ dir, t, ascii, settings, dispatch }: ShellOptions) {
    [this.dir, this.t, this.settings, this.#dispatch] = [dir, t, settings, dispatch];
    this.screen = new Screen(
      { render: (columns, rows) => this.#render(columns, rows), onKey: (key) => this.#onKey(key) },
      ascii,
    );
    const sources = {
      commands: () => this.t.shell.commands,
      files: async () => (await import('../../operations/project-files.ts')).listProjectFiles(dir),
    };
    this.#prompt = new PromptLine(this.screen, this.chalk, completion(sources), (text) => this.#submit(text));
  }

  /** Takes goals and commands until the user leaves, and returns the exit code. */
  converse(): Promise<number> {
    const closed = new Promise<number>((close) => {
      this.#close = close;
    });
    return this.#onScreen(() => {
      this.screen.setTitle('AgentForge');
      this.screen.print([this.chalk.dim(inert(this.t.shell.welcome(resolve(this.dir))))]);
      this.screen.draw();
      return closed;
    });
  }

  /** Shows one run, with no prompt before or after it. */
  once(start: RunStarter): Promise<RunResult> {
    return this.#onScreen(() => this.watch(start));
  }

  async watch(start: RunStarter, dir = this.dir): Promise<RunResult> {
    const { LiveRun } = await import('./live-run.ts');
    this.live = new LiveRun(this, dir);
    try {
      return await this.live.watch(start, this.#close && dir === this.dir ? 'slash' : 'shell');
    } finally {
      this.live = undefined;
    }
  }

  /** Shows text in the Worker's pane during a run, and otherwise above the prompt. */
  tell(lines: string[], tone: Tone = 'plain'): void {
    const rows = inert(lines.join('\n')).split('\n');
    if (this.live) for (const text of rows) this.live.view.left.pane.add({ tone, text });
    else this.screen.print(tone === 'bad' ? rows.map((row) => this.chalk.red(row)) : rows);
    this.screen.draw();
  }

  /** Lends the terminal to something that wants it for itself. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.screen.stop();
    try {
      return await work();
    } finally {
      this.screen.start();
    }
  }

  /** Runs something that Ctrl+C or leaving should end, though it is no run. */
  async cancellable<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#errand = new AbortController();
    try {
      return await work(this.#errand.signal);
    } finally {
      this.#errand = undefined;
    }
  }

  /** Stops any run first. */
  exit(exitCode = 0): void {
    this.#errand?.abort();
    this.live?.stop();
    void this.#queue.then(() => this.#close?.(exitCode));
  }

  async #onScreen<T>(work: () => Promise<T>): Promise<T> {
    const onSignal = (signal: string): void => {
      // While the terminal is lent out, a Ctrl+C belongs to the borrower.
      if (signal === 'SIGINT' && process.listenerCount(signal) > 1 && !this.live && !process.stdin.isRaw) return;
      if (this.live?.isStopping && signal === 'SIGINT') process.exit(INTERRUPTED);
      this.exit(INTERRUPTED);
    };
    process.stdin.on('error', () => this.exit(INTERRUPTED));
    process.on('uncaughtExceptionMonitor', this.screen.stop);
    this.screen.start();
    try {
      return await whileListening(onSignal, work);
    } finally {
      this.screen.stop();
    }
  }

  #submit(text: string): void {
    const handle = async (): Promise<void> => {
      if (!this.live)
        this.screen.print(
          inert(`> ${text}`)
            .split('\n')
            .map((line) => this.chalk.dim(line)),
        );
      try {
        await this.#dispatch(this, text);
      } catch (error) {
        this.tell([explain(error, this.t)], 'bad');
      }
      this.screen.draw();
    };
    // Input for a run is taken at once. Anything else waits its turn, so that two runs cannot start together.
    if (this.live && !SLASH_COMMAND.test(text)) this.live.say(text);
    else if (this.live) void handle();
    else this.#queue = this.#queue.then(handle);
  }

  #onKey(key: string): void {
    const { live } = this;
    const prompt = this.#prompt;
    const wasWarned = this.#warnedOfExit;
    this.#warnedOfExit = false;
    if (matchesKey(key, 'ctrl+c')) {
      if (this.#errand?.signal.aborted === false) this.#errand.abort();
      else if (live?.isStopping) process.exit(INTERRUPTED);
      else if (live) live.stop();
      else if (!prompt.isEmpty) prompt.set('');
      else if (wasWarned) this.exit(INTERRUPTED);
      else this.#warnedOfExit = true;
    } else if (matchesKey(key, 'ctrl+d') && prompt.isEmpty && !live) this.exit();
    else if (live && matchesKey(key, 'pageUp')) live.scroll(1);
    else if (live && matchesKey(key, 'pageDown')) live.scroll(-1);
    else if (live && matchesKey(key, 'escape') && !prompt.isCompleting) {
      prompt.type('\r');
      live.control.interrupt();
    } else prompt.type(key);
    this.screen.draw();
  }

  #render(columns: number, rows: number): Frame {
    const { live, t } = this;
    if (live && !process.stdin.isTTY) return { lines: live.render(columns, rows) };
    if (!live && !this.#close) return { lines: [] };
    const { lines, cursor } = this.#prompt.render(live?.isAsking ? t.shell.answerLabel : 'AgentForge', columns);
    const hint = live
      ? t.shell.runHints[live.isStopping ? 'stopping' : live.isAsking ? 'asking' : 'working']
      : this.#warnedOfExit && t.shell.exitHint;
    const below = [...lines, ...(hint ? [this.chalk.dim(hint)] : [])];
    const panes = live?.render(columns, rows - below.length) ?? [];
    return { lines: [...panes, ...below], cursor: { ...cursor, row: cursor.row + panes.length } };
  }
}
