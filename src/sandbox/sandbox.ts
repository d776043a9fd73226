import { execa } from 'execa';
import which from 'which';
import { UsageError } from '../errors.ts';
import { inBubblewrap, type LinuxPrograms } from './bubblewrap.ts';
import type { Policy } from './policy.ts';
import type { Command } from './processes.ts';

export interface Sandbox {
  /** False under `--no-sandbox`, when `confine` changes nothing. */
  enabled: boolean;
  /** Present where there are namespaces, and so private layers and a network of its own. */
  linux?: LinuxPrograms;
  confine(command: Command, policy: Policy): Command;
}

export const NO_SANDBOX: Sandbox = { enabled: false, confine: (command) => command };

/** Applied outside the sandbox, since its first process would otherwise show the withheld values in /proc. */
export function withVariables({ file, args }: Command, variables: NodeJS.ProcessEnv): Command {
  const entries = Object.entries(variables);
  const removed = entries.flatMap(([name, value]) => (value === undefined ? ['-u', name] : []));
  const set = entries.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return entries.length === 0 ? { file, args } : { file: '/usr/bin/env', args: [...removed, ...set, file, ...args] };
}

async function find(name: string, env: NodeJS.ProcessEnv): Promise<string> {
  const path = await which(name, { path: env.PATH, nothrow: true });
  if (!path) throw new UsageError((t) => (name === 'nsenter' ? t.sandbox.noNsenter : t.setup.sandboxMissing(name)));
  return path;
}

async function platformSandbox(env: NodeJS.ProcessEnv): Promise<Omit<Sandbox, 'enabled'> & { name: string }> {
  if (process.platform === 'linux') {
    const linux = { bwrap: await find('bwrap', env), nsenter: await find('nsenter', env) };
    return { name: 'bwrap', linux, confine: (command, policy) => inBubblewrap(linux, command, policy) };
  }
  if (process.platform !== 'darwin') throw new UsageError((t) => t.setup.sandboxUnsupported(process.platform));
  await find('sandbox-exec', env);
  const inSeatbelt = await (await import('./seatbelt.ts')).loadSeatbelt();
  return {
    name: 'sandbox-exec',
    // One Seatbelt profile cannot be applied inside another.
    confine: (command, policy) => (policy.kind === 'nested' ? command : inSeatbelt(command, policy, policy.proxyPort)),
  };
}

/** The operating system's sandbox, once it has really confined a command here. */
export async function openSandbox(env: NodeJS.ProcessEnv): Promise<Sandbox> {
  const { name, linux, confine } = await platformSandbox(env);
  const trial = confine({ file: '/bin/sh', args: ['-c', ':'] }, { rules: [], home: '/', network: true, variables: {} });
  const { failed, stderr } = await execa(trial.file, trial.args, { reject: false, cleanup: false, stdin: 'ignore' });
  if (failed) throw new UsageError((t) => t.setup.sandboxBroken(name, stderr));
  return {
    enabled: true,
    linux,
    confine: (command, policy) => withVariables(confine(command, policy), policy.variables),
  };
}
