import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import { shellWord } from '../../i18n/format.ts';
import { type Policy, rulesFor, withRules } from '../../sandbox/policy.ts';
import type { Command } from '../../sandbox/processes.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Repository } from '../repository.ts';
import gitScript from './git.sh?raw';
import insideScript from './inside.sh?raw';
import outsideScript from './outside.sh?raw';
import { hookPolicy } from './policy.ts';
import preloadSource from './preload.cjs?raw';
import { type HookSettings, readHookSettings } from './settings.ts';

/** All that our git commands can fire, with maintenance off. */
const HOOKS = [
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'reference-transaction',
  'post-index-change',
];
/** The monitor is a hook too, and maintenance would go on in the background after the wrappers are deleted. */
const SWITCHED_OFF = ['core.fsmonitor=false', 'maintenance.auto=false', 'gc.auto=0'];
const COMMAND_SETTING = /^(filter\..+\.(clean|smudge|process)|hook\..+\.command)$/;
/** These keep their content in the real git folder, and run nothing of the project's. */
const STORAGE_FILTER = /^git[- ](lfs|annex) (clean|smudge|filter-process)( --\w*| %f)*$/;

export interface HookSurroundings {
  sandbox: Sandbox;
  policies: { write: Policy };
  /** A folder that no confined command can write. */
  promptFolder: string;
}

export interface ConfinedHooks {
  /** Go before the name of a git command, so that it runs hooks and filters in the sandbox. */
  options: string[];
  /** The command that moves what hooks left stashed to the user's own stash list; `undefined` if they left none. */
  keepStashes(label: string): Command | undefined;
}

const commandLine = (...words: string[]): string => words.map(shellWord).join(' ');

async function writeScript(path: string, body: string): Promise<void> {
  await writeFile(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** Any filter may run the project's code: `npx` and `python -m` look there without naming it. */
async function confineCommandSettings(folder: string, { values }: HookSettings): Promise<string[]> {
  const commands = [...values].filter(
    ([key, value]) => COMMAND_SETTING.test(key) && value && !STORAGE_FILTER.test(value),
  );
  const settings: string[] = [];
  for (const [index, [key, command]] of commands.entries()) {
    const script = join(folder, `command-${index}`);
    const line = commandLine(join(folder, 'confined'), script);
    if (/\.(clean|smudge)$/.test(key)) {
      // The file's name is the agent's choice, so it travels as an argument and never as code.
      await writeScript(
        script,
        command.replace(/%[%f]/g, (mark) => (mark === '%%' ? '%' : '"$1"')),
      );
      settings.push(`${key}=${line.replaceAll('%', '%%')} %f`);
    } else {
      await writeScript(script, `${command} "$@"`);
      settings.push(`${key}=${line}`);
    }
    // If the sandbox stops a filter that encrypts, git must not fall back to the plain text.
    if (/\.(clean|process)$/.test(key)) settings.push(`${key.replace(/\w+$/, 'required')}=true`);
  }
  return settings;
}

/** Writes wrappers through which git, itself outside the sandbox and able to sign, runs the user's hooks inside it. */
export async function confineHooks(
  repository: Repository,
  { sandbox, policies, promptFolder }: HookSurroundings,
): Promise<ConfinedHooks> {
  const settings = await readHookSettings(repository);
  const { hooksFolder } = settings;
  const hooks = HOOKS.filter((name) => which.sync(join(hooksFolder, name), { nothrow: true }));
  const folder = await mkdtemp(join(promptFolder, 'commit-'));
  const privateFolder = join(folder, 'private');
  await Promise.all(['private', 'hooks', 'bin'].map((name) => mkdir(join(folder, name))));

  const policy = withRules(
    hookPolicy(policies.write, repository, [hooksFolder, ...hooks.map((name) => join(hooksFolder, name))]),
    [...rulesFor('read', [folder]), ...rulesFor('write', [privateFolder])],
  );
  // Our options must not reach a git that a hook starts: it is in the sandbox already.
  const { file, args } = sandbox.confine({ file: '/usr/bin/env', args: ['-u', 'GIT_CONFIG_PARAMETERS'] }, policy);
  const preload = join(folder, 'bin/preload.cjs');
  const variables = Object.entries({
    folder,
    private: privateFolder,
    // A link to it may be among the home's hidden entries.
    hooks: existsSync(hooksFolder) ? realpathSync(hooksFolder) : hooksFolder,
    node_options: `--require ${JSON.stringify(preload)}`,
    git: await which('git', { path: repository.env.PATH }),
    root: repository.root,
    git_dir: repository.gitDir,
    common_dir: repository.commonDir,
    object_format: repository.objectFormat,
  }).map(([name, value]) => `${name}=${shellWord(value)}\n`);
  const outside = join(folder, 'outside');
  await Promise.all([
    writeScript(join(folder, 'confined'), `exec ${commandLine(file, ...args)} /bin/sh "$@"`),
    writeScript(outside, variables.join('') + outsideScript),
    writeScript(join(folder, 'inside'), variables.join('') + insideScript),
    writeScript(join(folder, 'bin/git'), variables.join('') + gitScript),
    writeFile(preload, preloadSource),
    ...hooks.map((name) => writeScript(join(folder, 'hooks', name), `exec ${commandLine(outside, name)} "$@"`)),
  ]);

  const overrides = [
    `core.hooksPath=${join(folder, 'hooks')}`,
    ...SWITCHED_OFF,
    ...(await confineCommandSettings(folder, settings)),
  ];
  return {
    options: overrides.flatMap((setting) => ['-c', setting]),
    keepStashes: (label) =>
      existsSync(join(privateFolder, 'refs/stash')) ? { file: outside, args: ['stashes', label] } : undefined,
  };
}
