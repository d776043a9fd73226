import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { shellWord } from '../../i18n/format.ts';
import { withheld } from '../../sandbox/confinement.ts';
import { claudeHome } from '../../sandbox/locations.ts';
import { type Policy, whollyHidden } from '../../sandbox/policy.ts';
import { commandLine } from '../../sandbox/processes.ts';
import { parseJson } from '../../text/parse-json.ts';
import type { RoleSetup } from '../backend.ts';
import { CONFINED_VARIABLE } from './gate.ts';

const settingsSchema = z.object({ env: z.record(z.string(), z.coerce.string()) });

/** claude adds these to the environment of all that it starts. */
function variablesInSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  try {
    const text = new TextDecoder().decode(readFileSync(join(claudeHome(env), 'settings.json')));
    return settingsSchema.parse(parseJson(text)).env;
  } catch {
    return {};
  }
}

const SET_FOR_COMMANDS = [
  CONFINED_VARIABLE,
  'AGENTFORGE_ROLE',
  'CLAUDECODE',
  'AI_AGENT',
  'GIT_EDITOR',
  'TMPDIR',
  'PWD',
  'SHELL',
];

/** claude also hands commands what the user's shell files export, which nobody has examined for secrets. */
const keepOnly = (names: string[]): string =>
  [
    "set -f; IFS='\n'",
    'for line in $(/usr/bin/env); do',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's.
    '  name=${line%%=*}',
    `  case $name in ''|[0-9]*|*[!A-Za-z0-9_]*|${names.map(shellWord).join('|')}) ;; *) unset "$name" ;; esac`,
    'done',
  ].join('\n');

/**
 * claude runs each command, hook and MCP server through this script. Its own sandbox cannot reach the host's loopback
 * and litters the project, and a sandbox around all of claude would break logins that refresh a token or call a key helper.
 */
export function confineScript({ sandbox, policy, confinement, processes: { env } }: RoleSetup): string {
  const shell = /\/(ba|z)sh$/.test(env.SHELL ?? '') ? (env.SHELL ?? '') : 'bash';
  const own = variablesInSettings(env);
  const variables = { ...withheld(confinement.withheldOf(own)), ...policy.variables };
  const run = (confined: Policy): string =>
    `exec ${commandLine(sandbox.confine({ file: shell, args: ['-c'] }, confined))} "$1"`;
  return [
    '#!/bin/sh',
    `export ${CONFINED_VARIABLE}=1`,
    // The gate puts that name into each command. What those start lasts until the turn ends.
    `case $1 in *${CONFINED_VARIABLE}*)`,
    keepOnly([...Object.keys({ ...env, ...own }), ...SET_FOR_COMMANDS]),
    run({ ...policy, kind: 'lasting', variables: { ...variables, ...confinement.turnMark } }),
    'esac',
    run({ ...policy, variables }),
    '',
  ].join('\n');
}

/** The gate sees only where a search starts. These rules keep the search itself out of what is hidden further down. */
export const readDenials = ({ policy }: RoleSetup): string[] =>
  whollyHidden(policy.rules).flatMap((path) => [`Read(/${path})`, `Read(/${path}/**)`]);
