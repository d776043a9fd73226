import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { entriesOf, isHiddenName } from './entries.ts';
import type { Holder } from './holder.ts';
import { NAME_SERVER } from './network/network.ts';
import {
  isFolder,
  isWithin,
  type PathRule,
  type Policy,
  ruleAbove,
  ruleOver,
  withExactRules,
  withRules,
} from './policy.ts';
import type { ToolSettings } from './tool-settings.ts';

/** Builds what commands see in place of the real files, in a folder that is deleted when the run ends. */

const MAX_COPIED_BYTES = 256 * 1024;
/** What installers of git hooks write to. */
const COPIED_FROM_GIT = ['HEAD', 'config', 'hooks', 'info'];
/** codex's sandbox does not start where one of these is a link in a writable folder. */
const NEVER_LINKED = ['.agents', '.aws', '.codex', '.git'];

export interface LayerPlan {
  folder: string;
  holder: Holder;
  settingsFiles: ToolSettings[];
  gitDir: string;
}

function writeAt(path: string, text: string): string {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
  return path;
}

const mountPoints = (): string[] =>
  [...fs.readFileSync('/proc/self/mounts', 'utf8').matchAll(/^\S+ (\S+)/gm)].map(([, path = '']) =>
    path.replaceAll('\\040', ' '),
  );

/** A folder that cannot have a layer, such as one with mounts inside, stays read-only. */
async function overlay(
  policy: Policy,
  { folder, holder }: LayerPlan,
  privateHome: string | undefined,
): Promise<PathRule[]> {
  const { rules, home } = policy;
  const mounted = mountPoints();
  const layered: PathRule[] = [];
  for (const [index, rule] of rules.entries()) {
    const { path, access } = rule;
    const above = ruleAbove(layered, rule);
    const isReached = layered.every((other) => other.isInStandIn || !isBetween(home, other, path));
    const inStandIn = privateHome && isReached && isWithin(home, path) && join(privateHome, relative(home, path));
    if (path === home) layered.push({ ...rule, source: privateHome });
    else if (access === 'write' && inStandIn && isFolder(path) && isHiddenName(relative(home, path)))
      layered.push({ ...rule, isInStandIn: await holder.share({ source: path, target: inStandIn }) });
    else if (access !== 'private') layered.push(rule);
    else if (above?.access !== 'write' && (above?.access !== 'private' || above.path === home)) {
      const own = join(folder, String(index));
      const target = inStandIn || join(own, 'merged');
      const fits = isFolder(path) && !mounted.some((point) => point !== path && isWithin(path, point));
      const works = fits && (await holder.overlay({ lower: path, folder: join(own, 'layer'), target }));
      const shown = inStandIn ? { isInStandIn: true } : { source: target };
      layered.push(works ? { ...rule, ...shown } : { path, access: 'read' });
    }
  }
  return layered;
}

/** Whether a rule mounts something over the private home, on the way to `path`. */
const isBetween = (home: string, { path: over, access }: PathRule, path: string): boolean =>
  access !== 'none' && over !== home && isWithin(home, over) && isWithin(over, path);

/** The home folder's own files and links. Returns rules for those that have to be mounted. */
function furnish(privateHome: string, { rules, home, links = {} }: Policy): PathRule[] {
  const copyOf = (path: string): string => join(privateHome, relative(home, path));
  const mounted: PathRule[] = [];
  for (const [path, target] of Object.entries(links)) {
    if (NEVER_LINKED.includes(relative(home, path))) {
      if (ruleOver(rules, target)?.access !== 'none') mounted.push({ path, access: 'read', source: target });
      continue;
    }
    fs.mkdirSync(dirname(copyOf(path)), { recursive: true });
    // A copy of a tool's settings may be there already.
    if (!fs.lstatSync(copyOf(path), { throwIfNoEntry: false })) fs.symlinkSync(target, copyOf(path));
  }
  const files = entriesOf(home).flatMap((entry) =>
    entry.isFile() && !isHiddenName(entry.name) ? join(home, entry.name) : [],
  );
  const large = files.flatMap((path): PathRule[] => {
    try {
      if (fs.statSync(path).size > MAX_COPIED_BYTES) return [{ path, access: 'read' }];
      fs.copyFileSync(path, copyOf(path), fs.constants.COPYFILE_EXCL);
    } catch {
      // What the user cannot read, a command cannot either.
    }
    return [];
  });
  return [...mounted, ...large];
}

