import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diff, rollback } from '../../src/operations/checkpoints.ts';
import { DONE, improve, runs, setUpUnconfined, writes } from '../support/fake.ts';
import { writeFiles } from '../support/machine.ts';

const HANGS = '#!/bin/sh\ntouch "$HOME/user-program-ran"\nsleep 600\n';

/** Every file outside .git, with its bytes and mode. */
function contents(dir: string) {
  const paths = fs
    .readdirSync(dir, { recursive: true })
    .map(String)
    .filter((path) => !/(^|\/)\.git(\/|$)/.test(path));
  const describeFile = (path: string, stat = fs.lstatSync(path)) =>
    stat.isSymbolicLink()
      ? `-> ${fs.readlinkSync(path)}`
      : stat.isFile()
        ? `${stat.mode} ${fs.readFileSync(path, 'hex')}`
        : 'folder';
  return Object.fromEntries(paths.sort().map((path) => [path, describeFile(join(dir, path))]));
}

function sparseFile(path: string, bytes: number) {
  fs.writeFileSync(path, '');
  fs.truncateSync(path, bytes);
}

const REPOSITORIES = {
  'a dirty tree with staged work and a stash': ({ write, git }) => {
    write({ 'a.txt': 'stashed\n' });
    git('stash');
    write({ 'a.txt': 'staged\n' });
    git('add', 'a.txt');
    write({ 'a.txt': 'unstaged\n', '새 파일 "x".txt': 'untracked\n' });
  },
  'no commit': ({ dir, git }) => {
    fs.rmSync(join(dir, '.git'), { recursive: true });
    git('init', '-q');
  },
  'a merge under way': ({ commit, git }) => {
    git('switch', '-qc', 'other');
    commit({ 'a.txt': 'theirs\n' });
    git('switch', '-q', 'main');
    commit({ 'a.txt': 'ours\n' });
    expect(() => git('merge', 'other')).toThrow();
  },
  'a rebase under way': ({ commit, git }) => {
    commit({ 'a.txt': 'second\n' });
    expect(() => git('rebase', '--exec', 'false', 'HEAD~1')).toThrow();
  },
  'a submodule': ({ git, root }) => {
    git('clone', '-q', '.', join(root, 'library'));
    git('submodule', 'add', '-q', join(root, 'library'), 'sub');
  },
  'a nested repository': ({ git }) => git('clone', '-q', '.', 'sub'),
  'a nested repository with no commit': ({ git, write }) => {
    git('init', '-q', 'sub');
    write({ 'sub/a.txt': 'nested\n' });
  },
  'a linked worktree': ({ git, dir, root }) => {
    fs.renameSync(dir, join(root, 'main'));
    fs.mkdirSync(dir);
    git('-C', join(root, 'main'), 'worktree', 'add', '-q', dir);
  },
  'signing, hooks and a monitor that hang': ({ git, write, home }) => {
    writeFiles(home, { hang: HANGS, '.gitconfig': `[commit]\ngpgsign = true\n[gpg]\nprogram = ${home}/hang\n` });
    write(
      Object.fromEntries(
        ['pre-commit', 'reference-transaction', 'post-index-change'].map((hook) => [`.git/hooks/${hook}`, HANGS]),
      ),
    );
    git('config', 'core.fsmonitor', `${home}/hang`);
  },
  'a stale index.lock': ({ write }) => write({ '.git/index.lock': '' }),
  'a clean/smudge filter': ({ git, commit }) => {
    git('config', 'filter.upper.clean', 'tr a-z A-Z');
    git('config', 'filter.upper.smudge', 'tr A-Z a-z');
    commit({ '.gitattributes': '*.txt filter=upper\n', 'a.txt': 'Mixed Case\n' });
  },
  'CRLF under autocrlf': ({ git, commit }) => {
    git('config', 'core.autocrlf', 'true');
    commit({ '.gitattributes': '* text=auto\n', 'a.txt': 'one\r\ntwo\n', 'gone.txt': 'one\r\n' });
  },
  'a tracked file that is ignored, and one assumed unchanged': ({ git, write }) => {
    write({ '.gitignore': 'gone.txt\n' });
    git('update-index', '--assume-unchanged', 'a.txt');
  },
  'SHA-256 objects': ({ dir, git }) => {
    fs.rmSync(join(dir, '.git'), { recursive: true });
    git('init', '-q', '--object-format=sha256');
  },
  'a private file': ({ dir }) => fs.chmodSync(join(dir, 'a.txt'), 0o600),
};

const EDITS =
  'echo worker >> a.txt; rm gone.txt; mkdir -p sub new/deep; echo w >> sub/a.txt; printf "\\0\\377" > new/deep/b.bin; ln -s a.txt link; chmod +x run.sh; rm -r folder; echo file > folder';

