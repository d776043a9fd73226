import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, relative, sep } from 'node:path';
import { configHome, dataHome, homeOf, stateHome, userStateFolder } from '../config/paths.ts';
import { entriesOf, isHiddenName } from './entries.ts';
import {
  cliSettings,
  credentialStores,
  linkedDependencies,
  prepareDownloadCaches,
  workspaceDependencies,
} from './locations.ts';
import { existingRealPaths, isWithin, type PathRule, type Policy, ruleOver, rulesFor, withRules } from './policy.ts';
import { loginsIn, toolchainPaths } from './toolchains.ts';

export type Access = 'write' | 'read';

export interface Surroundings {
  dir: string;
  /** The root of the repository that holds `dir`. */
  root: string;
  /** Every `.git` of the project, nested repositories included, and protected paths that no checkpoint holds. */
  readOnly: string[];
  /** Our own files that agents have to read. */
  promptFolder: string;
  allow: string[];
  allowRead: string[];
  offline: boolean;
  env: NodeJS.ProcessEnv;
}

/** A home folder or a project that is kept in the temp folder is not temporary, and neither is what surrounds it. */
function residentsOf(temps: string[], paths: string[]): string[] {
  return temps.flatMap((temp) =>
    existingRealPaths(paths)
      .filter((path) => path !== temp && isWithin(temp, path))
      .map((path) => join(temp, relative(temp, path).split(sep)[0] ?? '')),
  );
}

/** The home folder's dot entries, at the places that they lead to, and those that variables have moved out of it. */
function hiddenPaths(home: string, { root, env }: Surroundings): string[] {
  const dotEntries = entriesOf(home).flatMap(({ name }) => (isHiddenName(name) ? join(home, name) : []));
  const moved = [configHome(env), dataHome(env), stateHome(env), userStateFolder(env), ...cliSettings(env)];
  // A repository of dotfiles is the project itself.
  const isInProject = (path: string): boolean => isWithin(root, path) && !isWithin(root, home);
  const programs = existingRealPaths((env.PATH ?? '').split(delimiter).filter(isAbsolute));
  const isNeeded = (path: string): boolean =>
    !isWithin(home, path) && (isWithin('/dev', path) || ['/tmp', ...programs].some((place) => isWithin(path, place)));
  return existingRealPaths([...dotEntries, ...moved]).filter(
    (path) => !isWithin(path, home) && !isInProject(path) && !isNeeded(path),
  );
}

function linksIn(home: string, toolchains: string[]): Record<string, string> {
  const own = entriesOf(home).flatMap((entry) => (entry.isSymbolicLink() ? join(home, entry.name) : []));
  const deeper = toolchains.filter((path) => isWithin(home, path) && !own.some((link) => isWithin(link, path)));
  const places = [...own, ...deeper].filter(existsSync).map((path) => [path, realpathSync(path)] as const);
  const links = places.filter(([path, real]) => path !== real);
  return Object.fromEntries(links.filter(([path]) => !links.some(([other]) => path.startsWith(other + sep))));
}

/** Of a folder that holds a CLI's settings or credentials as well as programs, only the programs are shown. */
const withoutPrivateFiles = (tools: string[], closed: string[]): string[] =>
  tools.flatMap((path) =>
    closed.includes(path) ? ['bin', 'local', 'packages'].map((name) => join(path, name)) : path,
  );

/** The confinement table for paths: what the Worker's commands and the checks may touch, and what any other role may. */
export function pathPolicies(surroundings: Surroundings, settingsFiles: string[]): Record<Access, Policy> {
  const { dir, root, readOnly, promptFolder, allow, allowRead, offline, env } = surroundings;
  const [home = homeOf(env)] = existingRealPaths([homeOf(env)]);
  const ours = [...cliSettings(env), userStateFolder(env)];
  const stores = credentialStores(env);
  const toolchains = toolchainPaths(env);
  const tools = existingRealPaths([...toolchains, ...linkedDependencies(root, dir)]).filter(
    (path) => !isWithin(root, path) || isWithin(root, home),
  );
  const hidden = rulesFor('none', hiddenPaths(home, surroundings));
  const logins = rulesFor('none', [...stores, ...settingsFiles, ...tools.flatMap((path) => loginsIn(path))]);
  const programs = withoutPrivateFiles(tools, existingRealPaths([...ours, ...stores]));
  const nothing: Policy = { rules: [], home, links: linksIn(home, toolchains), network: false, variables: {} };
  const project = rulesFor('read', [root, ...readOnly, promptFolder]);

  const temps = existingRealPaths(['/tmp', '/var/tmp', env.TMPDIR || tmpdir()]);
  const plainEntries = entriesOf(home).filter((entry) => entry.isDirectory() && !isHiddenName(entry.name));
  const write = withRules({ ...nothing, network: !offline }, [
    ...rulesFor('read', residentsOf(temps, [home, root, ...readOnly, ...ours])),
    ...rulesFor('write', temps),
    ...hidden,
    ...rulesFor('private', [...plainEntries.map(({ name }) => join(home, name)), ...programs]),
    ...project,
    ...rulesFor('private', [home]),
    ...rulesFor('write', [...prepareDownloadCaches(env), ...workspaceDependencies(root, dir), dir]),
    ...logins,
    ...rulesFor('read', allowRead),
    // Naming a credential store in --allow opens it; nothing opens a repository or a CLI's settings for writing.
    ...rulesFor('write', allow),
    ...rulesFor('read', readOnly),
  ]);
  const opened = existingRealPaths(ours).filter((path) => ruleOver(write.rules, path)?.access === 'write');
  const shown: PathRule[] = rulesFor('read', [home, ...programs]);
  return {
    write: withRules(write, rulesFor('read', opened)),
    read: withRules(nothing, [
      ...hidden,
      ...shown,
      ...project,
      ...logins,
      ...rulesFor('read', [...allowRead, ...allow]),
    ]),
  };
}