/** Puts each settings file, without its credentials, where its tool looks for it. */
function replaceSettings(policy: Policy, plan: LayerPlan, privateHome: string | undefined): PathRule[] {
  const { rules, home, links = {} } = policy;
  const isBehindLink = (path: string): boolean => Object.keys(links).some((link) => isWithin(link, dirname(path)));
  return plan.settingsFiles.flatMap(({ path, text }, index): PathRule[] => {
    const real = fs.existsSync(path) ? fs.realpathSync(path) : path;
    const isOpened = fs.existsSync(path) && ruleOver(rules, real)?.access !== 'none';
    const place = isWithin(home, path) && !isBehindLink(path) ? path : real;
    const isInHome = privateHome && isWithin(home, place) && !rules.some((rule) => isBetween(home, rule, place));
    const copy = isInHome ? join(privateHome, relative(home, place)) : join(plan.folder, `settings-${index}`);
    if (isOpened) return isInHome ? [{ path: place, access: 'read', source: real }] : [];
    writeAt(copy, text);
    return isInHome || !fs.existsSync(path) ? [] : [{ path: real, access: 'none', source: copy }];
  });
}

/** Adds links to what the real `.git` has gained, and drops those that lead nowhere, at which some tools stop. */
export function refreshGitLinks({ folder, gitDir }: Pick<LayerPlan, 'folder' | 'gitDir'>): void {
  const copy = join(folder, 'git');
  const links = entriesOf(copy).filter((entry) => entry.isSymbolicLink());
  for (const { name } of links) if (!fs.existsSync(join(gitDir, name))) fs.rmSync(join(copy, name), { force: true });
  for (const { name } of entriesOf(gitDir)) {
    const isNew = !name.endsWith('.lock') && !fs.lstatSync(join(copy, name), { throwIfNoEntry: false });
    if (isNew) fs.symlinkSync(join('real', name), join(copy, name));
  }
}

/** A `.git` whose config and hooks are copies. All else is a link to the real one, which is read-only and up to date. */
function replaceGit({ folder, gitDir }: LayerPlan): PathRule[] {
  if (!isFolder(gitDir)) return [];
  const copy = join(folder, 'git');
  fs.mkdirSync(join(copy, 'real'), { recursive: true });
  for (const name of COPIED_FROM_GIT.filter((entry) => fs.existsSync(join(gitDir, entry))))
    fs.cpSync(fs.realpathSync(join(gitDir, name)), join(copy, name), { recursive: true });
  refreshGitLinks({ folder, gitDir });
  return [
    { path: gitDir, access: 'private', source: copy },
    { path: join(gitDir, 'real'), access: 'read', source: gitDir },
  ];
}

/** Has every name looked up at our own server, and not by a service of this machine's. */
function replaceResolver({ folder, holder }: LayerPlan): PathRule[] {
  if (!holder.namespaces.hasNetwork) return [];
  const files: Record<string, (text: string) => string> = {
    '/etc/resolv.conf': () => `nameserver ${NAME_SERVER}\n`,
    '/etc/nsswitch.conf': (text) => text.replace(/^hosts:.*/m, 'hosts: files dns'),
    '/etc/hosts': (text) => text.replace(/^(?!\s*(127\.|::1\s)).*\n?/gm, ''),
  };
  const replaced = Object.entries(files)
    .filter(([path]) => fs.existsSync(path))
    .map(([path, change]): PathRule => {
      const source = writeAt(join(folder, path), change(fs.readFileSync(path, 'utf8')));
      return { path, access: 'read', source };
    });
  const services = ['/run/nscd/socket', '/run/systemd/resolve/io.systemd.Resolve'];
  return [...replaced, ...services.map((path): PathRule => ({ path, access: 'none' }))];
}

/** The policy, with a source for each path that commands see a stand-in for. */
export async function withLayers(policy: Policy, plan: LayerPlan): Promise<Policy> {
  const { home } = policy;
  const isPrivate = policy.rules.some(({ path, access }) => path === home && access === 'private');
  const privateHome = isPrivate ? join(plan.folder, 'home') : undefined;
  if (privateHome) fs.mkdirSync(privateHome);
  const layered = withRules({ ...policy, rules: await overlay(policy, plan, privateHome) }, replaceResolver(plan));
  const standIns = [
    ...replaceSettings(layered, plan, privateHome),
    ...(privateHome ? furnish(privateHome, policy) : []),
    ...replaceGit(plan),
  ];
  return { ...withExactRules(layered, standIns), namespaces: plan.holder.namespaces };
}
