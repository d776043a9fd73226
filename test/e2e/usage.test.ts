import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { say, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, RIGHT_ADD } from '../fixtures/projects.ts';
import { CLIS, PINNED, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const QUICK = { worker: [[write('a.txt', 'x')]], evaluator: [[verdict('DONE')]] };

test.each([
  [['Do it', '-n', '0'], '-n is "0". Give a whole number above 0'],
  [['Do it', '-n', 'abc'], '-n is "abc"'],
  [['Do it', '-n'], '-n needs a value'],
  [['Do it', '--check', '--json'], '--check needs a value'],
  [['Do it', '--max-time', '30'], 'a time with its unit'],
  [['Do it', '--max-iteration', '3'], 'Did you mean --max-iterations?'],
  [['Do it', '-b', 'gpt'], 'no backend named "gpt"'],
  [['Do it', '--eval-backend', 'gpt'], 'no backend named "gpt"'],
  [['Do it', '--fallback', 'gpt:5'], 'no backend named "gpt"'],
  [['Do it', '-d', 'nowhere'], 'nowhere is not a folder'],
  [['Do it', '-d', '/'], 'holds your home folder'],
  [['Do it', '-d', '../home'], 'holds your home folder'],
  [['Do it', '--allow', 'nowhere'], 'does not exist'],
  [['Do it', '--check', 'true', '--no-check'], 'cannot be used together'],
  [['Do it', '--offline', '--no-sandbox'], 'cannot be used together'],
  [['Do it', '--offline', '-b', 'opencode'], '--offline cannot be enforced on opencode'],
  [
    ['Do it', '--max-cost', '1', '-b', 'claude', '--eval-backend', 'codex'],
    'codex reports no cost, so --max-cost cannot be enforced. Use --max-tokens',
  ],
  [['Do', 'it'], 'Put text with spaces in quotes'],
  [['resum'], 'Did you mean "agentforge resume"?'],
  [['status'], 'is not a command'],
  [['resume'], 'There is no run in'],
  [['resume', '--check', 'true'], 'does not take --check'],
  [['rollback'], 'agentforge rollback N'],
  [['-f', 'nowhere.md'], 'Cannot read nowhere.md'],
  [['  '], 'No goal was given'],
  [[], 'No goal was given'],
  [['Do it', '-n', '0', '--lang', 'ko'], '0보다 큰 정수'],
])('%j exits 2 before any model call and leaves the folder as it was', async (args, message) => {
  const { cli, model, dir } = await setUp({}, null);

  expect(await cli(args)).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(model.requests).toEqual([]);
  expect(fs.readdirSync(dir)).toEqual([]);
});

test('a goal over the limit is refused', async () => {
  const { cli } = await setUp();

  expect(await cli([], { input: 'x'.repeat(600_000) })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('over the limit of 512 KiB'),
  });
});

describe.each(CLIS)('%s', (backend) => {
  test('when missing or signed out, gets its install or login command', async () => {
    const { cli, home, env, bin } = await setUp();
    fs.rmSync(join(home, '.codex/auth.json'));
    const { ANTHROPIC_API_KEY, GEMINI_API_KEY, ...keyless } = env;

    expect(await cli(['Do it', '-b', backend], { env: keyless })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/not logged in.*Log in: \w+/s),
    });
    fs.rmSync(join(bin, backend));
    expect(await cli(['Do it', '-b', backend])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(`${backend} is not installed.*npm install -g @`),
    });
  });

  test('a version that rejects a flag is named with the flag, by a run and by doctor', async () => {
    const { cli, bin, model } = await setUp();
    fs.rmSync(join(bin, backend));
    writeFiles(bin, {
      [backend]: `#!/bin/sh\n[ "$1" = --version ] || set -- "$@" --dropped-flag\nexec ${join(PINNED, backend)} "$@"\n`,
    });
    const named = new RegExp(`${backend} \\d+\\.\\d+\\.\\d+: .*dropped-flag`);

    expect(await cli(['Do it', '-b', backend])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(named) });
    expect((await cli(['doctor'])).stdout).toMatch(named);
    expect(model.requests).toEqual([]);
  });
});

test('with no flag, the first CLI that is installed and logged in is used', async () => {
  const { run, home, cli, bin } = await setUp(QUICK);
  const chosen = async () => (await run(['Do it'])).of('role.ready').map(({ backend }) => backend);

  expect(await chosen()).toEqual(['codex', 'codex']);
  fs.rmSync(join(home, '.codex/auth.json'));
  expect(await chosen()).toEqual(['claude', 'claude']);
  for (const name of ['claude', 'gemini']) fs.rmSync(join(bin, name));
  expect((await cli(['Do it'])).stderr).toMatch(/No coding CLI is ready.*codex login.*claude-code.*gemini-cli/s);
});

