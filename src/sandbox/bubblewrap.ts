import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { shellWord } from '../i18n/format.ts';
import { entriesOf, isHiddenName } from './entries.ts';
import { isFolder, type PathRule, type Policy, ruleAbove } from './policy.ts';
import type { Command } from './processes.ts';

export type LinuxPrograms = Record<'bwrap' | 'nsenter', string>;

export const isRoot = (): boolean => process.getuid?.() === 0;

/** Root keeps what it needs to work on files that others own, and loses what could undo a mount. */
function capabilities({ kind }: Policy): string[] {
  const nests = kind === 'cli' || kind === 'sandboxing-cli';
  // Without CAP_SETFCAP, root cannot be root in a user namespace of its own.
  const kept = ['CAP_DAC_OVERRIDE', 'CAP_CHOWN', 'CAP_FOWNER', ...(nests ? ['CAP_SETFCAP'] : [])];
  return isRoot() ? ['--cap-drop', 'ALL', ...kept.flatMap((name) => ['--cap-add', name])] : [];
}

function mount({ path, access, source }: PathRule): string[] {
  if (source) return [access === 'private' ? '--bind' : '--ro-bind', source, path];
  if (access === 'none') return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  return [access === 'write' ? '--bind-try' : '--ro-bind-try', path, path];
}

/** Without a private one, the home folder is an empty one with the plain entries put back. */
function readOnlyHome({ home, links = {} }: Policy): string[] {
  const plain = entriesOf(home).filter((entry) => !entry.isSymbolicLink() && !isHiddenName(entry.name));
  return [
    ...['--tmpfs', home],
    ...plain.flatMap(({ name }) => mount({ path: join(home, name), access: 'read' })),
    ...Object.entries(links).flatMap(([path, target]) => ['--symlink', target, path]),
  ];
}

/** A stand-in for the home folder already lacks what is hidden. */
function isMounted(rule: PathRule, { rules, home }: Policy): boolean {
  const homeAccess = rules.find(({ path }) => path === home)?.access;
  if (rule.source || rule.access !== 'none') return !(rule.isInStandIn && homeAccess === 'private');
  const above = ruleAbove(rules, rule);
  const isAbsent =
    above?.access === 'none' ||
    (above?.path === home && homeAccess !== 'write' && isHiddenName(relative(home, rule.path)));
  return !isAbsent && existsSync(rule.path);
}

function mounts(policy: Policy): string[] {
  const rules = policy.rules.filter((rule) => isMounted(rule, policy));
  const isReadOnlyHome = ({ path, access }: PathRule): boolean => path === policy.home && access === 'read';
  const emptied = rules.filter(
    (rule) => isReadOnlyHome(rule) || (rule.access === 'none' && !rule.source && isFolder(rule.path)),
  );
  return [
    ...rules.flatMap((rule) => (isReadOnlyHome(rule) ? readOnlyHome(policy) : mount(rule))),
    ...emptied.flatMap(({ path }) => ['--remount-ro', path]),
  ];
}

/** With process ids of its own, nothing that a command starts can signal us, or outlive the run. */
function processArguments({ kind, namespaces }: Policy): string[] {
  if (kind === 'sandboxing-cli') return ['--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc', '--die-with-parent'];
  const joined = [...(isRoot() ? [] : ['--userns', '8']), '--pidns', '9'];
  const ids = kind === 'lasting' && namespaces ? joined : ['--unshare-pid'];
  return ['--dev', '/dev', '--proc', '/proc', ...ids, '--die-with-parent'];
}

/** The start of a command line that runs the rest of it among the holder's mounts and network. */
export const entering = ({ nsenter }: LinuxPrograms, holder: number, hasNetwork: boolean): string[] => [
  ...[nsenter, `--target=${holder}`, '--mount'],
  ...(hasNetwork ? ['--net'] : []),
  ...(isRoot() ? [] : ['--user', '--preserve-credentials']),
];

export function inBubblewrap(programs: LinuxPrograms, { file, args }: Command, policy: Policy): Command {
  const { bwrap } = programs;
  const { kind, namespaces, network } = policy;
  // From a user namespace of its own, a command cannot read the variables or the memory of the CLI that started it.
  // In a session of its own, what it starts is not hung up on when its terminal closes.
  if (kind === 'nested') {
    const own = ['--unshare-user', '--new-session', '--die-with-parent', '--dev-bind', '/', '/', ...mounts(policy)];
    return { file: bwrap, args: [...own, ...capabilities(policy), '--', file, ...args] };
  }

  // bubblewrap reads the whole table of mounts for each one that it makes, so /dev and /proc come while that is short.
  const [own, rest] = [processArguments(policy), mounts(policy)];
  const wouldBeCovered = policy.rules.some(({ path }) => /^\/(dev|proc)?$/.test(path));
  const confined = [
    ...['--ro-bind', '/', '/', ...(wouldBeCovered ? [...rest, ...own] : [...own, ...rest])],
    ...(network || namespaces ? [] : ['--unshare-net']),
    ...[...capabilities(policy), '--', file, ...args],
  ];
  if (!namespaces) return { file: bwrap, args: confined };

  const { holder, hasNetwork, keeper } = namespaces;
  const start = [...entering(programs, holder, hasNetwork), bwrap].map(shellWord).join(' ');
  const opened = kind === 'lasting' ? ` 8</proc/${keeper}/ns/user 9</proc/${keeper}/ns/pid` : '';
  // Entering a mount namespace loses the working folder.
  return { file: '/bin/sh', args: ['-c', `exec ${start} --chdir "$PWD" "$@"${opened}`, 'sh', ...confined] };
}
