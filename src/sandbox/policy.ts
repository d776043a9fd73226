import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** A write to a `private` path succeeds, in a layer that is dropped. Where there are no layers, it is refused. */
export type PathAccess = 'write' | 'private' | 'read' | 'none';

export interface PathRule {
  path: string;
  access: PathAccess;
  /** What is shown at `path` in place of the real thing. */
  source?: string;
  /** The stand-in for the home folder holds it already. Each mount that a command makes itself costs it a millisecond. */
  isInStandIn?: boolean;
}

/** The processes whose namespaces a command joins. */
export interface Namespaces {
  /** Holds the private layers and, if `hasNetwork`, a network. */
  holder: number;
  hasNetwork: boolean;
  /** The first process among those that may outlive the command that began them. */
  keeper: number;
}

/** What a process may touch. Everything is readable unless a rule says otherwise, and the deepest rule wins. */
export interface Policy {
  /** Real paths that exist, parents first. */
  rules: PathRule[];
  /** Its dot entries are hidden unless a rule shows them, even those that are made later. */
  home: string;
  /** Links in the home folder, by path, which a stand-in for it has to repeat. */
  links?: Record<string, string>;
  network: boolean;
  /** Set for the process. `undefined` withholds one. */
  variables: NodeJS.ProcessEnv;
  namespaces?: Namespaces;
  /** The only way out, unless every host is allowed. */
  proxyPort?: number;
  /**
   * How it differs from a plain command. What a `lasting` one starts lives on. A `cli` confines each of its commands
   * further, as `nested`. A `sandboxing-cli` does so with a whole sandbox of its own.
   */
  kind?: 'lasting' | 'cli' | 'nested' | 'sandboxing-cli';
}

export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Adds rules to a policy, with their paths as they are. For one path, the last rule holds. */
export function withExactRules(policy: Policy, added: PathRule[]): Policy {
  const byPath = new Map([...policy.rules, ...added].map((rule) => [rule.path, rule]));
  return { ...policy, rules: [...byPath.values()].sort((a, b) => a.path.length - b.path.length) };
}

/** Adds the rules whose paths exist, at their real paths. A rule replaces a stand-in, with all that is mounted in it. */
export function withRules(policy: Policy, added: PathRule[]): Policy {
  const existing = added
    .filter(({ path }) => existsSync(path))
    .map((rule) => ({ ...rule, path: realpathSync(rule.path) }));
  const kept = policy.rules.filter(({ source }) => !existing.some(({ path }) => path === source));
  return withExactRules({ ...policy, rules: kept }, existing);
}

export const rulesFor = (access: PathAccess, paths: string[]): PathRule[] => paths.map((path) => ({ path, access }));

/** Where a write to `path` would land, following links even to files that do not exist yet. */
function landingPlace(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const parent = landingPlace(dirname(path));
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? landingPlace(resolve(parent, readlinkSync(path))) : join(parent, basename(path));
  }
}

/** The rule that decides about a real path. */
export const ruleOver = (rules: PathRule[], path: string): PathRule | undefined =>
  rules.findLast((rule) => isWithin(rule.path, path));

/** The rule that would decide, if this one were not there. */
export const ruleAbove = (rules: PathRule[], { path }: PathRule): PathRule | undefined =>
  ruleOver(rules, dirname(path));

/** For a tool that works on the real files. It may not start at or above the home folder, where a search would enter hidden ones. */
export function accessTo({ rules, home }: Policy, path: string): PathAccess {
  try {
    const place = landingPlace(path);
    const rule = ruleOver(rules, place);
    const isHidden = isWithin(place, home) || (rule?.path === home && relative(home, place).startsWith('.'));
    return isHidden ? 'none' : (rule?.access ?? 'read');
  } catch {
    return 'none';
  }
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The outermost hidden paths with nothing shown inside, for a CLI whose own rules cannot nest. */
export function whollyHidden(rules: PathRule[]): string[] {
  const shown = rules.filter(({ access }) => access !== 'none');
  const hidden = rules.flatMap(({ path, access }) =>
    access === 'none' && !shown.some((rule) => isWithin(path, rule.path)) ? path : [],
  );
  return hidden.filter((path) => !hidden.some((other) => path.startsWith(other + sep)));
}

export const existingRealPaths = (paths: string[]): string[] =>
  paths.filter(existsSync).map((path) => realpathSync(path));
