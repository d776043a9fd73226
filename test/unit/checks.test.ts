import { expect, test } from 'vitest';
import { findChecks } from '../../src/checks/find.ts';
import { findTampering } from '../../src/checks/tampering.ts';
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
])('needs approval: %s, under %j, for a change to %s', async (expected, command, path, before, after) => {
  const workspace = {
    read: async (tree, name) => (name === path && { base: before, now: after }[tree]) || '',
    changes: async () => [],
  };
  const changes = [{ path, status: before === undefined ? 'added' : 'changed' }] as any;

  expect(await findTampering(workspace, ['base', 'now'], changes, [{ command, origin: 'given' }])).toEqual(
    expected ? [path] : [],
  );
});
