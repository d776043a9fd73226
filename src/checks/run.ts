import { type Captured, runToEnd } from '../sandbox/capture.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import type { Policy } from '../sandbox/policy.ts';
import type { Command, Processes } from '../sandbox/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

export interface CheckRunner {
  dir: string;
  sandbox: Sandbox;
  confinement: Confinement;
  policy: Policy;
  processes: Processes;
  timeoutMs: number;
  signal: AbortSignal;
}

export const inShell = (command: string): Command =>
  process.platform === 'win32'
    ? { file: 'cmd.exe', args: ['/d', '/s', '/c', command] }
    : { file: '/bin/sh', args: ['-c', command] };

/** Checks run code that the Worker wrote, so they are confined as its commands are. */
export async function runCheck(
  command: string,
  { dir, sandbox, confinement, policy, processes, timeoutMs, signal }: CheckRunner,
): Promise<Captured> {
  await confinement.refresh();
  const env = {
    // Turns off watch modes and prompts in every common runner.
    CI: 'true',
    npm_config_update_notifier: 'false',
    PYTHONDONTWRITEBYTECODE: '1',
    PYTEST_ADDOPTS: `${processes.env.PYTEST_ADDOPTS ?? ''} -o cache_dir=/tmp/agentforge-pytest-${process.getuid?.() ?? ''}`,
  };
  return runToEnd(processes, { ...sandbox.confine(inShell(command), policy), cwd: dir, env }, { timeoutMs, signal });
}

/** The runner started, and found that the project has no tests. */
export const foundNoTests = ({ exitCode, output }: Captured): boolean =>
  (exitCode === 5 && /no tests ran|collected 0 items/.test(output)) ||
  (exitCode === 1 && /^No test(s| files) found/m.test(output));
