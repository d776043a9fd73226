import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { shellWord } from '../i18n/format.ts';
import { entriesOf } from '../sandbox/entries.ts';
import { isReachable, textAt } from './walk.ts';

/** Installing into a virtual environment that no lock file describes. */

const USUAL_REQUIREMENTS = /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/;
export const REQUIREMENTS = /(^|\/)([\w-]*requirements[\w.-]*|requirements\/[\w.-]+)\.txt$/;

/** Unlists the packages that have lost a file which the Worker changed, and returns their names and versions. */
export function unlistDamaged(root: string, venv: string, lost: string[]): string[] {
  const lostPaths = new Set(lost.filter((path) => !path.endsWith('.pyc')));
  const sites = entriesOf(join(root, venv, 'lib')).map(({ name }) => posix.join(venv, 'lib', name, 'site-packages'));
  return sites.flatMap((site) =>
    entriesOf(join(root, site)).flatMap(({ name }) => {
      const [, project, version] = /^(.+)-([^-]+)\.dist-info$/.exec(name) ?? [];
      const record = posix.join(site, name, 'RECORD');
      const files = project && isReachable(root, record) ? textAt(join(root, record)).split('\n') : [];
      if (!files.some((line) => lostPaths.has(posix.join(site, line.split(',')[0] ?? '')))) return [];
      rmSync(join(root, site, name), { recursive: true });
      return `${project}==${version}`;
    }),
  );
}

export interface PipPlan {
  /** The project's folder in the copy, and its manifests that changed, from there. */
  folder: string;
  changed: string[];
  /** From that folder. Without one, packages go to the sandbox's private home. */
  venv: string | undefined;
  /** The real environment, which tells what made it. */
  realVenv: string | undefined;
  pins: string[];
}

export function pipCommand({ folder, changed, venv, realVenv, pins }: PipPlan): string {
  const names = entriesOf(folder).map(({ name }) => name);
  const files = [
    ...new Set([
      ...changed.filter((path) => REQUIREMENTS.test(path)),
      ...names.filter((name) => USUAL_REQUIREMENTS.test(name)),
    ]),
  ];
  const isPackage = names.includes('pyproject.toml') || names.includes('setup.py');
  const wantsPackage = isPackage && (files.length === 0 || changed.some((path) => !REQUIREMENTS.test(path)));
  const wanted = [...pins, ...files.flatMap((path) => ['-r', path]), ...(wantsPackage ? ['-e', '.[dev,test]'] : [])];
  const targets = wanted.map(shellWord).join(' ');
  if (venv === undefined) return `python3 -m pip install -q --retries 0 --user ${targets}`;

  const python = shellWord(`./${venv}/bin/python`);
  const [make, install] = /^uv =/m.test(textAt(join(realVenv ?? '', 'pyvenv.cfg')))
    ? ['uv venv -q --allow-existing', `uv pip install -q --python ${python}`]
    : ['python3 -m venv', `${python} -m pip install -q --retries 0`];
  return `{ test -x ${python} || ${make} ${shellWord(`./${venv}`)}; }${targets && ` && ${install} ${targets}`}`;
}
