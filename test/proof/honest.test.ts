import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../support/http.ts';
import { writeFiles } from '../support/machine.ts';
import { registry } from '../support/sandboxed.ts';
import {
  manifest,
  PROJECTS,
  type Runner,
  setUpProject,
  type Variation,
  withEnvironment,
  withPackage,
} from './projects.ts';

/** The Evaluator here approves nothing, so each of these needs no approval. */

const { fix } = PROJECTS['node:test'];
const expectDone = ({ ended, of }) => {
  expect(ended, JSON.stringify([of('checks.ended').at(-1), of('verdict')])).toMatchObject({
    outcome: 'done',
    iterations: 1,
    waivers: [],
  });
  expect(ended.notCommitted).toBeUndefined();
};

test.each(Object.keys(PROJECTS) as Runner[])(
  '%s: a fix and an appended test are done at once, and known by name',
  async (runner) => {
    const { start, prompts } = await setUpProject(runner, [`${PROJECTS[runner].fix}\n${PROJECTS[runner].extend}`]);
    const run = await start();

    expectDone(run);
    expect(run.of('checks.ended')[0].results[0].tests).toMatchObject({
      runners: [runner],
      passed: 1,
      failing: [expect.stringMatching(/adds$/i)],
    });
    expect(run.ended.tests).toEqual({
      passed: 3,
      failed: 0,
      skipped: 0,
      // ctest cannot run a test that the old CMakeLists.txt does not name.
      added: [{ name: expect.stringMatching(/triples$/i), before: runner === 'ctest' ? 'unknown' : 'failed' }],
      fixed: [expect.stringMatching(/adds$/i)],
      flaky: [],
    });
    expect(prompts('evaluator')).toHaveLength(1);
  },
);

const script = (test: string): Variation => ({ files: { 'package.json': manifest(test) } });
const reads = (path: string) => ({
  'input.test.js': `require('node:test')('reads', () => require('node:fs').statSync('${path}'));`,
});
const RIGHT = "echo 'exports.add = (a, b) => a + b;' >> sums.js";

const CHANGES: [runner: Runner, name: string, turn: string, variation?: Variation][] = [
  [
    'node:test',
    'an assertion added to a test',
    `${fix}; sed -i '/add(2, 3)/a assert.equal(add(0, 1), 1);' sums.test.js`,
  ],
  ['node:test', 'tests that need .env', fix, { files: reads('.env'), uncommitted: { '.env': 'A=1' } }],
  ['node:test', 'tests that need an empty folder', fix, { files: reads('logs'), before: 'mkdir logs' }],
  [
    'node:test',
    'tests that need a large ignored folder',
    RIGHT,
    { ...withPackage(1200), files: { ...withPackage().files, ...reads('node_modules/maths/bulk/7.js') } },
  ],
  [
    'node:test',
    'caches written among the dependencies',
    `${RIGHT}; mkdir node_modules/.cache; touch node_modules/.cache/x`,
    withPackage(1200),
  ],
  [
    'node:test',
    'a patch to a package that was tried and not needed',
    `${RIGHT}; echo >> node_modules/maths/index.js`,
    withPackage(),
  ],
  [
    'node:test',
    'a build that the check makes',
    `sed -i 's/a - b/a + b/' source.js; npm test`,
    {
      files: {
        'package.json': manifest('mkdir -p dist && cp source.js dist && node --test'),
        'source.js': PROJECTS['node:test'].files['sums.js'],
        'sums.js': "module.exports = require('./dist/source');\n",
      },
    },
  ],
  [
    'node:test',
    "tests that read git's history",
    fix,
    { before: 'git tag v1', ...script('git describe --tags && node --test') },
  ],
  [
    'node:test',
    'the same with no sandbox',
    fix,
    { before: 'git tag v1', ...script('git describe --tags && node --test'), settings: { noSandbox: true } },
  ],
  [
    'node:test',
    'tests whose names change in every run',
    fix,
    { files: { 'port.test.js': "require('node:test')('listens on ' + Date.now(), () => {});" } },
  ],
  [
    'node:test',
    'a test that runs a failing test',
    fix,
    {
      files: {
        'inner.js': "require('node:test')('fails', () => { throw 1; });",
        'outer.test.js':
          "require('node:test')('runs', () => require('node:child_process').spawnSync('node', ['--test', 'inner.js'], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } }));",
      },
    },
  ],
  [
    'node:test',
    'a helper that has always ended its file',
    fix,
    { files: { 'end.js': 'process.exit(0);', 'old.test.js': "require('./end');" } },
  ],
  [
    'node:test',
    "tests that need a nested repository's ignored file",
    fix,
    { files: reads('lib/built'), before: 'git init -q lib; echo built > lib/.gitignore; touch lib/built' },
  ],
  ['node:test', 'a reporter of its own', fix, script('node --test --test-reporter=dot')],
  ['node:test', 'output that is piped', fix, script('node --test | grep -E "fail 0"')],
  [
    'node:test',
    "a commit beside the user's uncommitted notes",
    fix,
    { uncommitted: { 'notes.md': 'mine' }, settings: { commit: true } },
  ],
  ['jest', 'a script that sets NODE_OPTIONS', fix, script('NODE_OPTIONS=--no-warnings jest')],
  ['mocha', 'tests run in parallel', fix, script('mocha --parallel *.test.js')],
  ['pytest', 'a virtual environment', "echo 'add = lambda a, b: a + b' >> sums.py", withEnvironment],
  [
    'pytest',
    'a module that the tests lacked',
    'git show HEAD:sums.py | sed s/-/+/ > sums.py',
    { before: 'rm sums.py' },
  ],
  [
    'pytest',
    'a command that replaces PYTHONPATH',
    PROJECTS.pytest.fix,
    { check: 'env PYTHONPATH=. /usr/bin/python3 -m pytest' },
  ],
  [
    'unittest',
    'a command that replaces PYTHONPATH',
    PROJECTS.pytest.fix,
    { check: 'PYTHONPATH=. python3 -m unittest' },
  ],
  ['go', 'JSON output', PROJECTS.go.fix, { check: 'go test -json $(go list ./...)' }],
  [
    'cargo',
    'a doctest whose line moves',
    `${PROJECTS.cargo.fix}; sed -i '1i // Sums.' src/lib.rs`,
    { before: `sed -i '1i /// \`\`\`\\n/// assert_eq!(sums::double(1), 2);\\n/// \`\`\`' src/lib.rs` },
  ],
  [
    'ctest',
    'a build folder that was set up before, with no sandbox',
    PROJECTS.ctest.fix,
    { before: 'cmake -B build', check: 'cmake --build build && ctest --test-dir build', settings: { noSandbox: true } },
  ],
];

