import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { resolveProjectDir } from '../config/paths.ts';
import { readUserFile } from '../config/user-text.ts';
import { UsageError } from '../errors.ts';
import { iterationPatches } from '../git/patches.ts';
import { recordsFolder } from '../git/repository.ts';
import type { Catalogue } from '../i18n/index.ts';
import { Lessons } from '../journal/lessons.ts';
import { liveClaims } from '../journal/lock.ts';
import { secretsOf } from '../journal/secrets.ts';
import { type Attachments, attachmentsSchema, BUNDLE_FORMAT, type Bundle, parseBundle } from '../report/bundle.ts';
import { htmlReport } from '../report/html/html.ts';
import { markdownReport } from '../report/markdown.ts';
import { outcomeOf, type RunReport, reportOf } from '../report/run-report.ts';
import type { ProjectOptions, RunReference } from '../run/options.ts';
import { fold } from '../run/state.ts';
import { escapeControls } from '../text/inert.ts';
import { NO_USAGE, type Usage } from '../values.ts';
import { locateRun, type Records, recordsIn, type StoredRun, storedRuns } from './find-run.ts';

const MAX_SCREENSHOT_BYTES = 15 * 2 ** 20;
const MAX_EXPORT_BYTES = 256 * 2 ** 20;

export interface RunListing {
  run: string;
  goal: string;
  state: RunReport['outcome'] | 'damaged';
  imported: boolean;
  iterations: number;
  ms: number;
  usage: Usage;
}

const isRunning = ({ repository, run }: StoredRun): boolean =>
  liveClaims(repository.gitDir).some((claim) => claim.run === run);

function listing(stored: StoredRun): RunListing[] {
  const { run, store } = stored;
  if (!store.hasBegun(run)) return [];
  const known = { run, imported: store.isImported(run) };
  try {
    const state = fold(store.read(run));
    const { ms, usage } = state.totals;
    const outcome = outcomeOf(state, isRunning(stored));
    return [{ ...known, goal: state.start.goal, state: outcome, iterations: state.main.iteration, ms, usage }];
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return [{ ...known, goal: '', state: 'damaged', iterations: 0, ms: 0, usage: NO_USAGE }];
  }
}

export const listRuns = async (project: ProjectOptions): Promise<RunListing[]> =>
  (await storedRuns(project)).flatMap(listing);

export async function showRun(reference: RunReference): Promise<RunReport> {
  const stored = await locateRun(reference);
  return reportOf(stored.store.read(stored.run), isRunning(stored));
}

/** As many as one file can sensibly carry, the latest first. */
function latestScreenshots(folder: string): Attachments['images'] {
  const names = existsSync(folder)
    ? readdirSync(folder).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    : [];
  let left = MAX_SCREENSHOT_BYTES;
  const fitting = names.filter((name) => {
    left -= statSync(join(folder, name)).size;
    return left >= 0;
  });
  return Object.fromEntries(fitting.map((name) => [name, readFileSync(join(folder, name), 'base64')]));
}

export async function attachmentsOf({ repository, store, run }: StoredRun): Promise<Attachments> {
  if (store.isImported(run)) return attachmentsSchema.parse(JSON.parse(readFileSync(store.attachmentsOf(run), 'utf8')));
  return {
    patches: secretsOf(repository.env, store.read(run)[0].settings).conceal(await iterationPatches(repository, run)),
    images: latestScreenshots(store.screenshotsOf(run)),
  };
}

const FORMATS = {
  md: markdownReport,
  html: htmlReport,
  json: (bundle: Bundle) => `${escapeControls(JSON.stringify(bundle))}\n`,
};

/** With no format given, the name of the file to be written decides, and otherwise it is Markdown. */
export async function exportRun(
  reference: RunReference & { format?: string; output?: string },
  t: Catalogue,
): Promise<string> {
  const ending = /\.(json|html)$/i.exec(reference.output ?? '')?.[1]?.toLowerCase();
  const format = FORMATS[(reference.format ?? ending ?? 'md') as keyof typeof FORMATS];
  const stored = await locateRun(reference);
  return format(
    { agentforgeExport: BUNDLE_FORMAT, events: stored.store.read(stored.run), ...(await attachmentsOf(stored)) },
    t,
  );
}

async function requireRecords({ dir: given = '.', env = process.env }: ProjectOptions): Promise<Records> {
  const dir = resolveProjectDir(given);
  const records = await recordsIn(dir, env);
  if (!records) throw new UsageError((t) => t.report.needsRepository(dir));
  return records;
}

/** Makes an exported run readable here, and returns its id. */
export async function importRun(project: ProjectOptions, path: string): Promise<string> {
  const { events, patches, images } = parseBundle(await readUserFile(path, MAX_EXPORT_BYTES), path);
  const { store } = await requireRecords(project);
  const [{ run }] = events;
  if (store.ids().includes(run) && !store.isImported(run)) throw new UsageError((t) => t.report.alreadyHere(run));
  store.import(events, JSON.stringify({ patches, images }));
  return run;
}

export const lessonsOf = async (project: ProjectOptions): Promise<Lessons> =>
  new Lessons(recordsFolder((await requireRecords(project)).repository));
