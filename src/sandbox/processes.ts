import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import { messageOf, UsageError } from '../errors.ts';
import { shellWord } from '../i18n/format.ts';
import guardSource from './guard.cjs?raw';

export interface Command {
  file: string;
  args: string[];
}

export const commandLine = ({ file, args }: Command): string => [file, ...args].map(shellWord).join(' ');

export interface Launch extends Command {
  cwd: string;
  /** Added to the run's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code, once the process and its group are gone; `undefined` if it was killed or never started. */
  exited: Promise<number | undefined>;
  stop(): Promise<void>;
}

const STOP_GRACE_MS = 600;
const DRAIN_MS = 200;

/** These would point git, ours or an agent's, at another repository. */
const GIT_LOCATION =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)$/;

/** Children get their own process group, and execa must not install signal handlers in a program that embeds us. */
const DETACHED = {
  detached: true,
  cleanup: false,
  reject: false,
  buffer: false,
  extendEnv: false,
  windowsHide: true,
} as const;

/** Windows has no process groups, so there the child alone is signalled. */
const groupOf = (pid: number): number => (process.platform === 'win32' ? pid : -pid);

/** A negative id names a process group. */
export function sendSignal(id: number, signal: NodeJS.Signals): void {
  try {
    process.kill(id, signal);
  } catch {
    // Already gone.
  }
}

const atMost = (ms: number, promise: Promise<unknown>): Promise<unknown> =>
  Promise.race([promise, delay(ms, undefined, { ref: false })]);

/** Starts every long-lived child of a run, and sees to it that none outlives us. */
export class Processes {
  readonly env: NodeJS.ProcessEnv;
  readonly #groups = new Set<number>();
  readonly #scratch = new Set<string>();
  readonly #placeholders = new Set<string>();
  readonly #closers: (() => Promise<void>)[] = [];
  readonly #guard;
  #closed = false;

  constructor(env: NodeJS.ProcessEnv) {
    const owner = randomUUID();
    const inherited = Object.entries(env).filter(([name]) => !GIT_LOCATION.test(name));
    this.env = { ...Object.fromEntries(inherited), AGENTFORGE_OWNER: owner };
    this.#guard = execa(process.execPath, ['-e', guardSource, `AGENTFORGE_OWNER=${owner}`], {
      ...DETACHED,
      cwd: '/',
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
    });
  }

  spawn({ file, args, cwd, env }: Launch): Child {
    if (this.#closed) throw new Error(`${file} was started after its run had ended`);
    const child = execa(file, args, { ...DETACHED, cwd, env: { ...this.env, ...env } });
    const { stdin, stdout, stderr, pid } = child;
    if (pid === undefined) return { stdin, stdout, stderr, exited: Promise.resolve(undefined), stop: async () => {} };
    return this.#adopt(pid, { stdin, stdout, stderr }, new Promise((resolve) => child.once('exit', resolve)), child);
  }

  /** For a program that insists on a terminal. All that it prints comes on `stdout`, and nothing is typed to it. */
  async spawnInTerminal({ file, args, cwd, env }: Launch): Promise<Child> {
    const { spawn } = await import('node-pty').catch((error: unknown) =>
      Promise.reject(new UsageError((t) => t.api.noTerminalLibrary(messageOf(error)))),
    );
    // So wide that the program has no reason to wrap its reply.
    const terminal = spawn(file, args, {
      name: 'xterm-256color',
      cols: 10_000,
      rows: 50,
      cwd,
      env: { ...this.env, ...env },
    });
    const streams = { stdin: new PassThrough().resume(), stdout: new PassThrough(), stderr: new PassThrough() };
    terminal.onData((text) => streams.stdout.write(text));
    const exit = new Promise<number | null>((resolve) =>
      terminal.onExit(({ exitCode, signal }) => resolve(signal ? null : exitCode)),
    );
    return this.#adopt(
      terminal.pid,
      streams,
      exit,
      exit.then(() => finished(streams.stdout.end())),
    );
  }

  /** Has a folder of ours deleted at the end. */
  discardAtEnd(folder: string): void {
    this.#scratch.add(folder);
    this.#brief();
  }

  /** Has folders that a CLI's sandbox may leave behind removed at the end, if they are empty. */
  removeIfEmptyAtEnd(folders: string[]): void {
    for (const folder of folders) this.#placeholders.add(folder);
    this.#brief();
  }

  closeAtEnd(close: () => Promise<void>): void {
    this.#closers.push(close);
  }

  async close(): Promise<void> {
    await Promise.all(this.#closers.splice(0).map((close) => close()));
    this.#closed = true;
    this.#guard.stdin.end();
    await this.#guard;
  }

  #adopt(
    pid: number,
    streams: Omit<Child, 'exited' | 'stop'>,
    exit: Promise<number | null>,
    drained: Promise<unknown>,
  ): Child {
    const group = groupOf(pid);
    this.#groups.add(group);
    this.#brief();
    const exited = exit.then(async (code) => {
      // What it left running could hold its pipes open for ever.
      sendSignal(group, 'SIGKILL');
      await atMost(DRAIN_MS, drained);
      streams.stdout.destroy();
      streams.stderr.destroy();
      this.#groups.delete(group);
      this.#brief();
      return code ?? undefined;
    });
    const stop = async (): Promise<void> => {
      for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
        if (this.#groups.has(group)) sendSignal(group, signal);
        await atMost(STOP_GRACE_MS, exited);
      }
    };
    return { ...streams, exited, stop };
  }

  #brief(): void {
    if (this.#closed) return;
    const duties = { groups: [...this.#groups], scratch: [...this.#scratch], placeholders: [...this.#placeholders] };
    this.#guard.stdin.write(`${JSON.stringify(duties)}\n`);
  }
}
