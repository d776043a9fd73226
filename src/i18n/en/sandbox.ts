import { flags } from '../format.ts';

export const sandbox = {
  noNsenter: 'The sandbox needs nsenter, which is not on PATH. Install the util-linux package.',
  noPathToRead: (path: string) => `--allow-read names ${path}, which does not exist. Check the path.`,
  refusedHost: (host: string) =>
    `The sandbox refused a connection to ${host}. To open it: ${flags('--allow-host', [host])}`,
  refusedOffline: (host: string) =>
    `The sandbox refused a connection to ${host}. To open it, start the run without --offline.`,
  offline: 'A command seems to need the network. If so, start the run without --offline.',
  refusedWrite: (path: string, folder: string) =>
    `The sandbox refused a write to ${path}. To open it: ${flags('--allow', [folder])}`,
  noFlagOpens: (line: string) => `The sandbox refused a write (${line}). Only --no-sandbox would allow it.`,
  hiddenPath: (path: string) => `The sandbox hides ${path}. To show it: ${flags('--allow-read', [path])}`,
  withheldLogin: (hosts: string[], path: string) =>
    `The sandbox withholds your login for ${hosts.join(', ')}. To give it to commands, and so to the Worker: ${flags('--allow-read', [path])}`,
  withheldVariables: (names: string[]) =>
    `A command that failed names ${names.join(', ')}, which the sandbox withholds. To pass it: ${flags('--pass-env', names)}`,
  inCheck: (command: string, advice: string) => `"${command}" failed. ${advice}`,
  policy: {
    writes: (paths: string[]) => `${paths.join(', ')} (more: --allow PATH)`,
    reads: (paths: string[]) =>
      `all but the home folder's dot entries, of which these are shown: ${paths.join(', ') || 'none'} (more: --allow-read PATH)`,
    variables: (names: string[]) => `withheld: ${names.join(', ') || 'none'} (to pass one: --pass-env NAME)`,
    hosts: (defaults: number, own: string[]) =>
      `${[`loopback, ${defaults} registries and code hosts`, ...own].join(', ')} (more: --allow-host HOST)`,
    allHosts: 'every host',
    noHosts: 'none, under --offline',
  },
};
