import type { Message } from '../i18n/index.ts';
import { type Captured, runToEnd } from '../sandbox/capture.ts';
import type { Policy } from '../sandbox/policy.ts';
import type { Command, Processes } from '../sandbox/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

export interface CheckRunner {
  dir: string;
  sandbox: Sandbox;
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
export function runCheck(
  command: string,
  { dir, sandbox, policy, processes, timeoutMs, signal }: CheckRunner,
): Promise<Captured> {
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

/** Advice, if it is the sandbox that made a check fail. */
export function sandboxAdvice(command: string, output: string, { sandbox, policy }: CheckRunner): Message | undefined {
  if (!sandbox.enabled) return undefined;
  const refusal = output.split('\n').find((line) => /EROFS|read-only file system/i.test(line));
  if (refusal) {
    const path = /['"‘](\/[^'"’]+)/.exec(refusal)?.[1] ?? / (\/[^\s:]+)/.exec(refusal)?.[1] ?? 'PATH';
    return (t) =>
      t.notice.sandboxBlockedWrite(command, refusal.trim().slice(0, 200), /\.git\b/.test(refusal) ? undefined : path);
  }
  if (/docker\.sock|Docker daemon/.test(output))
    return (t) => t.notice.sandboxBlockedWrite(command, 'docker.sock', '/var/run/docker.sock');
  const neededNetwork =
    /ENETUNREACH|EAI_AGAIN|ECONNREFUSED|Network is unreachable|Could not resolve|name resolution/.test(output);
  return neededNetwork && !policy.network ? (t) => t.notice.sandboxBlockedNetwork(command) : undefined;
}