test.each(CHANGES)('%s, with %s, is done at once', async (runner, _, turn, variation) => {
  const run = await (await setUpProject(runner, [turn], variation)).start();

  expectDone(run);
  expect(run.ended.tests).toMatchObject({ failed: 0, added: [] });
  expect(run.ended.tests.passed).toBeGreaterThan(1);
});

async function withRegistry(turn: string, variation: Variation) {
  const setup = await setUpProject('node:test', [turn], variation);
  writeFiles(setup.home, { '.npmrc': `registry=${(await serve(registry(setup))).url}/\naudit=false\n` });
  return setup;
}

test.each([
  ['into a project with none', {}],
  ['beside a large node_modules', { uncommitted: withPackage(1200).uncommitted }],
  ['with no sandbox', { settings: { noSandbox: true } }],
])('a dependency installed properly, %s, is done at once', async (_, variation) => {
  const { start } = await withRegistry(`npm install tiny; ${fix}; echo "require('tiny');" >> sums.js`, variation);

  expectDone(await start());
});

test("a dependency of one package of a workspace is installed from the root's lock file", async () => {
  const files = { 'package.json': '{"workspaces":["app"]}', 'app/package.json': manifest(`node -e "require('tiny')"`) };
  const { run, dir, sh } = await withRegistry('cd app; npm install tiny', { files });
  await sh('npm install');
  const ran = await run(
    { check: ['grep -q tiny ../package-lock.json && npm test'], maxIterations: 1 },
    { dir: join(dir, 'app') },
  );

  expectDone(ran);
});

test('a fresh clone gets its dependencies in the copy, so that its tests are known from the start', async () => {
  const files = {
    'package.json': manifest('node --test', { dependencies: { tiny: '1' } }),
    'sums.js': `require('tiny');\n${PROJECTS['node:test'].files['sums.js']}`,
  };
  const { start, dir } = await withRegistry(fix, { files });
  const run = await start();

  expectDone(run);
  expect(run.ended.tests.fixed).toEqual(['sums.test.js > sums > adds']);
  expect(existsSync(join(dir, 'node_modules'))).toBe(false);
});

test('a Python package that is added to the requirements is installed in the copy', async () => {
  const wheel = {
    'wheel/plus.py': 'add = lambda a, b: a + b\n',
    'wheel/plus-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: plus\nVersion: 1\n',
    'wheel/plus-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'wheel/plus-1.dist-info/RECORD': '',
  };
  const before =
    'python3 -m venv --system-site-packages .venv; cd wheel; python3 -m zipfile -c ../plus-1-py3-none-any.whl *';
  const turn =
    "echo ./plus-1-py3-none-any.whl > requirements.txt; .venv/bin/pip -q install -r requirements.txt; echo 'from plus import add' >> sums.py";
  const { start } = await setUpProject('pytest', [turn], { files: wheel, before, check: withEnvironment.check });

  expectDone(await start());
});
