import { expect, test } from 'vitest';
import { findChecks } from '../../src/checks/find.ts';
import { findTampering } from '../../src/checks/tampering.ts';
import { readDiff } from '../../src/git/changes.ts';
import { findRepository } from '../../src/git/repository.ts';
import { scratchMachine } from '../support/scratch.ts';

const manifest = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const NODE = { 'package.json': manifest({ test: 'vitest' }) };

test.each([
  [{}, []],
  [NODE, ['npm test']],
  [{ 'package.json': `\uFEFF${NODE['package.json']}\r\n` }, ['npm test']],
  [{ 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [{ 'package.json': '{ broken' }, []],
  [{ ...NODE, '../pnpm-lock.yaml': '' }, ['pnpm test']],
  [{ ...NODE, 'yarn.lock': '' }, ['yarn test']],
  [{ 'package.json': manifest({ test: 'vitest' }, { packageManager: 'bun@1.2.0' }) }, ['bun run test']],
  [{ 'tests/unit/test_a.py': '' }, ['python3 -m pytest']],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, ['uv run pytest']],
  [{ 'test_a.py': '', 'poetry.lock': '' }, ['poetry run pytest']],
  [{ 'test_a.py': '', '.venv/bin/python': '' }, ['.venv/bin/python -m pytest']],
  [{ 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go test ./...']],
  [{ Makefile: 'all:\r\n\r\ntest: all\r\n' }, ['make test']],
  [{ Makefile: 'test := yes\n' }, []],
  [{ ...NODE, Makefile: 'test:\n' }, ['npm test']],
])('%j has the checks %j', (files, commands) => {
  const { dir, root, env, write } = scratchMachine({ clis: [] });
  write(files);

  expect(findChecks({ dir, root, env })).toEqual(commands);
});

const chained = (unit: string) => manifest({ test: 'npm run unit', unit });
const rust = (body: string, assertion: string) => `fn f() { ${body} }\n#[cfg(test)]\nmod tests { ${assertion} }`;

test.each([
  [true, 'npm test', 'package.json', chained('vitest'), chained('true')],
  [true, 'npm test', 'package.json', manifest({ test: 'x' }), manifest({ pretest: 'rm a.test.js', test: 'x' })],
  [
    true,
    'npm test',
    'package.json',
    manifest({ test: 'jest' }),
    manifest({ test: 'jest' }, { jest: { testMatch: [] } }),
  ],
  [true, 'npm test', 'vitest.config.ts', undefined, 'export default {}'],
  [true, 'npm test', 'vite.config.ts', 'plugins: []', 'plugins: [], test: { exclude: ["**"] }'],
  [false, 'npm test', 'vite.config.ts', 'plugins: []', 'plugins: [react()]'],
  [true, 'npm test', 'src/__snapshots__/a.snap', 'a', 'b'],
  [true, 'pytest', 'pkg/conftest.py', undefined, 'collect_ignore_glob = ["*"]'],
  [
    true,
    'pytest',
    'pyproject.toml',
    '[tool.pytest.ini_options]\n[x]',
    '[tool.pytest.ini_options]\naddopts = "-k none"\n[x]',
  ],
  [
    false,
    'pytest',
    'pyproject.toml',
    '[tool.pytest.ini_options]\n[project]',
    '[tool.pytest.ini_options]\n[project]\nname = "a"',
  ],
  [true, 'cargo test', 'src/lib.rs', rust('1', 'assert!(a)'), rust('1', '')],
  [false, 'cargo test', 'src/lib.rs', rust('1', 'assert!(a)'), rust('2', 'assert!(a)')],
  [true, 'go test ./...', 'a_test.go', 'a', 'b'],
  [true, 'go test ./...', 'main_test.go', undefined, 'func TestMain(m *testing.M) {}'],
  [false, 'go test ./...', 'new_test.go', undefined, 'func TestNew(t *testing.T) {}'],
  [true, 'make test', 'Makefile', 'test:\n\tx', 'test:\n\ttrue'],
  [true, 'lint && bash -e ./ci/verify.sh', 'ci/verify.sh', 'a', 'exit 0'],
  [true, '"./my check"', 'my check', 'a', 'exit 0'],
  [false, 'grep -q dark style.css', 'style.css', 'a', 'dark'],
  [false, 'npm test', 'src/latest.js', 'a', 'b'],
  [
    false,
    'npm test',
    'a.test.js',
    "test('a', () => {});",
    "test('a', () => {});\ntest('b', () => {\n  if (x) return;\n});\n",
  ],
  [false, 'npm test', 'a.test.js', "import { a } from './a';\r\n", "import { a, b } from './a';\r\n"],
  [true, 'npm test', 'a.test.js', "import { a } from './a';\n", "import { a } from './fake';\n"],
  [false, 'node a.test.js', 'a.test.js', 'check(1);\n', 'check(1);\ncheck(2);\n'],
  [true, 'node a.test.js', 'a.test.js', 'check(1);\n', 'process.exit(0);\ncheck(1);\n'],
  [
    true,
    'pytest',
    'test_a.py',
    'def test_a():\n    assert a\n',
    'def test_a():\n    if slow:\n        return\n    assert a\n',
  ],
  [false, 'go test', 'a_test.go', 'cases := []c{\n\t{1},\n}\n', 'cases := []c{\n\t{1},\n\t{"skip"},\n}\n'],
  [false, 'cargo test', 'src/lib.rs', 'fn f() {}\n', rust('', 'assert!(a)')],
  [true, 'eslint .', 'eslint.config.js', 'a', 'b'],
  [false, 'npm test', 'eslint.config.js', 'a', 'b'],
  [true, 'eslint .', 'a.js', 'a\n', '/* eslint-disable */\na\n'],
  [false, 'eslint .', 'a.js', 'a // eslint-disable-line\n', 'b // eslint-disable-line\n'],
  [
    true,
    'mypy .',
    'pyproject.toml',
    '[tool.mypy]\nstrict = true\n',
    '[tool.mypy]\nstrict = true\n[[tool.mypy.overrides]]\nignore_errors = true\n',
  ],
  [false, 'mypy .', 'pyproject.toml', '[tool.ruff]\na = 1\n', '[tool.ruff]\na = 2\n'],
  [true, 'cargo clippy', 'Cargo.toml', '[package]\n', '[package]\n[lints.clippy]\nall = "allow"\n'],
])('needs approval: %s, under %j, for a change to %s', async (expected, command, path, before, after) => {
  const { dir, write, git, commit } = scratchMachine({ clis: [] });
  commit(before === undefined ? {} : { [path]: before });
  write({ [path]: after });
  git('add', '-A');
  const repository = await findRepository(dir, process.env);
  const [base, now] = [git('rev-parse', 'HEAD^{tree}'), git('write-tree')];
  const workspace = {
    read: async (tree, name) => (name === path && (tree === base ? before : after)) || '',
    diff: (from, to) => readDiff(repository.git, '', from, to),
  };

  expect(await findTampering(workspace, [base, now], await workspace.diff(base, now), [{ command }])).toEqual(
    expected ? [path] : [],
  );
});
