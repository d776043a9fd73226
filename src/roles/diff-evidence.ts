import type { FileDiff } from '../git/changes.ts';
import { clip } from '../text/clip.ts';
import type { OverflowFiles } from './overflow-files.ts';

const PATCH_BUDGET = 48_000;
const LISTING_BUDGET = 48_000;
const FILES_BUDGET = 32_000;
const SHARE_OF_ONE_FILE = 8000;
const SMALLEST_USEFUL_SHARE = 400;

const MACHINE_WRITTEN = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.(lock|lockb|map|min\.js|min\.css))$/;
const MARKS = { added: 'A', changed: 'M', deleted: 'D' };

export interface DiffFocus {
  /** Shown first: tests and runner set-up that need approval. */
  suspects: string[];
  /** Shown next: what changed since the last verdict. */
  recent: ReadonlySet<string>;
  /** Only listed: what the checks themselves wrote. */
  generated: ReadonlySet<string>;
}

const isBinary = (patch: string): boolean => /^Binary files /m.test(patch);
const withoutNoise = (patch: string): string => patch.replace(/^index \w+\.\.\w+.*\n/m, '');

function listingLine({ path, status, patch }: FileDiff): string {
  const count = (pattern: RegExp): number => patch.match(pattern)?.length ?? 0;
  const size = isBinary(patch) ? 'binary or very large' : `+${count(/^\+(?!\+\+ )/gm)} -${count(/^-(?!-- )/gm)}`;
  return `${MARKS[status]} ${path}${patch && ` (${size})`}`;
}

function prioritise(
  diff: FileDiff[],
  { suspects, recent, generated }: DiffFocus,
): { ordered: FileDiff[]; worthReading: FileDiff[] } {
  const needsApproval = new Set(suspects);
  const rank = ({ path }: FileDiff): number => (needsApproval.has(path) ? 0 : recent.has(path) ? 1 : 2);
  const ordered = diff.toSorted((a, b) => rank(a) - rank(b));
  const isWritten = ({ path }: FileDiff): boolean => !generated.has(path) && !MACHINE_WRITTEN.test(path);
  return {
    ordered,
    worthReading: ordered.filter((file) => file.patch !== '' && (rank(file) === 0 || isWritten(file))),
  };
}

/** The changed files as they now are, for a judge that cannot open them. An added file is already whole in the diff. */
export async function presentFiles(
  diff: FileDiff[],
  focus: DiffFocus,
  read: (path: string) => Promise<string>,
): Promise<string[]> {
  const files: string[] = [];
  let left = FILES_BUDGET;
  for (const { path, status, patch } of prioritise(diff, focus).worthReading) {
    if (status !== 'changed' || isBinary(patch) || left < SMALLEST_USEFUL_SHARE) continue;
    files.push(`<file path="${path}">\n${clip(await read(path), Math.min(left, FILES_BUDGET / 2))}\n</file>`);
    left -= files.at(-1)?.length ?? 0;
  }
  return files;
}

/** The diff as a judge sees it: whole if it fits, and otherwise the parts that matter most, a list of all files, and where to read the rest. */
export function presentDiff(diff: FileDiff[], focus: DiffFocus, overflow: OverflowFiles): string {
  if (diff.length === 0) return 'No file has changed.';
  const { ordered, worthReading } = prioritise(diff, focus);
  const patches = worthReading.map(({ patch }) => withoutNoise(patch));
  const fits = patches.reduce((size, patch) => size + patch.length, 0) <= PATCH_BUDGET;
  if (fits && worthReading.length === diff.length) return patches.join('').trimEnd();

  let left = PATCH_BUDGET;
  const shown = patches.map((patch) => {
    const share = fits ? left : Math.min(left, Math.max(SHARE_OF_ONE_FILE, PATCH_BUDGET / patches.length));
    const part = patch.length <= share || share >= SMALLEST_USEFUL_SHARE ? clip(patch, share) : '';
    left -= part.length;
    return part;
  });
  const whole = overflow.write('changes.diff', ordered.map(({ patch }) => patch).join(''));
  return [
    shown.join(''),
    `[This diff is cut. The whole of it is in ${whole}, and the files themselves are in the project. Every changed file:]`,
    overflow.fit('changed-files.txt', ordered.map(listingLine).join('\n'), LISTING_BUDGET),
  ].join('\n');
}
