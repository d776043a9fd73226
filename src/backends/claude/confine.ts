import { shellWord } from '../../i18n/format.ts';
import type { RoleSetup } from '../backend.ts';
import { CONFINED_VARIABLE } from './gate.ts';

/**
 * claude runs each command through this script. Its own sandbox cannot reach the host's loopback and litters the
 * project, and a sandbox around all of claude would break logins that refresh a token or call a key helper.
 */
export function confineScript({ sandbox, policy, processes }: RoleSetup): string {
  const shell = /\/(ba|z)sh$/.test(processes.env.SHELL ?? '') ? (processes.env.SHELL ?? '') : 'bash';
  const { file, args } = sandbox.confine({ file: shell, args: ['-c'] }, policy);
  return `#!/bin/sh\n${CONFINED_VARIABLE}=1 exec ${[file, ...args].map(shellWord).join(' ')} "$1"\n`;
}

/** The gate sees only where a search starts. These rules keep the search itself out of credential stores. */
export const readDenials = ({ policy }: RoleSetup): string[] =>
  policy.rules.filter(({ access }) => access === 'none').flatMap(({ path }) => [`Read(/${path})`, `Read(/${path}/**)`]);
