import { execaSync } from 'execa';

export interface ListedProcess {
  pid: number;
  /** In whole seconds. */
  age: number;
  /** Its `NAME=value` entries, each with a space on both sides. `ps` does not mark where a value ends. */
  environment: string;
}

const SECONDS_IN = [1, 60, 3600, 86_400];

/** Reads `[[days-]hours:]minutes:seconds`. */
export const secondsOf = (elapsed: string): number =>
  elapsed
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, index) => sum + Number(part) * (SECONDS_IN[index] ?? 0), 0);

function ps(flags: string): { pid: number; age: number; text: string }[] {
  const { stdout = '' } = execaSync('/bin/ps', [flags, '-o', 'pid=', '-o', 'etime=', '-o', 'command='], {
    // In any other encoding, ps replaces the letters outside ASCII.
    env: { LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' },
    extendEnv: false,
    reject: false,
  });
  return [...stdout.matchAll(/^ *(\d+) +([\d:-]+) (.*)$/gm)].map(([, pid, elapsed = '', text = '']) => ({
    pid: Number(pid),
    age: secondsOf(elapsed),
    text,
  }));
}

/** The running processes, for systems without /proc. */
export function listProcesses(): ListedProcess[] {
  const listed = ps(process.platform === 'darwin' ? '-axwwE' : 'axwwe');
  // The environment follows the arguments with nothing between them, so a second list tells where those end.
  const commands = new Map(ps('axww').map(({ pid, text }) => [pid, text]));
  return listed.flatMap(({ pid, age, text }) => {
    const command = commands.get(pid);
    if (command === undefined) return [];
    return { pid, age, environment: `${text.startsWith(command) ? text.slice(command.length) : text} ` };
  });
}
