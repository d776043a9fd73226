import { execa } from 'execa';
import which from 'which';
import { UsageError } from '../errors.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import type { Policy } from './policy.ts';
import type { Command } from './processes.ts';
import { seatbeltArguments } from './seatbelt.ts';

export interface Sandbox {
  /** False under `--no-sandbox`, when `confine` changes nothing. */
  enabled: boolean;
  confine(command: Command, policy: Policy): Command;
}

export const NO_SANDBOX: Sandbox = { enabled: false, confine: (command) => command };

const TOOLS: Partial<Record<NodeJS.Platform, [string, (policy: Policy) => string[]]>> = {
  linux: ['bwrap', bubblewrapArguments],
  darwin: ['sandbox-exec', seatbeltArguments],
};

/** The operating system's sandbox, once it has really confined a command here. */
export async function openSandbox(env: NodeJS.ProcessEnv): Promise<Sandbox> {
  const tool = TOOLS[process.platform];
  if (!tool) throw new UsageError((t) => t.setup.sandboxUnsupported(process.platform));
  const [name, argumentsFor] = tool;
  const path = await which(name, { path: env.PATH, nothrow: true });
  if (!path) throw new UsageError((t) => t.setup.sandboxMissing(name));

  const confine: Sandbox['confine'] = ({ file, args }, policy) => ({
    file: path,
    args: [...argumentsFor(policy), file, ...args],
  });
  const trial = confine({ file: '/bin/sh', args: ['-c', ':'] }, { rules: [], network: true });
  const { failed, stderr } = await execa(trial.file, trial.args, { reject: false, cleanup: false, stdin: 'ignore' });
  if (failed) throw new UsageError((t) => t.setup.sandboxBroken(name, stderr));
  return { enabled: true, confine };
}
