import { stripVTControlCharacters } from 'node:util';
import which from 'which';
import { runToEnd } from '../sandbox/capture.ts';
import { splitLines } from '../sandbox/lines.ts';
import type { Policy } from '../sandbox/policy.ts';
import type { Command, Processes } from '../sandbox/processes.ts';
import { parseJson } from '../text/parse-json.ts';
import { type RoleSetup, TurnFailure } from './backend.ts';

/** No reply comes near this. A longer line is a tool's output, which only the screen would have seen. */
const MAX_LINE_BYTES = 8 * 2 ** 20;
const STDERR_CHARS = 2000;
const REJECTED_FLAG =
  /^.*(?:(?:unknown|unexpected|unrecognized|invalid) (?:option|argument|subcommand|feature|config|value)|argument .* is invalid).*$/im;

export interface CliLaunch extends Command {
  env?: NodeJS.ProcessEnv;
  /** Confines the whole CLI, for one that cannot confine its own commands. */
  policy?: Policy;
}

/** A CLI that speaks JSON, one message a line, on stdin and stdout. */
export interface CliProcess {
  readonly alive: boolean;
  send(message: object): void;
  /** Settles as `promise` does, unless the process ends first. */
  whileAlive<T>(promise: Promise<T>): Promise<T>;
  stop(): Promise<void>;
}

export async function findProgram(file: string, { env }: Processes): Promise<string> {
  const path = await which(file, { path: env.PATH, nothrow: true });
  if (!path) throw new TurnFailure('missing', file);
  return path;
}

export async function versionOf(file: string, processes: Processes): Promise<string> {
  const launch = { file, args: ['--version'], cwd: '/' };
  const { output } = await runToEnd(processes, launch, { timeoutMs: 20_000 });
  return /\d+\.\d+\.\d+\S*/.exec(output)?.[0] ?? '?';
}

export async function startCli(
  launch: CliLaunch,
  { role, dir, sandbox, processes }: RoleSetup,
  onMessage: (message: unknown) => void,
): Promise<CliProcess> {
  const file = await findProgram(launch.file, processes);
  const command = { file, args: launch.args };
  const child = processes.spawn({
    ...(launch.policy ? sandbox.confine(command, launch.policy) : command),
    cwd: dir,
    // So that what its commands leave running can be found.
    env: { AGENTFORGE_ROLE: role, ...launch.env },
  });

  let spoke = false;
  let stderr = '';
  const onLine = (line: string): void => {
    const message = parseJson(line);
    if (message === undefined) return;
    spoke = true;
    onMessage(message);
  };
  child.stdout.on('data', splitLines(onLine, MAX_LINE_BYTES));
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    // A refusal at the start comes first, before any usage text; a crash comes last.
    stderr = spoke ? (stderr + text).slice(-STDERR_CHARS) : (stderr + text).slice(0, STDERR_CHARS);
  });

  let alive = true;
  const waiting = new Set<(failure: TurnFailure) => void>();
  const death = child.exited.then(async (code) => {
    alive = false;
    const said = stripVTControlCharacters(stderr).trim();
    const rejected = spoke ? undefined : REJECTED_FLAG.exec(said)?.[0];
    if (rejected)
      return new TurnFailure(
        'flag',
        `${launch.file} ${await versionOf(file, processes).catch(() => '?')}: ${rejected}`,
      );
    return new TurnFailure('transient', `${launch.file} (exit ${code ?? 'signal'}) ${said}`.trim());
  });
  // Racing against `death` would leave a listener on it for every request that a long-lived process serves.
  void death.then((failure) => {
    for (const reject of waiting) reject(failure);
  });

  return {
    get alive() {
      return alive;
    },
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    whileAlive: (promise) =>
      new Promise((resolve, reject) => {
        if (!alive) void death.then(reject);
        waiting.add(reject);
        void promise.then(resolve, reject).finally(() => waiting.delete(reject));
      }),
    stop() {
      alive = false;
      return child.stop();
    },
  };
}
