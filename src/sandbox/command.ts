import { type Captured, type CaptureOptions, runToEnd } from './capture.ts';
import type { Confinement } from './confinement.ts';
import type { Command, Processes } from './processes.ts';
import type { Sandbox } from './sandbox.ts';

export interface ConfinedFolder {
  dir: string;
  sandbox: Sandbox;
  confinement: Confinement;
  processes: Processes;
}

export const inShell = (command: string): Command =>
  process.platform === 'win32'
    ? { file: 'cmd.exe', args: ['/d', '/s', '/c', command] }
    : { file: '/bin/sh', args: ['-c', command] };

/** Runs a shell command as the Worker's are confined, since it runs code that the Worker wrote. */
export async function runConfined(
  command: string,
  { dir, sandbox, confinement, processes }: ConfinedFolder,
  options: CaptureOptions & { env?: NodeJS.ProcessEnv },
): Promise<Captured> {
  await confinement.refresh();
  // CI turns off watch modes and prompts in every common runner.
  const env = { CI: 'true', npm_config_update_notifier: 'false', PYTHONDONTWRITEBYTECODE: '1', ...options.env };
  // In one stream, lines keep their order.
  const shell = inShell(process.platform === 'win32' ? command : `exec 2>&1; ${command}`);
  return runToEnd(processes, { ...sandbox.confine(shell, confinement.policies.write), cwd: dir, env }, options);
}
