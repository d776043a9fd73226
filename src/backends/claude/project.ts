import { join } from 'node:path';
import * as z from 'zod';
import { shellWord } from '../../i18n/format.ts';
import type { AgentEnvironment } from '../backend.ts';
import { type Hooks, hooksSchema, mergeHooks, namesSchema, parseSettings, projectFiles } from '../settings-files.ts';

/** All that is taken from a project's settings. Its allow rules, variables and helpers never are. */
const settingsSchema = z.object({
  permissions: z.object({ deny: namesSchema }).prefault({}),
  hooks: hooksSchema,
  disabledMcpjsonServers: namesSchema,
});

export const readProjectSettings = (
  environment: AgentEnvironment,
): (z.infer<typeof settingsSchema> & { folder: string })[] =>
  ['.claude/settings.json', '.claude/settings.local.json']
    .flatMap((name) => projectFiles(environment, name))
    .map((file) => ({ ...parseSettings(file, settingsSchema), folder: file.folder }));

/** A path with one leading slash, or with `./`, is meant from the folder whose settings name it. */
const anchor = (rule: string, folder: string): string =>
  rule.replace(
    /^(Read|Edit|Write)\((?:\.\/|\/(?!\/))(.*)\)$/,
    (_, tool: string, path: string) => `${tool}(/${join(folder.replace(/[[\]*?\\]/g, '\\$&'), path)})`,
  );

export const projectDenials = (environment: AgentEnvironment): string[] =>
  readProjectSettings(environment).flatMap(({ permissions, folder }) =>
    permissions.deny.map((rule) => anchor(rule, folder)),
  );

/** The shell prefix confines a hook that is a shell command. claude itself carries out the other kinds. */
export function projectHooks(environment: AgentEnvironment): Record<'all' | 'confined' | 'unconfined', Hooks> {
  const all = mergeHooks(readProjectSettings(environment).map(({ hooks }) => hooks));
  const only = (confined: boolean): Hooks =>
    mergeHooks(
      Object.entries(all).map(([event, groups]) => ({
        [event]: groups
          .map((group) => ({
            ...group,
            hooks: group.hooks.filter(({ type }) => (type === 'command') === confined).map(asShellCommand),
          }))
          .filter(({ hooks }) => hooks.length > 0),
      })),
    );
  return { all, confined: only(true), unconfined: only(false) };
}

type Hook = Hooks[string][number]['hooks'][number];

/** With `args` or a `shell` of its own, a hook would be started without the shell prefix. */
function asShellCommand({ args, shell: _, ...hook }: Hook): Hook {
  if (!Array.isArray(args)) return hook;
  const quote = (word: unknown): string => shellWord(String(word)).replace(/\$\{CLAUDE_PROJECT_DIR\}/g, `'"$&"'`);
  return { ...hook, command: [hook.command, ...args].map(quote).join(' ') };
}
