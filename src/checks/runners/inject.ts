import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pytestPlugin from './hooks/agentforge_pytest.py?raw';
import pythonReport from './hooks/agentforge_report.py?raw';
import unittestFollower from './hooks/agentforge_unittest.py?raw';
import jestResults from './hooks/jest-results.cjs?raw';
import launcher from './hooks/launcher.sh?raw';
import nodeReporter from './hooks/node-reporter.mjs?raw';
import preload from './hooks/preload.cjs?raw';
import report from './hooks/report.cjs?raw';
import siteCustomize from './hooks/sitecustomize.py?raw';
import vitestReporter from './hooks/vitest-reporter.mjs?raw';

/** Has runners report each test, through variables alone: those cross scripts and Makefiles, where a flag would not. */

const HOOKS = {
  'preload.cjs': preload,
  'report.cjs': report,
  'node-reporter.mjs': nodeReporter,
  'vitest-reporter.mjs': vitestReporter,
  'jest-results.cjs': jestResults,
  'sitecustomize.py': siteCustomize,
  'agentforge_report.py': pythonReport,
  'agentforge_pytest.py': pytestPlugin,
  'agentforge_unittest.py': unittestFollower,
  ...Object.fromEntries(['node', 'python', 'python3', 'pytest'].map((name) => [`bin/${name}`, launcher])),
};

/** The ways in which our variables can break a command, each by its sign, in the order in which to try their remedies. */
const SIGNS = {
  'extra-destination': /must match the number of specified/,
  'no-node-reporter': /must match the number of specified|--test-reporter\S* is not allowed in NODE_OPTIONS/,
  'no-pytest-plugin': /Error importing plugin "agentforge_pytest"/,
  'no-hooks': /Cannot find module '.*test-hooks|ERR_ACCESS_DENIED/,
};
export type Remedy = keyof typeof SIGNS;

export const remedyFor = (output: string, tried: Remedy[]): Remedy | undefined =>
  (Object.keys(SIGNS) as Remedy[]).find((remedy) => !tried.includes(remedy) && SIGNS[remedy].test(output));

/** Returns their folder, in one that commands can read and not write. */
export function writeHooks(parent: string): string {
  const folder = join(parent, 'test-hooks');
  if (existsSync(folder)) return folder;
  mkdirSync(join(folder, 'bin'), { recursive: true });
  for (const [name, text] of Object.entries(HOOKS)) writeFileSync(join(folder, name), text, { mode: 0o700 });
  return folder;
}

export interface Injection {
  hooks: string;
  reports: string;
  env: NodeJS.ProcessEnv;
  remedies: Remedy[];
  /** The command, and the scripts that it leads to. */
  script: string;
}

function nodeOptions({ hooks, remedies }: Injection): string {
  const toStdout = '--test-reporter-destination=stdout';
  const reporter = [`--test-reporter=${pathToFileURL(join(hooks, 'node-reporter.mjs'))}`, toStdout];
  if (remedies.includes('extra-destination')) reporter.push(toStdout);
  const required = `--require ${JSON.stringify(join(hooks, 'preload.cjs'))}`;
  return [required, ...(remedies.includes('no-node-reporter') ? [] : reporter)].join(' ');
}

export function injectedVariables(injection: Injection): NodeJS.ProcessEnv {
  const { hooks, reports, env, remedies, script } = injection;
  if (remedies.includes('no-hooks')) return {};
  const added = (name: string, value: string, separator = ' '): NodeJS.ProcessEnv => ({
    [name]: env[name] ? env[name] + separator + value : value,
  });
  return {
    AGENTFORGE_REPORTS: reports,
    AGENTFORGE_NODE_OPTIONS: nodeOptions(injection),
    ...added('NODE_OPTIONS', nodeOptions(injection)),
    ...added('PYTHONPATH', hooks, delimiter),
    ...(remedies.includes('no-pytest-plugin')
      ? added('PYTEST_ADDOPTS', JSON.stringify(`--junitxml=${join(reports, 'pytest.xml')}`))
      : added('PYTEST_PLUGINS', 'agentforge_pytest', ',')),
    // Unlike -v, only `go test` takes it.
    ...added('GOFLAGS', '-test.v=true'),
    CTEST_OUTPUT_ON_FAILURE: '1',
    ...(/\b(NODE_OPTIONS|PYTHONPATH)=/.test(script) && { PATH: join(hooks, 'bin') + delimiter + env.PATH }),
  };
}
