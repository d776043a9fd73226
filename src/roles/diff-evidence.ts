import type { FileDiff } from '../git/changes.ts';
import { clip } from '../text/clip.ts';
import type { OverflowFiles } from './overflow-files.ts';

const PATCH_BUDGET = 48_000;
const LISTING_BUDGET = 48_000;
const FILES_BUDGET = 32_000;
/** In a diff that is cut, a file of source gets between these two shares, and a bulk file at most the smaller. */
const SHARES = { least: 2000, most: PATCH_BUDGET / 3 };
const SMALLEST_USEFUL_SHARE = 400;

const MACHINE_WRITTEN = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.(lock|lockb|map|min\.js|min\.css))$/;
const BULK_PATH =
  /(^|\/)(dist|build|out|vendor|third_party|(__)?generated(__)?|(__)?fixtures(__)?|testdata|locales?)\/|\.(snap|csv|tsv|svg|po|log|ipynb|jsonl|ndjson|pb\.go)$|_pb2\.py$|\.(gen|generated)\./;
const DATA_PATH = /\.(json|xml|ya?ml|sql|txt|md|html)$/;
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

/** Generated code or data, of which a sample says as much as the whole. */
const isBulk = ({ path, patch }: FileDiff): boolean =>
  BULK_PATH.test(path) ||
  (patch.length > SHARES.most && (DATA_PATH.test(path) || /^.{2000}/m.test(patch))) ||
  /@generated|DO NOT EDIT/.test(patch.slice(0, 1000));

/** The largest share for each that fits the budget, given that the small ones need less. */
function evenShare(sizes: number[]): number {
  let left = PATCH_BUDGET;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    if (size * (sizes.length - index) > left) return left / (sizes.length - index);
    left -= size;
  }
  return PATCH_BUDGET;
}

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
  const rankOf = (file: FileDiff): number =>
    needsApproval.has(file.path) ? 0 : (recent.has(file.path) ? 1 : 2) + (isBulk(file) ? 2 : 0);
  const ranks = new Map(diff.map((file) => [file, rankOf(file)]));
  const rank = (file: FileDiff): number => ranks.get(file) ?? 0;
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
  const bulk = worthReading.map(isBulk);
  const even = evenShare(patches.flatMap(({ length }, index) => (bulk[index] ? [] : length)));
  const shown = patches.map((patch, index) => {
    const share = fits
      ? left
      : Math.min(left, bulk[index] ? SHARES.least : Math.min(SHARES.most, Math.max(SHARES.least, even)));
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
