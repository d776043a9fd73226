import { execa } from 'execa';
import { UsageError } from '../errors.ts';

/**
 * Git names files in bytes, which need not be UTF-8. Plumbing is read and written as Latin-1, one character a byte,
 * so that every name survives the round trip; `readable` gives the form that people see.
 */
export type RawPath = string;

export const readable = (raw: string): string => Buffer.from(raw, 'latin1').toString();
export const toRaw = (text: string): RawPath => Buffer.from(text).toString('latin1');
export const onDisk = (root: string, raw: RawPath): Buffer => Buffer.from(`${toRaw(root)}/${raw}`, 'latin1');

export const splitNul = (output: string): RawPath[] => output.split('\0').filter(Boolean);
export const joinNul = (entries: string[]): string => entries.map((entry) => `${entry}\0`).join('');
export const joinLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');

export interface GitOptions {
  input?: string;
  /** Output past this many bytes is left unread. */
  cutAt?: number;
}

export type Git = (args: string[], options?: GitOptions) => Promise<string>;

const CONFIG = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  // The journal names these objects, so they have to reach the disk before it does.
  'core.fsync': 'loose-object,pack,pack-metadata,reference',
  'core.fsyncMethod': 'batch',
  // The user's `git gc` holds these locks while it packs refs.
  'core.filesRefLockTimeout': '2000',
  'core.packedRefsTimeout': '10000',
  // A pack of ours is one file and its index.
  'pack.packSizeLimit': '0',
  'pack.writeReverseIndex': 'false',
  'core.quotePath': 'false',
  'commit.gpgSign': 'false',
  'user.name': 'AgentForge',
  'user.email': 'agentforge@localhost',
};

const MAX_OUTPUT_BYTES = 500_000_000;

export const withoutGitVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_')));

/** Runs git's plumbing with our identity, no hooks, no signing and none of the caller's `GIT_*` variables. */
export function plumbing(cwd: string, inherited: NodeJS.ProcessEnv, own: NodeJS.ProcessEnv = {}): Git {
  const env = {
    ...withoutGitVariables(inherited),
    LC_ALL: 'C',
    GIT_LITERAL_PATHSPECS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    ...own,
  };
  const config = Object.entries(CONFIG).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

  return async (args, { input, cutAt } = {}) => {
    const result = await execa('git', [...config, ...args], {
      cwd,
      env,
      extendEnv: false,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: cutAt ?? MAX_OUTPUT_BYTES,
      reject: false,
      // A Ctrl+C at the terminal must not reach the checkpoint that it causes.
      detached: process.platform !== 'win32',
      cleanup: false,
      ...(input === undefined ? { stdin: 'ignore' } : { input: Buffer.from(input, 'latin1') }),
    });
    if (result.code === 'ENOENT') throw new UsageError((t) => t.setup.gitMissing);
    if (result.failed && !(result.isMaxBuffer && cutAt)) {
      throw new Error(
        `git ${args[0]}: ${
          Buffer.from(result.stderr ?? [])
            .toString()
            .trim() || result.shortMessage
        }`,
      );
    }
    return Buffer.from(result.stdout).toString('latin1');
  };
}

/** The folders above a path, innermost first. */
export function parentsOf(path: string): string[] {
  const end = path.lastIndexOf('/');
  return end < 0 ? [] : [path.slice(0, end), ...parentsOf(path.slice(0, end))];
}
