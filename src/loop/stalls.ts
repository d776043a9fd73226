import { createHash } from 'node:crypto';
import { withoutIncidentals } from '../checks/output.ts';
import type { EventOf } from '../events.ts';
import type { CheckResult, Verdict } from '../values.ts';
import { RULES } from './rules.ts';

const REMEMBERED = 200;

/** What tells going round in circles from slow progress. */
export interface Stalls {
  /** Digests of the latest trees, check outputs and findings. */
  seen: Record<'trees' | 'outputs' | 'findings', Set<string>>;
  /** All of the Worker's changes so far. */
  digest: bigint;
  idle: number;
  sameOutput: number;
  sameFindings: number;
  fruitlessRedirects: number;
  lastFindingIds?: string;
  sinceVerdict: { newTree?: boolean; newOutput?: boolean };
}

const NO_REPEATS = { idle: 0, sameOutput: 0, sameFindings: 0, fruitlessRedirects: 0 };

export const noStalls = (): Stalls => ({
  seen: { trees: new Set(['0']), outputs: new Set(), findings: new Set() },
  digest: 0n,
  ...NO_REPEATS,
  sinceVerdict: {},
});

const digestOf = (text: string): string => createHash('sha1').update(text).digest('base64');

/** Remembers a digest, and says whether it was there already. */
function wasSeen(seen: Set<string>, digest: string): boolean {
  const known = seen.delete(digest);
  seen.add(digest);
  if (seen.size > REMEMBERED) seen.delete(seen.values().next().value ?? '');
  return known;
}

export function stallCause({ idle, sameOutput, sameFindings }: Stalls): EventOf<'stall'>['cause'] | undefined {
  if (idle >= RULES.idleLimit) return 'no-change';
  if (sameOutput >= RULES.repeatLimit) return 'same-output';
  return sameFindings >= RULES.repeatLimit ? 'same-findings' : undefined;
}

export function countTree(stalls: Stalls, digest: string): void {
  stalls.digest ^= BigInt(`0x${digest}`);
  const isNew = !wasSeen(stalls.seen.trees, stalls.digest.toString(16));
  stalls.sinceVerdict.newTree ||= isNew;
  stalls.idle = isNew ? 0 : stalls.idle + 1;
}

export function countFailures(stalls: Stalls, failures: CheckResult[]): void {
  const output = failures.map(({ command, output }) => `${command}\n${withoutIncidentals(output)}`).join('\n');
  const repeated = failures.length > 0 && wasSeen(stalls.seen.outputs, digestOf(output));
  stalls.sinceVerdict.newOutput ||= failures.length > 0 && !repeated && stalls.sameOutput > 0;
  stalls.sameOutput = repeated ? stalls.sameOutput + 1 : Math.min(failures.length, 1);
}

export function countVerdict(stalls: Stalls, { findings, reason, criteria, progress }: Verdict): void {
  const met = criteria.flatMap(({ id, met }) => (met ? id : []));
  const problems = findings.length > 0 ? findings.map(({ problem }) => problem).sort() : [reason];
  const ids = findings
    .map(({ id }) => id)
    .sort()
    .join();
  const { lastFindingIds, sinceVerdict } = stalls;
  // A real Evaluator words one finding differently each time, and keeps its id.
  const repeated =
    wasSeen(stalls.seen.findings, digestOf([...met, ...problems].join('\n'))) ||
    (progress === false && ids === lastFindingIds);
  [stalls.lastFindingIds, stalls.sinceVerdict] = [ids, {}];
  stalls.sameFindings = repeated ? stalls.sameFindings + 1 : 1;

  const seemsToMove = sinceVerdict.newOutput || (!repeated && lastFindingIds !== undefined);
  if (sinceVerdict.newTree && (progress ?? seemsToMove))
    Object.assign(stalls, { sameOutput: Math.min(stalls.sameOutput, 1), sameFindings: 1, fruitlessRedirects: 0 });
}

export function countRedirect(stalls: Stalls): void {
  Object.assign(stalls, NO_REPEATS, { fruitlessRedirects: stalls.fruitlessRedirects + 1 });
}

export function resetStalls(stalls: Stalls): void {
  Object.assign(stalls, NO_REPEATS);
}
