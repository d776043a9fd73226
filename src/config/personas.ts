import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { userConfigFolder } from './paths.ts';
import editor from './personas/editor.md?raw';
import minimalDiff from './personas/minimal-diff.md?raw';
import securityReviewer from './personas/security-reviewer.md?raw';
import strictMaintainer from './personas/strict-maintainer.md?raw';
import testFirst from './personas/test-first.md?raw';
import { roleSettings } from './role-settings.ts';
import { ROLE_NAMES } from './sections.ts';
import type { Settings } from './settings.ts';
import { readUserFile } from './user-text.ts';

/** Takes back a persona that a lower layer of settings names. */
export const NO_PERSONA = 'off';

const MAX_PERSONA_CHARS = 20_000;
const MARKDOWN = /\.md$/i;

const BUILT_IN: Record<string, string> = {
  'test-first': testFirst,
  'minimal-diff': minimalDiff,
  'security-reviewer': securityReviewer,
  'strict-maintainer': strictMaintainer,
  editor,
};

const canonical = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(MARKDOWN, '')
    .replace(/[\s_]+/g, '-');

/** Persona files by name. The project's outrank the user's. */
function personaFiles(dir: string, env: NodeJS.ProcessEnv): Map<string, string> {
  const folders = [join(userConfigFolder(env), 'personas'), join(dir, '.agentforge', 'personas')].filter(existsSync);
  const entries = folders.flatMap((folder) =>
    readdirSync(folder).flatMap((name) =>
      MARKDOWN.test(name) ? [[canonical(name), join(folder, name)] as const] : [],
    ),
  );
  return new Map(entries);
}

export const personaNames = (dir: string, env: NodeJS.ProcessEnv): string[] => [
  ...new Set([...Object.keys(BUILT_IN), ...personaFiles(dir, env).keys()]),
];

/** `name` is a persona's name, or the path of a Markdown file. */
export async function readPersona(name: string, dir: string, env: NodeJS.ProcessEnv): Promise<string> {
  const typedPath = MARKDOWN.test(name) ? [resolve(name), resolve(dir, name)].find(existsSync) : undefined;
  const path = typedPath ?? personaFiles(dir, env).get(canonical(name));
  // A cloned project's link must not be able to put a key file into a prompt.
  const text =
    path && MARKDOWN.test(realpathSync(path))
      ? await readUserFile(path)
      : new Map(Object.entries(BUILT_IN)).get(canonical(name));
  if (text === undefined) throw new UsageError((t) => t.settings.unknownPersona(name, personaNames(dir, env)));
  const body = text
    .trim()
    .replace(/^---\n.*?\n---(\n|$)/s, '')
    .trim();
  if (body === '' || body.length > MAX_PERSONA_CHARS)
    throw new UsageError((t) => t.settings.badPersona(path ?? name, MAX_PERSONA_CHARS));
  return body;
}

/** Each role's persona. They are read once, so that the Worker cannot rewrite a judge's. */
export async function readPersonas(
  settings: Settings,
  dir: string,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, string>> {
  const personas: Record<string, string> = {};
  for (const role of ROLE_NAMES) {
    const { persona } = roleSettings(settings, role);
    if (persona && persona !== NO_PERSONA) personas[role] = await readPersona(persona, dir, env);
  }
  return personas;
}