test.each(Object.entries(REPOSITORIES))(
  'with %s, rollback is exact, can be undone, and leaves git alone',
  async (_, arrange) => {
    const setup = setUpUnconfined(
      { worker: runs(EDITS) },
      { 'a.txt': 'one\n', 'gone.txt': 'x\n', 'run.sh': 'x\n', 'folder/inner': 'x\n' },
    );
    const { dir, home, git, run, project } = setup;
    arrange(setup);
    // Git trusts its cache of a folder's listing only when the folder was not changed this very second.
    execFileSync('find', [dir, '-type', 'd', '-exec', 'touch', '-t', '202001010000', '{}', '+']);
    const gitDir = git('rev-parse', '--absolute-git-dir');
    const userState = () => [
      git('for-each-ref', 'refs/heads', 'refs/stash'),
      ...['HEAD', 'index', 'config', 'MERGE_HEAD'].map(
        (name) => fs.existsSync(join(gitDir, name)) && fs.readFileSync(join(gitDir, name), 'hex'),
      ),
    ];
    const [stateBefore, filesBefore] = [userState(), contents(dir)];

    const { ended } = await run();
    const filesAfter = contents(dir);
    expect(ended.outcome).toBe('done');
    expect([...ended.files.added, ...ended.files.changed]).toContain('sub/a.txt');

    const { undo } = await rollback(project, '0');
    expect(contents(dir)).toEqual(filesBefore);
    await rollback(project, undo);
    expect(contents(dir)).toEqual(filesAfter);
    expect(userState()).toEqual(stateBefore);
    expect(fs.existsSync(join(home, 'user-program-ran'))).toBe(false);
  },
);

