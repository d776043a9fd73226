import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { type FakeScript, setUpFake } from '../support/fake.ts';
import { CHECKOUT, type Files } from '../support/machine.ts';

/** One small project for each runner. In each, `add` subtracts, so the test "adds" fails, and "doubles" passes. */

export interface Project {
  check: string;
  files: Files;
  /** Shell commands that put `add` right, and that add a function `triple` with a test in the existing file. */
  fix: string;
  extend: string;
  /** The folder that node_modules is a link to. */
  packages?: string;
}

export const manifest = (test: string, more = {}) => JSON.stringify({ name: 'sums', scripts: { test }, ...more });
const IGNORED = { '.gitignore': 'node_modules\n.venv\nbuild\ntarget\ndist\n.env\nCargo.lock\n' };
const fixIn = (path: string) => `sed -i 's/a - b/a + b/' ${path}`;
const append = (path: string, text: string) => `cat >> ${path} <<'END'\n${text}\nEND\n`;

const javascript = (script: string, header: string, packages?: string): Project => ({
  check: 'npm test',
  packages,
  files: {
    ...IGNORED,
    'package.json': manifest(script),
    'sums.js': 'exports.add = (a, b) => a - b;\nexports.double = (a) => a * 2;\n',
    'sums.test.js': `${header}const assert = require('node:assert');
const { add, double } = require('./sums.js');

describe('sums', () => {
  it('adds', () => {
    assert.equal(add(2, 3), 5);
  });
  it('doubles', () => {
    assert.equal(double(2), 4);
  });
});
`,
  },
  fix: fixIn('sums.js'),
  extend: `sed -i 's/{ add, double }/{ add, double, triple }/' sums.test.js
${append('sums.js', 'exports.triple = (a) => a * 3;')}${append('sums.test.js', "it('triples', () => assert.equal(triple(2), 6));")}`,
});

const python = (check: string, tests: string, added: string): Project => ({
  check,
  files: {
    ...IGNORED,
    'sums.py': 'def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n',
    'test_sums.py': tests,
  },
  fix: fixIn('sums.py'),
  extend: append('sums.py', '\n\ndef triple(a):\n    return a * 3') + append('test_sums.py', added),
});

const PINNED = join(CHECKOUT, 'test/fixtures/clis/node_modules');
const JUNIT_SCRIPT = `. ./sums.sh
mkdir -p build; code=0
check() { if [ "$2" = "$3" ]; then echo "<testcase classname='sums' name='$1'/>"; else code=1; echo "<testcase classname='sums' name='$1'><failure message='got $2'/></testcase>"; fi; }
{ echo '<testsuite>'; . ./tests/cases.sh; echo '</testsuite>'; } > build/report.xml
exit $code
`;

export const PROJECTS = {
  'node:test': javascript('node --test', "const { describe, it } = require('node:test');\n"),
  vitest: javascript('vitest --globals', '', join(CHECKOUT, 'node_modules')),
  jest: javascript('jest', '', PINNED),
  mocha: javascript('mocha *.test.js', '', PINNED),
  pytest: python(
    'python3 -m pytest',
    'import sums\n\n\ndef test_adds():\n    assert sums.add(2, 3) == 5\n\n\ndef test_doubles():\n    assert sums.double(2) == 4\n',
    '\n\ndef test_triples():\n    assert sums.triple(2) == 6',
  ),
  unittest: python(
    'python3 -m unittest',
    `import unittest
import sums


class Sums(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(sums.add(2, 3), 5)

    def test_doubles(self):
        self.assertEqual(sums.double(2), 4)
`,
    '\n    def test_triples(self):\n        self.assertEqual(sums.triple(2), 6)',
  ),
  go: {
    check: 'go test ./...',
    files: {
      ...IGNORED,
      'go.mod': 'module sums\n\ngo 1.19\n',
      'sums.go': 'package sums\n\nfunc Add(a, b int) int { return a - b }\n\nfunc Double(a int) int { return a * 2 }\n',
      'sums_test.go': `package sums

import "testing"

func TestAdds(t *testing.T) {
	if Add(2, 3) != 5 {
		t.Fatal("got", Add(2, 3))
	}
}

func TestDoubles(t *testing.T) {
	if Double(2) != 4 {
		t.Fatal("got", Double(2))
	}
}
`,
    },
    fix: fixIn('sums.go'),
    extend:
      append('sums.go', '\nfunc Triple(a int) int { return a * 3 }') +
      append('sums_test.go', '\nfunc TestTriples(t *testing.T) {\n\tif Triple(2) != 6 {\n\t\tt.Fail()\n\t}\n}'),
  },
  cargo: {
    check: 'cargo test',
    files: {
      ...IGNORED,
      'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\n',
      'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 { a - b }
pub fn double(a: i32) -> i32 { a * 2 }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(2, 3), 5);
    }

    #[test]
    fn doubles() {
        assert_eq!(super::double(2), 4);
    }
}
`,
    },
    fix: fixIn('src/lib.rs'),
    extend: `sed -i -e '2a pub fn triple(a: i32) -> i32 { a * 3 }' -e '$d' src/lib.rs
