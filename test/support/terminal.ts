import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { LAUNCHER } from './machine.ts';

export const KEY = {
  enter: '\r',
  escape: '\x1b',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  tab: '\t',
  backspace: '\x7f',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlZ: '\x1a',
};

interface Options {
  columns?: number;
  rows?: number;
  env?: NodeJS.ProcessEnv;
  /** Wraps the command in a shell script, where it is `"$@"`. */
  script?: string;
}

/** Runs the built CLI in a real pseudo-terminal, with an emulator that keeps the screen's cells. */
export function startInTerminal(
  machine: { dir: string; env: NodeJS.ProcessEnv },
  args: string[],
  { columns = 80, rows = 24, env, script }: Options = {},
) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const command = [process.execPath, LAUNCHER, ...args];
  const [file, ...words] = script ? ['/bin/sh', '-c', script, 'sh', ...command] : command;
  const pty = spawn(file, words, {
    name: 'xterm-256color',
    cols: columns,
    rows,
    cwd: machine.dir,
    env: { ...machine.env, ...env },
  });
  const seen = { raw: '', bells: 0, titles: [] as string[] };
  emulator.onBell(() => seen.bells++);
  emulator.onTitleChange((title) => seen.titles.push(title));
  pty.onData((data) => {
    seen.raw += data;
    emulator.write(data);
  });
  let running = true;
  const exited = new Promise<number>((resolve) =>
    pty.onExit(({ exitCode }) => {
      running = false;
      emulator.write('', () => resolve(exitCode));
    }),
  );

  const linesFrom = (start: number) => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: buffer.length - start }, (_, row) =>
      buffer
        .getLine(start + row)
        .translateToString(true)
        .trimEnd(),
    );
  };
  const screen = () => linesFrom(emulator.buffer.active.baseY);
  const everything = () => linesFrom(0).join('\n');

  return {
    pty,
    emulator,
    seen,
    exited,
    screen,
    /** The screen with its scrollback. */
    everything,
    type: (keys: string) => pty.write(keys),
    submit: (text: string) => pty.write(`${text}\r`),
    cursor: () => ({ line: screen()[emulator.buffer.active.cursorY], column: emulator.buffer.active.cursorX }),
    /** The columns in which a row holds `char`. */
    columnsOf(row: number, char: string) {
      const line = emulator.buffer.active.getLine(emulator.buffer.active.baseY + row);
      return Array.from({ length: emulator.cols }, (_, column) => column).filter(
        (column) => line.getCell(column).getChars() === char,
      );
    },
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows);
      pty.resize(newColumns, newRows);
    },
    async shows(wanted: string | RegExp) {
      const deadline = Date.now() + 40_000;
      while (!(typeof wanted === 'string' ? everything().includes(wanted) : wanted.test(everything()))) {
        if (Date.now() > deadline) throw new Error(`The terminal never showed ${wanted}:\n${everything()}`);
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    },
    close: () => void (running && pty.kill('SIGKILL')),
  };
}
