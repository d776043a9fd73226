import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { execaSync } from 'execa';
import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import { withoutGitVariables } from '../../git/git.ts';
import { accessTo } from '../../sandbox/policy.ts';
import { clip } from '../../text/clip.ts';
import type { RoleSetup } from '../backend.ts';
import type { RpcPeer } from '../rpc.ts';

/**
 * codex reads files only through commands, and runs none where it cannot make its sandbox, as in most containers.
 * There a reader gets these tools, which we carry out ourselves and which cannot write.
 */

const MAX_LINES = 500;
const MAX_CHARS = 40_000;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const SEARCH_TIMEOUT_MS = 10_000;

const readSchema = z.object({ path: z.string(), from_line: z.int().min(1).optional() });
const searchSchema = z.object({ pattern: z.string(), path: z.string().optional() });
const callSchema = z.discriminatedUnion('tool', [
  z.object({ tool: z.literal('read_file'), arguments: readSchema }),
  z.object({ tool: z.literal('search_files'), arguments: searchSchema }),
]);

export const FILE_TOOLS: object[] = [
  {
    type: 'function',
    name: 'read_file',
    description: `Reads ${MAX_LINES} lines of a file, or lists a folder.`,
    inputSchema: z.toJSONSchema(readSchema),
  },
  {
    type: 'function',
    name: 'search_files',
    description: "Searches the project's files for an extended regular expression.",
    inputSchema: z.toJSONSchema(searchSchema),
  },
];

export const canRunCommands = (peer: RpcPeer, { dir }: RoleSetup): Promise<boolean> =>
  peer.call('command/exec', { command: ['/bin/sh', '-c', ':'], cwd: dir }, z.object({ exitCode: z.number() })).then(
    ({ exitCode }) => exitCode === 0,
    () => false,
  );

function read({ dir, policy }: RoleSetup, { path: given, from_line: from = 1 }: z.infer<typeof readSchema>): string {
  const path = resolve(dir, given);
  // In /proc, a file would show this process's own variables.
  if (accessTo(policy, path) === 'none' || realpathSync(path).startsWith('/proc/'))
    throw new Error('The sandbox does not allow this.');
  const stat = statSync(path);
  if (stat.isDirectory()) return readdirSync(path).join('\n');
  if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error('This is too large, or no ordinary file.');
  const lines = readFileSync(path, 'utf8').split('\n');
  const end = from - 1 + MAX_LINES;
  return [
    ...lines.slice(from - 1, end),
    ...(end < lines.length ? [`[continues at line ${end + 1} of ${lines.length}]`] : []),
  ].join('\n');
}

function search({ dir, processes }: RoleSetup, { pattern, path = '.' }: z.infer<typeof searchSchema>): string {
  const args = [
    '-c',
    'core.fsmonitor=false',
    'grep',
    '--untracked',
    '--no-color',
    '-nIE',
    '-e',
    pattern,
    '--',
    path || '.',
  ];
  const { stdout, stderr } = execaSync('git', args, {
    cwd: dir,
    env: withoutGitVariables(processes.env),
    extendEnv: false,
    reject: false,
    timeout: SEARCH_TIMEOUT_MS,
    maxBuffer: MAX_FILE_BYTES,
  });
  return stdout || stderr || 'No match.';
}

export function answerFileTool(setup: RoleSetup, params: unknown): object {
  const answer = (success: boolean, text: string): object => ({
    success,
    contentItems: [{ type: 'inputText', text: clip(text, MAX_CHARS) }],
  });
  try {
    const call = callSchema.parse(params);
    return answer(true, call.tool === 'read_file' ? read(setup, call.arguments) : search(setup, call.arguments));
  } catch (error) {
    return answer(false, messageOf(error));
  }
}
