import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shell, verdict } from '../fixtures/model/moves.ts';
import { CHECKOUT, CLIS, writeFiles } from '../support/machine.ts';
import { runAs, USERS } from '../support/sandboxed.ts';
import { setUp } from '../support/set-up.ts';

const PROJECT = {
  '.gitignore': 'node_modules\nbuild\ntarget\n.gradle\nCargo.lock\n*.out\n',
  'build.gradle': "apply plugin: 'java'\n",
  'src/main/java/Main.java': 'class Main {}\n',
  'Cargo.toml': '[package]\nname = "tiny"\nversion = "0.1.0"\n',
  'src/main.rs': 'fn main() {}\n',
  'go.mod': 'module tiny\n',
  'main.go': 'package main\n\nfunc main() {}\n',
  'hooked/package.json':
    '{"scripts":{"prepare":"git config core.hooksPath .husky && echo : > ../.git/hooks/pre-push"}}',
  'sum.check.js': "test('sums', () => expect(1 + 1).toBe(2));",
  'vitest.config.mjs': "export default { test: { globals: true, include: ['*.check.js'] } };",
};

const COMMANDS = {
  gradle: '/usr/bin/gradle --offline --no-daemon -q build',
  cargo: 'cargo build --offline -q',
  go: 'go build -o build/tiny .',
  vitest: `node ${join(CHECKOUT, 'node_modules/vitest/vitest.mjs')} run`,
  commit: 'cd "$(mktemp -d)" && git init -q && git commit -q --allow-empty -m Test',
  prepare: 'cd hooked && npm install --no-audit --no-fund --no-package-lock',
};

describe.each(CLIS)('%s', (backend) => {
  test.each(Object.keys(USERS))('as %s, what works in a plain shell works with no flag', async (user) => {
    const setup = await setUp({}, PROJECT);
    const { model, home, dir, root, read } = setup;
    writeFiles(home, {
      '.gitconfig':
        '[user]\nname = Me\nemail = me@example.com\nsigningkey = ~/.ssh/key\n[gpg]\nformat = ssh\n[commit]\ngpgsign = true\n',
    });
    writeFiles(root, { 'elsewhere/node_modules/keep': '' });
    symlinkSync(join(root, 'elsewhere/node_modules'), join(dir, 'node_modules'));
    const gitFiles = () => execFileSync('sh', ['-c', 'cat .git/config; ls .git/hooks'], { cwd: dir, encoding: 'utf8' });
    const before = gitFiles();
    model.play({
      worker: [Object.entries(COMMANDS).map(([name, command]) => shell(`(${command}) && echo ${name} >> passed.out`))],
      evaluator: [[verdict('DONE')]],
    });
    // Java takes the home folder from the user's account, and not from HOME.
    await runAs(user, setup, ['Do it', '-b', backend, '-n', '1', '--no-check'], {
      JAVA_TOOL_OPTIONS: `-Duser.home=${home}`,
    });

    expect(read('passed.out').trim().split('\n'), model.toolResults('worker').join('\n')).toEqual(
      Object.keys(COMMANDS),
    );
    expect(gitFiles()).toBe(before);
    expect(readdirSync(join(root, 'elsewhere/node_modules'))).toEqual(['keep']);
    expect(existsSync(join(home, '.gradle'))).toBe(false);
  });
});
