import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { shellWord } from '../i18n/format.ts';
import type { IgnoredEntry } from './ignored-files.ts';
import { ecosystemOfFile, ecosystemOfFolder, type Install, installFor } from './installs.ts';
import { parseManifest } from './manifest.ts';
import type { Place } from './place.ts';
import { pipCommand, unlistDamaged } from './python.ts';
import { statAt, textAt } from './walk.ts';

/** What tools write among the dependencies as they run. */
export const TOOL_CACHE = /(^|\/)(__pycache__|\.cache|\.tmp|\.vite[\w-]*)(\/|$)|\.(pyc|tsbuildinfo)$/;
const INSTALL_RECORD = /\/\.(package-lock\.json|modules\.yaml|yarn-integrity|yarn-state\.yml)$/;

export interface NeededInstall extends Install {
  /** Its dependency folders in the real project, and its manifests that changed, from the root. */
  entries: IgnoredEntry[];
  manifests: string[];
  /** Its manifests name everything, so no earlier folder is of use. */
  startsEmpty: boolean;
}

export interface Situation {
  repository: Repository;
  place: Place;
  entries: IgnoredEntry[];
  /** Holds the small entries as they were. */
  saved: string;
  manifests: string[];
  /** A check could not start, so what the project declares and lacks is wanted too. */
  wantsMissing: boolean;
}

/** An edit to a saved file is simply left out. Anything more may be an install, which has to be made again. */
const wasInstalledInto = ({ workers, isLarge }: IgnoredEntry, saved: string): boolean =>
  workers.some(
    (path) => !TOOL_CACHE.test(path) && (isLarge || INSTALL_RECORD.test(path) || !statAt(join(saved, path))),
  );

/** The manifests that name dependencies for which the project has no folder at all. */
export function unmetManifests({ place, entries, repository: { root, prefix } }: Situation): string[] {
  const { dependencies, devDependencies } = parseManifest(textAt(join(place.dir, 'package.json')));
  const hasPackages = [dependencies, devDependencies].some((names) => Object.keys(names ?? {}).length > 0);
  const present = entries.map(({ path }) => ecosystemOfFolder(join(root, path)));
  return [
    ...(hasPackages ? ['package.json'] : []),
    ...(existsSync(join(place.dir, 'poetry.lock')) ? ['poetry.lock'] : []),
  ]
    .filter((name) => !present.includes(ecosystemOfFile(name)))
    .map((name) => prefix + name);
}

export function neededInstalls(situation: Situation): NeededInstall[] {
  const { repository, place, saved, wantsMissing } = situation;
  const installs = new Map<string, NeededInstall>();
  const installAt = (ecosystem: Install['ecosystem'], path: string): NeededInstall => {
    const install = installFor([place.root, repository.root], ecosystem, path);
    const startsEmpty = ecosystem === 'node' && `${install.folder}/`.startsWith(repository.prefix);
    const key = `${ecosystem} ${install.folder}`;
    if (!installs.has(key)) installs.set(key, { ...install, startsEmpty, entries: [], manifests: [] });
    return installs.get(key) as NeededInstall;
  };
  for (const entry of situation.entries) {
    const ecosystem = ecosystemOfFolder(join(repository.root, entry.path));
    if (ecosystem) installAt(ecosystem, entry.path).entries.push(entry);
  }
  for (const path of [...situation.manifests, ...(wantsMissing ? unmetManifests(situation) : [])]) {
    const ecosystem = ecosystemOfFile(path);
    if (ecosystem) installAt(ecosystem, path).manifests.push(path);
  }
  return [...installs.values()].filter(
    ({ entries, manifests }) => manifests.length > 0 || entries.some((entry) => wasInstalledInto(entry, saved)),
  );
}

/** To be run in the run's folder, once the install's entries are in the copy. `undefined` if nothing can or need be run. */
export function commandFor(install: NeededInstall, { repository, place }: Situation): string | undefined {
  const { ecosystem, folder, entries, manifests } = install;
  const [venv] = ecosystem === 'python' ? entries : [];
  const pins = venv?.isLarge ? unlistDamaged(place.root, venv.path, venv.workers) : [];
  const from = posix.relative(`/${repository.prefix}`, `/${folder}`) || '.';
  // Only the run's own package can be written to.
  if (from.startsWith('..') && install.command) return install.command.replace(/^pnpm install/, '$& --filter .');

  // With no sandbox, a package outside any environment is on the machine already.
  const usesPip = ecosystem === 'python' && !install.isLocked && (venv || place.isAtProjectPath);
  const command = usesPip
    ? pipCommand({
        folder: join(place.root, folder),
        changed: manifests.map((path) => posix.relative(folder, path)),
        venv: venv && posix.relative(folder, venv.path),
        realVenv: venv && join(repository.root, venv.path),
        pins,
      })
    : install.command;
  return command && (from === '.' ? command : `cd ${shellWord(`./${from}`)} && ${command}`);
}