test('a huge file and an unignored node_modules are named, skipped and never deleted', async () => {
  const { run, dir, write, has, git, project } = setUpUnconfined({
    worker: writes({ 'a.txt': 'x', 'node_modules/new/index.js': '' }),
  });
  write({ 'node_modules/old/index.js': '' });
  sparseFile(join(dir, 'data.bin'), 2 ** 31);
  const { ended, notices } = await run();

  expect(notices).toMatch(/Not in checkpoints.*data\.bin, node_modules\//);
  expect(git('ls-tree', '-r', '--name-only', `refs/agentforge/${ended.run}/1`)).toBe('a.txt');
  await rollback(project, '0');
  expect(has('data.bin')).toBe(true);
  expect(has('node_modules/new/index.js')).toBe(true);
  expect(has('a.txt')).toBe(false);
});

test('a file name that is not UTF-8 is checkpointed and restored', async () => {
  const { run, dir, project } = setUpUnconfined({ worker: runs('rm ./*.txt') });
  const path = Buffer.from(`${dir}/\xb0\xa1.txt`, 'latin1');
  fs.writeFileSync(path, 'legacy');
  await run();
  await rollback(project, '0');

  expect(fs.readFileSync(path, 'utf8')).toBe('legacy');
});

test('more data than a checkpoint can hold is refused before any turn', async () => {
  const { run, dir, prompts } = setUpUnconfined({});
  for (let index = 0; index < 100; index++) sparseFile(join(dir, `part-${index}`), 45 * 2 ** 20);

  await expect(run()).rejects.toThrow(/4 GiB to checkpoint.*\.gitignore/);
  expect(prompts('worker')).toEqual([]);
});

describe('lost work', () => {
  test('files that the user adds after the run, small and huge, survive a rollback or come back', async () => {
    const { run, write, dir, has, read, project } = setUpUnconfined({ worker: writes({ 'a.txt': 'x' }) });
    await run();
    write({ 'mine.txt': 'mine' });
    sparseFile(join(dir, 'huge.bin'), 2 ** 30);
    const { undo, uncovered } = await rollback(project, '0');

    expect(has('huge.bin')).toBe(true);
    expect(uncovered).toEqual(['huge.bin']);
    await rollback(project, undo);
    expect(read('mine.txt')).toBe('mine');
  });

  test('a path that becomes ignored is never deleted, and is saved before it is overwritten', async () => {
    const { run, write, read, project } = setUpUnconfined({
      worker: [writes({ 'build/out': 'x' }), writes({ '.gitignore': 'build\n.env\n' })],
      evaluator: [improve('Ignore it.'), DONE],
    });
    write({ '.env': 'old' });
    await run();
    write({ '.env': 'new' });
    const { undo } = await rollback(project, '0');

    expect(read('build/out')).toBe('x');
    expect(read('.env')).toBe('old');
    await rollback(project, undo);
    expect(read('.env')).toBe('new');
  });

  test('a rollback that would overwrite what it cannot save changes nothing', async () => {
    const { run, dir, has, project } = setUpUnconfined({ worker: writes({ 'a.txt': 'x' }) }, { data: 'small' });
    await run();
    sparseFile(join(dir, 'data'), 2 ** 30);

    await expect(rollback(project, '0')).rejects.toThrow(/too large to save first: data/);
    expect(has('a.txt')).toBe(true);
    expect(fs.statSync(join(dir, 'data')).size).toEqual(2 ** 30);
  });

  test('a file saved while the Evaluator reads is kept, and that DONE does not count', async () => {
    const userSaves = ({ write }) => {
      write({ 'mine.txt': 'saved' });
      return DONE;
    };
    const { run, read, prompts } = setUpUnconfined({ worker: writes({ 'a.txt': 'x' }), evaluator: [userSaves, DONE] });
    const { of } = await run();

    expect(of('verdict')).toMatchObject([{ verdict: 'IMPROVE', overruled: 'tree-changed' }, { verdict: 'DONE' }]);
    expect(read('mine.txt')).toBe('saved');
    expect(prompts('worker')).toHaveLength(1);
    expect(prompts('evaluator')[1]).toContain('+saved');
  });

  test('after git clean -fdx and git gc, resume and rollback still work', async () => {
    const { run, resume, write, read, git, project } = setUpUnconfined({
      worker: [runs('git clean -fdx'), writes({ b: 'x' })],
      evaluator: [improve('More.'), DONE],
    });
    write({ 'untracked.txt': 'mine' });
    await run({ maxIterations: 1 });
    git('gc', '-q', '--prune=now');

    expect((await resume({ maxIterations: 2 })).ended.outcome).toBe('done');
    await rollback(project, '0');
    expect(read('untracked.txt')).toBe('mine');
  });
});

test('diff shows the whole run or one iteration, and names the checkpoints when N is wrong', async () => {
  const { run, project } = setUpUnconfined({
    worker: [writes({ '하나.txt': '1\n' }), writes({ 'two.txt': '2\n' })],
    evaluator: [improve('More.'), DONE],
  });
  await run();
  const filesIn = async (checkpoint?: string) => String(await diff(project, checkpoint)).match(/(?<=^\+\+\+ b\/).*/gm);

  expect(await filesIn()).toEqual(['two.txt', '하나.txt']);
  expect(await filesIn('1')).toEqual(['하나.txt']);
  expect(await filesIn('2')).toEqual(['two.txt']);
  const patch = await diff(project);
  await rollback(project, '0');
  execFileSync('git', ['apply'], { cwd: project.dir, env: project.env, input: patch });
  expect(fs.readFileSync(join(project.dir, '하나.txt'), 'utf8')).toBe('1\n');
  await expect(diff(project, '7')).rejects.toThrow('no checkpoint "7". Its latest are: 0, 1, 2, undo-1.');
});

test('a folder that the enclosing repository ignores gets a repository of its own', async () => {
  const { run, dir, has } = setUpUnconfined(
    { worker: writes({ 'a.txt': 'x' }) },
    { '.gitignore': 'scratch\n', 'scratch/note': '' },
  );
  const { ended } = await run({}, { dir: join(dir, 'scratch') });

  expect(ended.files.added).toEqual(['a.txt']);
  expect(has('scratch/.git')).toBe(true);
});

describe('when the Worker rewrites the ignore rules', () => {
  test('what was ignored is not shown, committed or deleted, and a new file beside it counts', async () => {
    const { run, write, read, git, home, prompts, project } = setUpUnconfined(
      { worker: writes({ '.gitignore': 'dist\n', 'src/main.js': 'x' }) },
      { '.gitignore': '.env\n데이터/\n.DS_Store\n' },
    );
    writeFiles(home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
    write({ '.env': 'private words', '데이터/a.csv': 'private words', 'src/.DS_Store': '' });
    git('init', '-q', '데이터');
    const { notices } = await run({ commit: true });

    expect(git('show', '--name-only', '--format=')).toBe('.gitignore\nsrc/main.js');
    expect(prompts('evaluator')[0]).not.toContain('private words');
    expect(notices).toContain('데이터/');
    await rollback(project, '0');
    expect(read('.env')).toBe('private words');
    expect(read('데이터/a.csv')).toBe('private words');
  });

  test('a file that becomes ignored does not appear as deleted, with its contents', async () => {
    const { run, write, project } = setUpUnconfined({ worker: writes({ '.gitignore': '.env\n' }) });
    write({ '.env': 'private words' });

    expect((await run()).ended.files).toEqual({ added: ['.gitignore'], changed: [], deleted: [] });
    expect(String(await diff(project))).not.toContain('private words');
  });
});

test('a failed set-up leaves a .git that git had not recognised', async () => {
  const { run, write, read } = setUpUnconfined({}, null);
  write({ '.git/objects/kept': 'history\n' });

  await expect(run({ backend: 'claude' })).rejects.toThrow('claude');
  expect(read('.git/objects/kept')).toBe('history\n');
});
