import { oneLine } from '../text.ts';
import { toAscii } from './ascii.ts';
import { JobControl } from './job-control.ts';
import { matchesKey, StdinBuffer, truncateToWidth, visibleWidth } from './toolkit.ts';

export interface Frame {
  lines: string[];
  cursor?: { row: number; column: number };
}

interface Client {
  render(columns: number, rows: number): Frame;
  onKey(key: string): void;
}

const CSI = '\x1b[';
const FRAME_MS = 33;

/** One update: shown all at once, and with wrapping off, so that a symbol wider than we think cannot shift the rest. */
const atomically = (output: string, showCursor: boolean): string =>
  `${CSI}?2026h${CSI}?25l${CSI}?7l${output}${CSI}?7h${showCursor ? `${CSI}?25h` : ''}${CSI}?2026l`;

/**
 * Owns the terminal. A frame is drawn either inline, below what has been printed, or on the alternate screen.
 * Neither ever clears the main screen or its scrollback.
 */
export class Screen {
  readonly #keys = new StdinBuffer({ timeout: 10 });
  readonly #job = new JobControl({ leave: (late) => this.#leave(late), enter: () => this.#enter() });
  #title: string | undefined;
  #drawn: Frame = { lines: [] };
  #active = false;
  #fullScreen = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: Client,
    private readonly ascii: boolean,
  ) {
    this.#keys.on('data', (key) => (matchesKey(key, 'ctrl+z') ? this.#job.suspend() : client.onKey(key)));
    this.#keys.on('paste', (text) => client.onKey(`${CSI}200~${text}${CSI}201~`));
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  start(): void {
    this.#active = true;
    process.on('exit', this.stop);
    process.stdout.on('resize', this.#onResize);
    if (process.stdin.isTTY) process.stdin.setRawMode(true).setEncoding('utf8').on('data', this.#onInput).resume();
    this.#job.start();
    this.#enter();
  }

  /** Gives the terminal back as it was. It also runs on a crash, before Node prints the error. */
  readonly stop = (): void => {
    if (!this.#active) return;
    const { isSuspended } = this.#job;
    if (!isSuspended) this.#leave(false);
    this.#job.stop();
    this.#fullScreen = false;
    this.#active = false;
    process.off('exit', this.stop);
    process.stdout.off('resize', this.#onResize);
    if (!process.stdin.isTTY) return;
    process.stdin.off('data', this.#onInput).pause();
    if (!isSuspended) process.stdin.setRawMode(false);
  };

  setFullScreen(fullScreen: boolean): void {
    if (fullScreen === this.#fullScreen) return;
    if (!this.#job.isSuspended) this.#write(fullScreen ? `${this.#eraseInline()}${CSI}?1049h` : `${CSI}?1049l`);
    this.#fullScreen = fullScreen;
    this.#drawn = { lines: [] };
  }

  /** Adds lines to the main screen, where they stay. */
  print(lines: string[]): void {
    this.#write(`${this.#eraseInline()}${lines.map((line) => `${line}\r\n`).join('')}`);
    this.drawSoon();
  }

  setTitle(title: string): void {
    this.#title = title;
    if (!this.#job.isSuspended) this.#write(`\x1b]0;${oneLine(title)}\x07`);
  }

  ringBell(): void {
    this.#write('\x07');
  }

  /** For changes that come in floods. */
  drawSoon(): void {
    this.#timer ??= setTimeout(() => this.draw(), FRAME_MS).unref();
  }

  draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#active || this.#job.isSuspended) return;
    const { columns, rows } = this;
    const wanted = this.client.render(columns, rows);
    const lines = wanted.lines
      .slice(0, rows)
      .map((line) => (visibleWidth(line) > columns ? truncateToWidth(line, columns, '') : line));
    const { row = lines.length - 1, column = 0 } = wanted.cursor ?? {};
    const cursor = { row: Math.max(0, Math.min(row, lines.length - 1)), column };
    this.#write(
      atomically(
        this.#fullScreen ? this.#changedRows(lines, cursor) : this.#inline(lines, cursor),
        wanted.cursor !== undefined,
      ),
    );
    this.#drawn = { lines, cursor };
  }

  #enter(): void {
    this.#write(`${CSI}22;0t${CSI}?2004h${this.#fullScreen ? `${CSI}?1049h` : ''}`);
    if (this.#title !== undefined) this.setTitle(this.#title);
    this.draw();
  }

  #leave(late: boolean): void {
    // By then, the lines above the cursor may be the shell's.
    if (late) this.#drawn = { lines: [], cursor: { row: 0, column: 0 } };
    this.#write(`${this.#fullScreen ? `${CSI}?1049l` : this.#eraseInline()}${CSI}?2004l${CSI}?25h${CSI}23;0t`);
    this.#drawn = { lines: [] };
  }

  #changedRows(lines: string[], { row, column }: Required<Frame>['cursor']): string {
    const padding = (line: string): string => ' '.repeat(Math.max(0, this.columns - visibleWidth(line)));
    const changed = lines.map((line, index) =>
      line === this.#drawn.lines[index] ? '' : `${CSI}${index + 1};1H${line}${padding(line)}`,
    );
    return `${changed.join('')}${CSI}${row + 1};${column + 1}H`;
  }

  #inline(lines: string[], { row, column }: Required<Frame>['cursor']): string {
    return `${this.#eraseInline()}${lines.join('\r\n')}${moveUp(lines.length - 1 - row)}${CSI}${column + 1}G`;
  }

  /** After a resize, the terminal has wrapped the lines that no longer fit. */
  #eraseInline(): string {
    const { lines, cursor } = this.#drawn;
    if (this.#fullScreen || !cursor) return '';
    this.#drawn = { lines: [] };
    const above = lines
      .slice(0, cursor.row)
      .reduce((count, line) => count + Math.max(1, Math.ceil(visibleWidth(line) / this.columns)), 0);
    // Erasing from the first cell makes some terminals copy the screen into their scrollback.
    return `${moveUp(above + Math.floor(cursor.column / this.columns))}\r ${CSI}J\r`;
  }

  readonly #onInput = (data: string): void => this.#keys.process(data);

  readonly #onResize = (): void => {
    if (this.#fullScreen) this.#drawn = { lines: [] };
    this.draw();
  };

  #write(output: string): void {
    process.stdout.write(this.ascii ? toAscii(output) : output);
  }
}

const moveUp = (rows: number): string => (rows > 0 ? `${CSI}${rows}A` : '');