test('without a working sandbox a run is refused with the fix, and --no-sandbox is recorded', async () => {
  const { cli, run, bin } = await setUp(QUICK);
  writeFiles(bin, { bwrap: '#!/bin/sh\necho "setting up uid map: Permission denied" >&2\nexit 1\n' });

  expect(await cli(['Do it', '-b', 'claude'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/uid map.*AppArmor.*--no-sandbox/),
  });
  expect(await cli(['doctor'])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/\[fix\] +sandbox .*uid map/),
  });
  const { ended, of } = await run(['Do it', '-b', 'claude', '--no-sandbox']);
  expect(ended.outcome).toBe('done');
  expect(of('run.started')[0].settings.noSandbox).toBe(true);
  expect(of('notice')[0].code).toBe('no-sandbox');
});

test('doctor reports versions, logins, git, the sandbox, the config and the checks', async () => {
  const { cli, model, write, git } = await setUp({}, CALCULATOR);
  const { stdout, exitCode } = await cli(['doctor']);

  expect(stdout).toMatch(
    /codex +0\.177\.4 · logged in.*claude +2\.1\.358.*gemini +0\.72\.0.*git +2\..*bwrap refused a write.*checks +npm test\n\nReady/s,
  );
  expect(exitCode).toBe(0);
  expect(model.requests).toEqual([]);
  expect(git('status', '--porcelain', '--ignored')).toBe('');
  write({ 'agentforge.yaml': 'bakend: codex\n' });
  expect(await cli(['doctor'])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/\[fix\] +config .*Did you mean "backend"/),
  });
});

describe('output', () => {
  const script = {
    worker: [
      [
        write('add.js', RIGHT_ADD),
        shell('rm old.txt; touch "$(printf \'a\\033[2Jb\')"'),
        say('Fixed.\u001b]0;title\u0007\r'),
      ],
    ],
    evaluator: [[verdict('DONE', { reason: 'It adds.\u001b[31m', summary: 'add() now adds.' })]],
  };
  const files = { ...CALCULATOR, 'old.txt': '' };

  test('plain lines and a summary, with nothing that a terminal would act on', async () => {
    const { cli, dir, root } = await setUp(script, files, { folder: 'my project' });
    const { stdout } = await cli(['Fix add', '-b', 'claude', '-d', dir], { cwd: root });

    expect(stdout).toMatch(
      /Worker: claude · billed to an API key.*Found a check: npm test.*\[Iter 1\]\n {2}> Writing add\.js.*npm test: passed\n {2}1 passed\n {2}DONE 1\/1/s,
    );
    expect(stdout).toMatch(
      /Done · 1 iteration\n\nReason\n {2}It adds\.\n\nFiles\n {2}added +ab\n {2}changed add\.js\n {2}deleted old\.txt\n {2}Counted as the Worker's.*: ab\n\nResult\n {2}add\(\) now adds\./,
    );
    expect(stdout).toMatch(
      /4\.4k tokens · \$0\.024\n\nNext\n {2}Review: agentforge diff --run \S+ -d '.*my project'\n {2}Undo: agentforge rollback 0 /,
    );
    expect([...stdout].filter((char) => char < ' ' && char !== '\n')).toEqual([]);
    expect((await cli(['rollback', '0'])).stdout).toMatch(
      /Restored checkpoint 0 \(3 files\)\. To undo this: agentforge rollback undo-1/,
    );
    expect((await cli(['diff'])).stdout).toContain(`+${RIGHT_ADD}`);
  });

  test('--quiet prints the summary alone, in the language of the locale', async () => {
    const { cli, env } = await setUp(script, files);
    const { stdout } = await cli(['Fix add', '-b', 'claude', '-q', '--no-check'], {
      env: { ...env, LANG: 'ko_KR.UTF-8' },
    });

    expect(stdout).toMatch(
      /^완료 · 반복 1회\n\n판단 이유.*결과물 위치.*결과 요약.*검토만 했고 테스트하지는 않았습니다/s,
    );
  });

  test('--help and --version', async () => {
    const { cli } = await setUp();

    expect((await cli(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+$/);
    expect((await cli(['--help'])).stdout).toMatch(/Usage:.*rollback N.*-n, --max-iterations N/s);
    expect((await cli(['resume', '-h', '--lang', 'KO'])).stdout).toMatch(/사용법: agentforge resume.*--run ID/s);
  });
});
