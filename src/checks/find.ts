import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import which from 'which';
import { parseManifest } from '../copy/manifest.ts';
import { shellWord } from '../i18n/format.ts';
import { foldersUpTo } from '../sandbox/locations.ts';

export interface Project {
  dir: string;
  root: string;
  env: NodeJS.ProcessEnv;
}

const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};
const NPM_PLACEHOLDER = /no test specified/i;
const PYTHON_TEST = /^(test_.*|.*_test|conftest)\.py$/;

function attempt<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const textOf = (...path: string[]): string => attempt(() => readFileSync(join(...path), 'utf8'), '');
const namesIn = (...path: string[]): string[] => attempt(() => readdirSync(join(...path)), []);

/** In a monorepo, lock files and environments are above the package. */
const nearest = ({ root, dir }: Project, name: string): string | undefined =>
  foldersUpTo(root, dir)
    .map((folder) => join(folder, name))
    .find(existsSync);

function javascript(project: Project): string | undefined {
  const { scripts, packageManager } = parseManifest(textOf(project.dir, 'package.json'));
  if (!scripts.test?.trim() || NPM_PLACEHOLDER.test(scripts.test)) return undefined;
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(packageManager ?? '')?.[1];
  const manager = declared ?? Object.entries(LOCK_FILES).find(([name]) => nearest(project, name))?.[1] ?? 'npm';
  // `bun test` is bun's own runner, and ignores the script.
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
}

function python(project: Project): string | undefined {
  const { dir, env } = project;
  const configured =
    existsSync(join(dir, 'pytest.ini')) ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((name) => textOf(dir, name).includes('pytest'));
  const testFolders = ['tests', 'test'].flatMap((folder) => [
    folder,
    ...namesIn(dir, folder).map((name) => join(folder, name)),
  ]);
  if (
    !configured &&
    !['.', ...testFolders].some((folder) => namesIn(dir, folder).some((name) => PYTHON_TEST.test(name)))
  )
    return undefined;

  if (nearest(project, 'uv.lock')) return 'uv run pytest';
  if (nearest(project, 'poetry.lock')) return 'poetry run pytest';
  const venv = ['.venv/bin/python', 'venv/bin/python', '.venv/Scripts/python.exe']
    .map((name) => nearest(project, name))
    .find(Boolean);
  if (venv) return `${shellWord(relative(dir, venv))} -m pytest`;
  return `${which.sync('python3', { path: env.PATH, nothrow: true }) ? 'python3' : 'python'} -m pytest`;
}

/** The commands that run a project's own tests. */
export function findChecks(project: Project): string[] {
  const { dir } = project;
  const hasTestTarget = ['GNUmakefile', 'makefile', 'Makefile'].some((name) =>
    /^\uFEFF?test\s*:(?!=)/m.test(textOf(dir, name)),
  );
  const commands = [
    javascript(project),
    python(project),
    existsSync(join(dir, 'Cargo.toml')) ? 'cargo test' : undefined,
    existsSync(join(dir, 'go.mod')) ? 'go test ./...' : undefined,
  ].flatMap((command) => command ?? []);
  // Beside another runner, `make test` is nearly always the same tests again.
  return commands.length === 0 && hasTestTarget ? ['make test'] : commands;
}
