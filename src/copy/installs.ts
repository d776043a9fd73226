import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import type { Change } from '../git/changes.ts';
import type { Workspace } from '../git/workspace.ts';
import { parseManifest } from './manifest.ts';
import { REQUIREMENTS } from './python.ts';
import { isVirtualEnvironment } from './walk.ts';

/** A dependency counts only if it can be installed from the files that are handed over. This says what to install, and where. */

interface Ecosystem {
  manifest: RegExp;
  /** By lock file, the command that installs from it. */
  locked: Record<string, string>;
  /** For a project with no lock file. Python's is worked out apart. */
  unlocked?: string;
  holdsDependencies(folder: string): boolean;
}

const NPM = 'npm install --no-audit --no-fund --prefer-offline --fetch-retries=0 --include=dev';

const ECOSYSTEMS = {
  node: {
    manifest: /^package\.json$/,
    locked: {
      'pnpm-lock.yaml': 'pnpm install --no-frozen-lockfile --prefer-offline',
      'yarn.lock': 'YARN_ENABLE_IMMUTABLE_INSTALLS=0 yarn install',
      'bun.lock': 'bun install',
      'bun.lockb': 'bun install',
      'package-lock.json': NPM,
    },
    unlocked: `${NPM} --no-package-lock`,
    holdsDependencies: (folder) => posix.basename(folder) === 'node_modules',
  },
  python: {
    manifest: /^(pyproject\.toml|setup\.py|.*requirements.*\.txt)$/,
    locked: { 'uv.lock': 'uv sync -q --inexact', 'poetry.lock': 'poetry install -q' },
    holdsDependencies: isVirtualEnvironment,
  },
  php: {
    manifest: /^composer\.json$/,
    locked: { 'composer.lock': 'composer install -q --no-interaction' },
    holdsDependencies: (folder) => existsSync(join(folder, 'composer', 'installed.json')),
  },
  ruby: { manifest: /^Gemfile$/, locked: { 'Gemfile.lock': 'bundle install --quiet' }, holdsDependencies: () => false },
} satisfies Record<string, Ecosystem>;

export type EcosystemName = keyof typeof ECOSYSTEMS;
const NAMES = Object.keys(ECOSYSTEMS) as EcosystemName[];

const SAMPLE = /(^|\/)(tests?|__tests__|(__)?fixtures?(__)?|testdata|examples?)\//;
const DEPENDENCY_KEYS = /^(\w*[dD]ependencies|overrides|resolutions|pnpm|workspaces)$/;

const any = z.unknown().optional();
const pyprojectSchema = z.object({
  project: z.object({ dependencies: any, 'optional-dependencies': any }).prefault({}),
  tool: z.object({ uv: any, poetry: z.object({ dependencies: any, group: any }).prefault({}) }).prefault({}),
  'dependency-groups': any,
});

export const ecosystemOfFolder = (folder: string): EcosystemName | undefined =>
  NAMES.find((name) => ECOSYSTEMS[name].holdsDependencies(folder.replaceAll('\\', '/')));

export function ecosystemOfFile(path: string): EcosystemName | undefined {
  const name = posix.basename(path);
  if (REQUIREMENTS.test(path)) return 'python';
  return NAMES.find((one) => ECOSYSTEMS[one].manifest.test(name) || name in ECOSYSTEMS[one].locked);
}

function dependenciesIn(path: string, text: string): string {
  if (path.endsWith('package.json'))
    return JSON.stringify(
      Object.entries(parseManifest(text)).filter(
        ([key, value]) => DEPENDENCY_KEYS.test(key) && Object.keys(value ?? {}).length > 0,
      ),
    );
  if (!path.endsWith('pyproject.toml')) return text;
  // It also holds the project's version and every tool's settings.
  try {
    const { project, tool, 'dependency-groups': groups } = pyprojectSchema.parse(parseToml(text));
    return JSON.stringify([project, tool, groups]);
  } catch {
    return text;
  }
}

/** The files that name other dependencies in `now` than in `base`. */
export async function changedManifests({ changes, read }: Workspace, base: string, now: string): Promise<Change[]> {
  const changed: Change[] = [];
  for (const change of await changes(base, now)) {
    const { path, status } = change;
    if (status === 'deleted' || SAMPLE.test(path) || !ecosystemOfFile(path)) continue;
    if (dependenciesIn(path, await read(base, path)) !== dependenciesIn(path, await read(now, path)))
      changed.push(change);
  }
  return changed;
}

export interface Install {
  ecosystem: EcosystemName;
  /** From the root. In a workspace, it is the one with the lock file. */
  folder: string;
  command: string | undefined;
  isLocked: boolean;
}

/** The install that serves a manifest or a dependency folder at `path`. Its lock file may be in the copy or, if no tree holds it, in the project. */
export function installFor(roots: string[], ecosystem: EcosystemName, path: string): Install {
  const { locked, unlocked }: Ecosystem = ECOSYSTEMS[ecosystem];
  const own = posix.dirname(path).replace(/(^|\/)requirements$/, '') || '.';
  for (let folder = own; ; folder = posix.dirname(folder)) {
    const command = Object.entries(locked).find(([name]) =>
      roots.some((root) => existsSync(join(root, folder, name))),
    )?.[1];
    if (command) return { ecosystem, folder, command, isLocked: true };
    if (folder === '.') return { ecosystem, folder: own, command: unlocked, isLocked: false };
  }
}