${append('src/lib.rs', '\n    #[test]\n    fn triples() {\n        assert_eq!(super::triple(2), 6);\n    }\n}')}`,
  },
  ctest: {
    check: 'cmake -B build >/dev/null && cmake --build build && ctest --test-dir build',
    files: {
      ...IGNORED,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(sums C)
enable_testing()
foreach(name adds doubles)
  add_executable(\${name} tests/\${name}.c)
endforeach()
add_test(NAME adds COMMAND adds)
add_test(NAME doubles COMMAND doubles)
`,
      'sums.h': 'static int add(int a, int b) { return a - b; }\nstatic int twice(int a) { return a * 2; }\n',
      'tests/adds.c': '#include "../sums.h"\nint main() { return add(2, 3) != 5; }\n',
      'tests/doubles.c': '#include "../sums.h"\nint main() { return twice(2) != 4; }\n',
    },
    fix: fixIn('sums.h'),
    extend:
      append('sums.h', 'static int triple(int a) { return a * 3; }') +
      append('tests/triples.c', '#include "../sums.h"\nint main() { return triple(2) != 6; }') +
      append('CMakeLists.txt', 'add_executable(triples tests/triples.c)\nadd_test(NAME triples COMMAND triples)'),
  },
  junit: {
    check: 'sh run.sh',
    files: {
      ...IGNORED,
      'run.sh': JUNIT_SCRIPT,
      'sums.sh': 'add() { a=$1 b=$2; echo $((a - b)); }\ndouble() { echo $(($1 * 2)); }\n',
      'tests/cases.sh': 'check adds "$(add 2 3)" 5\ncheck doubles "$(double 2)" 4\n',
    },
    fix: fixIn('sums.sh'),
    extend:
      append('sums.sh', 'triple() { echo $(($1 * 3)); }') + append('tests/cases.sh', 'check triples "$(triple 2)" 6'),
  },
} satisfies Record<string, Project>;

export type Runner = keyof typeof PROJECTS;

export interface Variation {
  /** Committed with the project, and written after that commit. */
  files?: Files;
  uncommitted?: Files;
  /** A shell command that the user ran before the run. */
  before?: string;
  check?: string;
  /** The check is left to be found. */
  found?: boolean;
  settings?: object;
}

/** A project, a Worker whose turns are shell commands, and an Evaluator that says DONE to anything. */
export async function setUpProject(
  runner: Runner,
  turns: string[],
  variation: Variation = {},
  script: FakeScript = {},
) {
  const project: Project = PROJECTS[runner];
  const { files, uncommitted = {}, before, check = project.check, found, settings } = variation;
  const sh = (command: string) =>
    execa('sh', ['-ec', command], { cwd: setup.dir, env: setup.env, extendEnv: false, stdin: 'ignore' });
  const worker = turns.map((command) => () => sh(command).then(({ stdout }) => stdout));
  const setup = setUpFake({ worker, ...script }, { ...project.files, ...files });
  setup.git('config', 'user.name', 'Owner');
  setup.git('config', 'user.email', 'owner@example.com');
  setup.write(uncommitted);
  if (project.packages) symlinkSync(project.packages, join(setup.dir, 'node_modules'));
  if (before) await sh(before);
  return {
    ...setup,
    sh,
    check,
    start: (more = {}) => setup.run({ maxIterations: turns.length, check: found ? [] : [check], ...settings, ...more }),
  };
}

/** A package in node_modules that holds the faulty `add`. Past a thousand files, a folder is not saved but shown through a layer. */
export const withPackage = (files = 0): Variation => ({
  files: { 'sums.js': "exports.add = require('maths').add;\nexports.double = (a) => a * 2;\n" },
  uncommitted: {
    'node_modules/maths/package.json': '{"name":"maths","version":"1.0.0"}',
    'node_modules/maths/index.js': 'exports.add = (a, b) => a - b;\n',
    ...Object.fromEntries(Array.from({ length: files }, (_, index) => [`node_modules/maths/bulk/${index}.js`, ''])),
  },
});

const SITE = '$(echo .venv/lib/*/site-packages)';
/** The same in a virtual environment. */
export const withEnvironment: Variation = {
  files: { 'sums.py': 'from maths import add\n\n\ndef double(a):\n    return a * 2\n' },
  before: `python3 -m venv --without-pip --system-site-packages .venv; echo 'add = lambda a, b: a - b' > ${SITE}/maths.py`,
  check: '.venv/bin/python -m pytest',
};
export const patchEnvironment = `sed -i 's/a - b/a + b/' ${SITE}/maths.py`;
