import { resolve } from 'node:path';
import { execa } from 'execa';
import type { Repository } from '../repository.ts';

export interface HookSettings {
  /** As configured, with no link followed. */
  hooksFolder: string;
  values: Map<string, string>;
  /** The files that the values came from, included ones too. */
  files: string[];
}

/** The user's git settings, as `git commit` will see them. */
export async function readHookSettings({ root, env }: Repository): Promise<HookSettings> {
  const git = async (...args: string[]): Promise<string> =>
    (await execa('git', args, { cwd: root, env, extendEnv: false, cleanup: false, stdin: 'ignore' })).stdout;
  const [hooks, list] = await Promise.all([
    git('rev-parse', '--git-path', 'hooks'),
    git('config', '--list', '--show-origin', '-z'),
  ]);
  const entries = [...list.matchAll(/([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)];
  return {
    hooksFolder: resolve(root, hooks),
    values: new Map(entries.map(([, , key = '', value = '']) => [key, value])),
    files: entries.flatMap(([, origin]) =>
      origin?.startsWith('file:') ? resolve(root, origin.slice('file:'.length)) : [],
    ),
  };
}
