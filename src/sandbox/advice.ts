import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { resolveTyped } from '../config/paths.ts';
import type { Message } from '../i18n/index.ts';
import type { Confinement } from './confinement.ts';
import { accessTo, isWithin } from './policy.ts';

/** Works out from a command's output what the sandbox kept from it, and which flag would open that. */

const READ_ONLY = /EROFS|read-only file system/i;
const MISSING =
  /ENOENT|EACCES|no such file|not found|does not exist|cannot (find|open|read)|could not (find|open|read)|not permitted|permission denied/i;
const NO_LOGIN = /\b(E?401|ENEEDAUTH|Unauthori[sz]ed|authentication (required|failed))\b/i;
const NO_NETWORK = /ENETUNREACH|ECONNREFUSED|Network is unreachable|Could(n.t| not) connect|Failed to connect/;
const MAX_LINES = 2000;

export interface Outcome {
  command: string;
  failed: boolean;
  output: string;
  dir: string;
  env: NodeJS.ProcessEnv;
}

/** The paths that a line names: in quotes, bare, or as the whole of a field between colons. */
function pathsIn(line: string, { dir, env }: Outcome): string[] {
  const shapes = [/['"‘`]([^'"’`]+)['"’`]/g, /(?:^|[\s(=])(~?\/[^\s:'"),]+)/g, /: ([^:'"]+): /g];
  return shapes.flatMap((shape) => [...line.matchAll(shape)].map(([, path = '']) => resolveTyped(path, dir, env)));
}

function refusedWrite(lines: string[], outcome: Outcome): Message | undefined {
  const line = lines.find((text) => READ_ONLY.test(text))?.trim();
  if (!line) return undefined;
  const [path] = pathsIn(line, outcome);
  if (path === undefined || /\.git\b/.test(line)) return (t) => t.sandbox.noFlagOpens(line.slice(0, 200));
  // The flag takes only what exists.
  const nearest = (place: string): string => (existsSync(place) ? place : nearest(resolveTyped('..', place, {})));
  return (t) => t.sandbox.refusedWrite(path, nearest(path));
}

function refusedRead(lines: string[], outcome: Outcome, { policies }: Confinement): Message | undefined {
  const path = lines
    .filter((line) => MISSING.test(line))
    .flatMap((line) => pathsIn(line, outcome))
    .find(
      (named) =>
        existsSync(named) && !isWithin(named, policies.write.home) && accessTo(policies.write, named) === 'none',
    );
  return path === undefined ? undefined : (t) => t.sandbox.hiddenPath(path);
}

function missingLogin({ output }: Outcome, { settingsFiles, policies }: Confinement): Message | undefined {
  if (!NO_LOGIN.test(output)) return undefined;
  const closed = settingsFiles.filter(({ path }) => accessTo(policies.write, path) === 'none');
  const isNamed = (word: string): boolean => output.includes(word);
  const file = closed.find(
    ({ path, loginsFor }) =>
      loginsFor.some(isNamed) || (loginsFor.length > 0 && isNamed(`${basename(path).replace(/^\.|rc$|\..*/g, '')} `)),
  );
  return file && ((t) => t.sandbox.withheldLogin(file.loginsFor, file.path));
}

function missingVariables({ command, output, env }: Outcome, { withheldOf }: Confinement): Message | undefined {
  const words = new Set(`${command}\n${output}`.split(/\W+/));
  const names = withheldOf(env).filter((name) => words.has(name));
  return names.length > 0 ? (t) => t.sandbox.withheldVariables(names) : undefined;
}

export function sandboxAdvice(outcome: Outcome, confinement: Confinement): Message[] {
  const { output } = outcome;
  const lines = output
    .split('\n')
    .slice(-MAX_LINES)
    .map((line) => line.slice(0, 1000));
  // One that succeeded may only have printed source code that speaks of such errors.
  if (!outcome.failed) return [refusedRead(lines, outcome, confinement) ?? []].flat();
  const isCutOff = !confinement.policies.write.network && NO_NETWORK.test(output);
  const found: (Message | undefined | false)[] = [
    refusedWrite(lines, outcome),
    refusedRead(lines, outcome, confinement),
    missingLogin(outcome, confinement),
    missingVariables(outcome, confinement),
    /docker\.sock|Docker daemon/.test(output) && ((t) => t.sandbox.refusedWrite('docker.sock', '/var/run/docker.sock')),
    isCutOff && ((t) => t.sandbox.offline),
  ];
  return found.flatMap((message) => message || []);
}
