import { mkdir, mkdtemp, realpath, symlink } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { copyWhole, isSmallEnough } from '../git/copy.ts';
import { removeAll } from '../git/remove.ts';
import type { Captured, CaptureOptions } from '../sandbox/capture.ts';
import { type ConfinedFolder, runConfined } from '../sandbox/command.ts';
import { type ConfinementPlan, openConfinement } from '../sandbox/confinement.ts';
import { entriesOf } from '../sandbox/entries.ts';
import { foldersUpTo, isLockFile, workspaceDependencies } from '../sandbox/locations.ts';
import type { PathRule } from '../sandbox/policy.ts';
import { statAt } from './walk.ts';

export type Project = Pick<
  ConfinementPlan,
  'dir' | 'root' | 'readOnly' | 'promptFolder' | 'state' | 'sandbox' | 'processes'
>;

const rootIn = (folder: string, { root }: Project): string => join(folder, 'files', basename(root));

/** For commands that a read-only role wrote. */
export const withoutOpenedWrites = (settings: Settings): Settings => ({
  ...settings,
  allow: [],
  allowRead: [...settings.allowRead, ...settings.allow],
});

/**
 * A folder that stands in for the project, with a sandbox of its own, so that nothing that the Worker left in its
 * home folder counts either. Where there are mounts, its commands find it at the project's own path.
 */
export class Place {
  /** Where we find the copy of the repository's root, and a folder for what its commands report. */
  readonly root: string;
  readonly reports: string;
  readonly #layers: string;

  private constructor(
    private readonly project: Project,
    readonly folder: string,
    /** As its commands see it. */
    readonly inside: ConfinedFolder,
    private readonly limits: CaptureOptions,
  ) {
    [this.root, this.reports, this.#layers] = [
      rootIn(folder, project),
      join(folder, 'reports'),
      join(folder, 'layers'),
    ];
  }

  static async open(project: Project, settings: Settings, signal: AbortSignal): Promise<Place> {
    const { sandbox, processes } = project;
    const folder = await realpath(await mkdtemp(join(project.state, 'copy-')));
    processes.discardAtEnd(folder);
    const copyOf = (path: string): string => join(rootIn(folder, project), relative(project.root, path));
    for (const path of [copyOf(project.dir), join(folder, 'reports')]) await mkdir(path, { recursive: true });

    const standIns = [project.dir, ...aboveDir(project)].map(
      (path): PathRule => ({ path, access: 'private', source: copyOf(path) }),
    );
    const paths = sandbox.linux
      ? project
      : { dir: copyOf(project.dir), root: copyOf(project.root), readOnly: [], originalRoot: project.root };
    const extraRules: PathRule[] = [
      { path: join(folder, 'reports'), access: 'write' },
      ...(sandbox.linux ? standIns : []),
    ];
    const confinement = await openConfinement({ ...project, ...paths, settings, state: folder, extraRules });
    const limits = { timeoutMs: settings.checkTimeout, signal };
    return new Place(project, folder, { dir: paths.dir, sandbox, processes, confinement }, limits);
  }

  get isAtProjectPath(): boolean {
    return this.inside.dir === this.project.dir;
  }

  /** The copy of the run's folder. */
  get dir(): string {
    return join(this.root, relative(this.project.root, this.project.dir));
  }

  /** The folders that hold what commands wrote in layers. */
  get written(): string[] {
    return entriesOf(this.#layers).map(({ name }) => join(this.#layers, name, 'upper'));
  }

  run(
    command: string,
    options: Pick<CaptureOptions, 'onOutput'> & { env?: NodeJS.ProcessEnv } = {},
  ): Promise<Captured> {
    // The project's own path in a command would lead out of a copy that is elsewhere.
    const own = new RegExp(`${this.project.root.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
    const here = this.isAtProjectPath ? command : command.replace(own, () => this.root);
    return runConfined(here, this.inside, { ...this.limits, ...options });
  }

  /** Shows a real folder, less some paths within it, through a layer. False where that cannot be done. */
  async layOver(path: string, without: string[]): Promise<boolean> {
    const [lower, target] = [join(this.project.root, path), join(this.root, path)];
    if (!statAt(lower)?.isDirectory()) return false;
    await mkdir(this.#layers, { recursive: true });
    return this.inside.confinement.overlay({
      lower,
      target,
      without,
      folder: await mkdtemp(join(this.#layers, 'layer-')),
    });
  }

  /** The same by copying, unless it is too large for that. */
  async copyIn(path: string, without: string[]): Promise<void> {
    const [real, copy] = [join(this.project.root, path), join(this.root, path)];
    if (!(await isSmallEnough(real))) return;
    await copyWhole(real, copy, this.project.processes.env);
    for (const left of without) await removeAll(join(copy, left));
  }

  /** Once the paths that they lay over have been removed. */
  async dropLayers(): Promise<void> {
    await removeAll(this.#layers);
  }

  /** Commands find the real files around the run's folder: a monorepo's, and those beside the repository. */
  async surround(): Promise<void> {
    const { root, dir } = this.project;
    await mkdir(this.dir, { recursive: true });
    const around = foldersUpTo(dirname(root), dir)
      .slice(1)
      .flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
    for (const path of this.isAtProjectPath ? aboveDir(this.project) : around) {
      const copy = join(this.root, relative(root, path));
      if (statAt(copy)) continue;
      if (isLockFile(path)) await copyWhole(path, copy, this.project.processes.env);
      else await (this.isAtProjectPath ? mkdir(copy) : symlink(path, copy, 'junction'));
    }
  }

  async close(): Promise<void> {
    await this.inside.confinement.close();
    await removeAll(this.folder).catch(() => {});
  }
}

/** The lock files and dependency folders above the run's folder, which the Worker can write to. */
const aboveDir = ({ root, dir }: Project): string[] =>
  workspaceDependencies(root, dir).filter((path) => !statAt(path)?.isSymbolicLink());
