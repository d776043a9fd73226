import { dirname } from 'node:path';
import { isWithin, type PathRule, type Policy } from './policy.ts';
import type { Command } from './processes.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const DEVICES = ['/dev/null', '/dev/zero', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];
/** Seatbelt lets a clause that names an operation outrank any later one with a wildcard. */
const WRITES = 'file-write* file-write-create file-write-unlink';

const isWritable = ({ access }: PathRule): boolean => access === 'write';
const isHidden = ({ access }: PathRule): boolean => access === 'none';
const pathsOf = (rules: PathRule[]): string[] => rules.map(({ path }) => path);
const rulesAbove = (rules: PathRule[], { path }: PathRule): PathRule[] =>
  rules.filter((rule) => rule.path !== path && isWithin(rule.path, path));
const foldersAbove = (path: string): string[] => (path === '/' ? [] : [dirname(path), ...foldersAbove(dirname(path))]);

/** Whether a rule that `opens` lies in one that does not, which lies in one that does. */
function reopens(rules: PathRule[], rule: PathRule, opens: (rule: PathRule) => boolean): boolean {
  return opens(rule) && rulesAbove(rules, rule).some((above) => !opens(above) && rulesAbove(rules, above).some(opens));
}

/**
 * The rules that sandbox-runtime cannot express, with all below them. It takes brackets, `*` and `?` for a pattern,
 * and in it a refusal inside an opened folder outranks any deeper rule.
 */
function inexpressible(rules: PathRule[]): PathRule[] {
  const roots = rules.filter(
    (rule) =>
      /[*?[\]]/.test(rule.path) || reopens(rules, rule, isWritable) || reopens(rules, rule, (one) => !isHidden(one)),
  );
  return rules.filter(({ path }) => roots.some((root) => isWithin(root.path, path)));
}

/** The last matching clause wins, so these go at the profile's end, parents first. */
function clausesFor(rule: PathRule): string[] {
  const place = `(subpath ${JSON.stringify(rule.path)})`;
  if (isWritable(rule)) return [`(allow file-read* ${WRITES} ${place})`];
  // Renaming a folder above it would take the path out from under its rule.
  const above = foldersAbove(rule.path).map((folder) => `(literal ${JSON.stringify(folder)})`);
  return [
    `(${isHidden(rule) ? 'deny' : 'allow'} file-read* ${place})`,
    `(deny ${WRITES} ${place})`,
    `(deny file-write-unlink ${above.join(' ')})`,
  ];
}

/** A hidden socket, such as ssh-agent's, acts outside the sandbox, and connecting to it is no read. */
const socketClauseFor = (rule: PathRule): string =>
  `(${isHidden(rule) ? 'deny' : 'allow'} network-outbound (remote unix-socket (subpath ${JSON.stringify(rule.path)})))`;

/** The library returns a shell line that also sets variables, TMPDIR among them. We want only its profile. */
function profileIn(line: string): string {
  const quoted = /\/usr\/bin\/sandbox-exec -p '(\(version 1\).*)' \/bin\/sh -c true$/s.exec(line)?.[1];
  if (quoted === undefined) throw new Error(`sandbox-runtime returned no profile: ${line}`);
  return quoted.replaceAll(`'"'"'`, "'");
}

/** Confinement on macOS. The command's words come last and meet no shell, so a caller can append more. */
export async function loadSeatbelt(): Promise<
  (command: Command, policy: Policy, proxyPort: number | undefined) => Command
> {
  // The package's main entry holds one policy for the whole process, and starts proxies of its own.
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );

  return ({ file, args }, { rules, network }, proxyPort) => {
    const appended = inexpressible(rules);
    const given = rules.filter((rule) => !appended.includes(rule));
    const line = wrapCommandWithSandboxMacOS({
      command: 'true',
      binShell: '/bin/sh',
      readConfig: {
        denyOnly: pathsOf(given.filter(isHidden)),
        allowWithinDeny: pathsOf(given.filter((rule) => !isHidden(rule) && rulesAbove(rules, rule).some(isHidden))),
      },
      writeConfig: {
        allowOnly: [...DEVICES, ...pathsOf(given.filter(isWritable))],
        denyWithinAllow: pathsOf(given.filter((rule) => !isWritable(rule) && rulesAbove(rules, rule).some(isWritable))),
      },
      needsNetworkRestriction: !network || proxyPort !== undefined,
      allowLocalBinding: network,
      allowUnixSockets: pathsOf(rules.filter(isWritable)),
      // Go and other programs ask a system service to verify certificates.
      enableWeakerNetworkIsolation: network,
      allowGitConfig: true,
      allowPty: true,
    });
    const profile = [
      profileIn(line),
      ...appended.flatMap(clausesFor),
      ...rules.filter((rule) => isHidden(rule) || isWritable(rule)).map(socketClauseFor),
    ];
    return { file: SANDBOX_EXEC, args: ['-p', profile.join('\n'), '--', file, ...args] };
  };
}
