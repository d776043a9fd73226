import { shellWord } from '../i18n/format.ts';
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

/** Each mount costs every command time, and the private home already lacks what is hidden and holds its own layers. */
function neededRules({ rules, home }: Policy): PathRule[] {
  const isInPlace = (rule: PathRule): boolean => {
    if (rule.source) return false;
    const above = ruleAbove(rules, rule);
    if (above?.access === 'none') return rule.access === 'none' || (rule.access === 'private' && hasLayers);
    return (
      (rule.access === 'private' && hasLayers) || (rule.access === 'none' && above?.path === home && !!above.source)
    );
  };
  const hasLayers = rules.some(({ path, source }) => path === home && source);
  return rules.filter((rule) => !isInPlace(rule));
}

function mounts(policy: Policy): string[] {
  const rules = neededRules(policy);
  const hiddenFolders = rules.filter(({ path, access, source }) => access === 'none' && !source && isFolder(path));
  return [...rules.flatMap(mount), ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path])];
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

  const confined = [
    ...['--ro-bind', '/', '/', ...mounts(policy)],
    ...processArguments(policy),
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
