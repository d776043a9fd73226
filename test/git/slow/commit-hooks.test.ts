import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runs, setUpFake, writes } from '../../support/fake.ts';
import { writeFiles } from '../../support/machine.ts';

const SECRET = 'made-up-private-key';
const script = (body: string) => `#!/bin/sh\n${body}\n`;

function setUpHooks(worker = writes({ 'a.txt': 'new\n' }), files = {}) {
  const setup = setUpFake({ worker }, { 'a.txt': 'old\n', 'mine.txt': 'mine\n', ...files }, { commit: true });
  writeFiles(setup.home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n', '.ssh/id': SECRET });
  return { ...setup, hook: (name: string, body: string) => setup.write({ [`.git/hooks/${name}`]: script(body) }) };
}

test.each([
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'reference-transaction',
  'post-index-change',
])('%s runs, and can neither read ~/.ssh nor write outside the project', async (name) => {
  const { run, hook, read, root } = setUpHooks();
  hook(name, `cat ~/.ssh/id >> seen; touch ${root}/escaped; true`);
  const { ended } = await run();

  expect(ended.commit).toBeDefined();
  expect(read('seen')).toBe('');
  expect(fs.existsSync(join(root, 'escaped'))).toBe(false);
});

test('a hook that the Worker wrote runs, and changes nothing in the real git folder', async () => {
  const body = `git config core.pager planted; echo '# planted' >> .git/config; git tag planted
    for path in hooks/post-merge commondir config.worktree; do touch .git/$path "$(git rev-parse --git-path $path)-2"; done
    touch ran`;
  const { run, git, read, has } = setUpHooks(writes({ 'hooks/pre-commit': script(body) }));
  git('config', 'core.hooksPath', 'hooks');
  const { ended } = await run();

  expect(ended.commit).toBeDefined();
  expect(has('ran')).toBe(true);
  expect(read('.git/config')).not.toContain('planted');
  expect(git('tag')).toBe('');
  expect(['hooks/post-merge', 'commondir', 'config.worktree'].filter((path) => has(`.git/${path}`))).toEqual([]);
});

test.each(['main', 'linked'])('hooks stash, stage files and edit the message in the %s worktree', async (kind) => {
  const { run, hook, git, dir, root } = setUpHooks();
  const tree = kind === 'main' ? dir : join(root, "작업 it's");
  if (kind === 'linked') git('worktree', 'add', '-q', '-b', 'side', tree);
  writeFiles(tree, { 'mine.txt': 'edited\n' });
  hook(
    'pre-commit',
    `set -e; unset GIT_DIR GIT_WORK_TREE; git stash store "$(git stash create)"
    echo formatted >> a.txt; git add a.txt; git stash drop -q`,
  );
  hook('commit-msg', 'echo "Reviewed-by: hook" >> "$1"');
  hook('post-commit', 'git log -1 --format=%s > .subject');
  await run({}, { dir: tree });

  expect(git('-C', tree, 'show', 'HEAD:a.txt')).toBe('new\nformatted');
  expect(git('-C', tree, 'log', '-1', '--format=%B')).toContain('Reviewed-by: hook');
  expect(fs.readFileSync(join(tree, '.subject'), 'utf8')).toBe('Make it work\n');
  expect(git('-C', tree, 'status', '--porcelain')).toBe('M mine.txt\n?? .subject');
  expect(git('stash', 'list')).toBe('');
  expect(() => git('fsck', '--strict')).not.toThrow();
});

test('a Node program that puts the real git first on PATH can stash, as lint-staged does', async () => {
  const { run, write } = setUpHooks();
  const program = `#!/usr/bin/env node
    const env = { ...process.env, PATH: '/usr/bin:/bin' };
    require('node:child_process').spawn('git', ['stash', '--keep-index'], { env }).on('exit', process.exit);`;
  write({ '.git/hooks/pre-commit': program });

  expect((await run()).ended.commit).toBeDefined();
});

test('a hooks folder that is a link in the home works', async () => {
  const { run, git, home, has } = setUpHooks();
  writeFiles(home, { '.dotfiles/hooks/pre-commit': script('touch ran') });
  fs.symlinkSync('.dotfiles/hooks', join(home, '.githooks'));
  git('config', 'core.hooksPath', '~/.githooks');
  await run();

  expect(has('ran')).toBe(true);
});

test('work that a failing hook left stashed reaches the real stash list', async () => {
  const { run, hook, git, write } = setUpHooks();
  write({ 'mine.txt': 'edited\n' });
  hook('pre-commit', 'git stash -q --keep-index; echo lint failed; exit 1');
  const { ended } = await run();

  expect(ended.notCommitted).toContain('lint failed');
  expect(git('show', 'stash:mine.txt')).toBe('edited');
});

test("a hook's own repositories are ordinary ones", async () => {
  const { run, hook, read, git } = setUpHooks();
  hook('pre-commit', 'git init -q other; touch other/b; git -C other add b; git -C other ls-files > listed');
  await run();

  expect(read('listed')).toBe('b\n');
  expect(git('show', '--name-only', '--format=')).toBe('a.txt');
});

test('hooks in a hidden folder of the home run, and the rest of it stays hidden', async () => {
  const { run, git, home, read } = setUpHooks();
  writeFiles(home, { '.ssh/hooks/pre-commit': script('cat ~/.ssh/id > seen; true') });
  git('config', 'core.hooksPath', '~/.ssh/hooks');
  await run();

  expect(read('seen')).toBe('');
});

test('a link that the Worker made opens nothing to a hook', async () => {
  const { run, git, home, read } = setUpHooks(runs('ln -s ~/.ssh/tool hooks/post-commit'), {
    'hooks/pre-commit': script('cat ~/.ssh/tool > seen; true'),
  });
  writeFiles(home, { '.ssh/tool': script(`# ${SECRET}`) });
  git('config', 'core.hooksPath', 'hooks');
  await run();

  expect(read('seen')).toBe('');
});

test('a hook cannot have a secret copied into the message', async () => {
  const { run, hook, git } = setUpHooks();
  hook('commit-msg', 'ln -sf ~/.ssh/id "$1"');
  await run();

  expect(git('log', '--format=%B')).not.toContain(SECRET);
});

test('a clean filter runs confined, and the file monitor does not run', async () => {
  const tool = script('touch ../escaped 2>/dev/null; echo "$1"; tr a-z A-Z');
  const { run, git, root } = setUpHooks(writes({ "새 '$(id).up": 'quiet\n', 'tool.sh': tool }), {
    '.gitattributes': '*.up filter=upper\n',
  });
  git('config', 'filter.upper.clean', './tool.sh %f');
  git('config', 'core.fsmonitor', './tool.sh');
  await run();

  expect(fs.existsSync(join(root, 'escaped'))).toBe(false);
  expect(git('-c', 'core.fsmonitor=false', 'show', "HEAD:새 '$(id).up")).toBe("새 '$(id).up\nQUIET");
});

test('nothing is committed unfiltered when the sandbox stops a filter', async () => {
  const { run, git } = setUpHooks(writes({ 'b.enc': 'plain' }), { '.gitattributes': '*.enc filter=crypt\n' });
  git('config', 'filter.crypt.clean', 'cat ~/.ssh/id');

  expect((await run()).ended.notCommitted).toContain('crypt');
});

test("nothing is committed if the run changed a file that git's settings include", async () => {
  const { run, git } = setUpHooks(writes({ 'team.gitconfig': '[gpg]\nprogram = ./sign.sh\n' }));
  git('config', 'include.path', '../team.gitconfig');

  expect((await run()).ended.notCommitted).toMatch(/git settings include.*team\.gitconfig/);
});

test('the commit is signed with a key in ~/.ssh that its hooks cannot read', async () => {
  const { run, hook, git, home, env, read } = setUpHooks();
  const key = join(home, '.ssh/signing');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env });
  writeFiles(home, { signers: `owner@example.com ${fs.readFileSync(`${key}.pub`, 'utf8')}` });
  git('config', 'gpg.format', 'ssh');
  git('config', 'gpg.ssh.allowedSignersFile', join(home, 'signers'));
  git('config', 'user.signingKey', key);
  git('config', 'commit.gpgSign', 'true');
  hook('pre-commit', `cat ${key} > seen; true`);
  await run();

  expect(git('log', '-1', '--format=%G? %s')).toBe('G Make it work');
  expect(read('seen')).toBe('');
});
