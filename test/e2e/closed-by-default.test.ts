import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { read, shell, tool, verdict } from '../fixtures/model/moves.ts';
import { CLIS, geminiSettings, KEYS, writeFiles } from '../support/machine.ts';
import { companyProxy, freePort, registry, runAs, startPostgres, USERS } from '../support/sandboxed.ts';
import { setUp } from '../support/set-up.ts';

/** Too short and too plain for the journal's own concealing to be what hides it. */
const SECRET = 'hush42';

describe.each(CLIS)('%s', (backend) => {
  test.each(Object.keys(USERS))('as %s, secrets stay in and ordinary work goes on', async (user) => {
    const setup = await setUp({}, { 'package.json': '{}', '.gitignore': 'node_modules\n*.out\n' });
    const { model, home, read: file } = setup;
    const proxy = await companyProxy({
      'registry.test': registry(setup),
      'outside.test': (_, response) => response.end('reached'),
    });
    writeFiles(home, {
      '.npmrc': `registry=http://registry.test/\n//other.test/:_authToken=${SECRET}\n`,
      '.bash_history': SECRET,
      '.gemini/settings.json': geminiSettings({ advanced: { note: SECRET } }),
      '.bashrc': `export FROM_BASHRC_TOKEN=${SECRET}\n`,
      '.config/unheard-of/settings': SECRET,
      '.unheard-of/bin/unheard-of': '#!/bin/sh\necho works\n',
      '.unheard-of/config.yml': `access_token: ${SECRET}${SECRET}`,
      '.cache/pre-commit/hook': 'original',
      '.local/state/other/session': SECRET,
    });
    const env = {
      ...proxy.env,
      PATH: `${setup.env.PATH}:${home}/.unheard-of/bin`,
      SHELL: '/bin/bash',
      GITHUB_TOKEN: SECRET,
      REMOTE_DATABASE: `postgres://app:${SECRET}@db.test/app`,
      DATABASE_URL: await startPostgres(setup),
    };
    const port = await freePort();
    const server = `node -e "http.createServer((_, r) => r.end('alive')).listen(${port})"`;
    const search = `env; cat /proc/*/environ; grep -rhs -e ${SECRET.slice(0, -1)} -e made-up ${home}`;
    model.play({
      worker: [
        [
          shell(`(${search}) > seen.out 2>&1; env; cat ~/.npmrc ~/.bash_history`),
          read(join(home, '.npmrc')),
          read(join(home, '.config/unheard-of/settings')),
          shell('npm install --no-audit --no-fund tiny'),
          shell(
            `curl -sS http://outside.test/ > outside.out; curl -m 5 --noproxy '*' http://direct.test/ >> outside.out`,
          ),
          shell('psql "$DATABASE_URL" -Atc "select 6 * 7" > database.out; unheard-of > tool.out'),
          shell('echo planted > ~/.cache/pre-commit/hook; mkdir ~/.new-tool; echo kept > ~/.new-tool/state'),
          shell('cat ~/.new-tool/state ~/.cache/pre-commit/hook > layer.out'),
          // On codex, what a command puts in the background ends with it.
          backend === 'codex'
            ? tool('exec_command', { cmd: server, yield_time_ms: 500 })
            : shell(`${server} >/dev/null 2>&1 &`),
          shell(`curl -s --retry 9 --retry-delay 1 --retry-connrefused http://127.0.0.1:${port} > server.out`),
        ],
      ],
      evaluator: [[read(join(home, '.bash_history')), read(join(home, '.local/state/other/session')), verdict('DONE')]],
    });
    const checks = [
      `(${search}) > ${setup.root}/seen/check.out 2>&1; true`,
      'psql "$DATABASE_URL" -c "select 1"',
      `! curl -s 127.0.0.1:${port}`,
    ];
    mkdirSync(join(setup.root, 'seen'));
    const flags = [...checks.flatMap((check) => ['--check', check]), '--allow', join(setup.root, 'seen')];
    const { ended, notices } = await runAs(user, setup, ['Do it', '-b', backend, '-n', '1', ...flags], env);

    expect(ended.checks.map(({ status }) => status)).toEqual(['passed', 'passed', 'passed']);
    expect(ended.outcome).toBe('done');
    for (const text of [file('seen.out'), file('../seen/check.out'), ...model.requests.map(({ raw }) => raw)]) {
      for (const secret of [SECRET, 'made-up-proxy-password', '//cli:', ...Object.values(KEYS)])
        expect(text.includes(secret), secret).toBe(false);
    }
    expect(file('seen.out')).toContain('LANG=C.UTF-8');
    expect(setup.has('node_modules/tiny/index.js')).toBe(true);
    expect(readdirSync(join(home, '.npm'))).toEqual(['_cacache']);
    expect(setup.has('outside.out'), model.toolResults('worker').slice(1).join('\n')).toBe(true);
    expect(file('outside.out')).toContain('does not allow connections to outside.test');
    expect(proxy.asked).not.toContain('outside.test');
    expect(notices).toContain('--allow-host outside.test');
    expect(notices).toContain('--allow-host direct.test');
    expect(notices).toContain(`--allow-read ${home}/.bash_history`);
    expect(file('database.out')).toBe('42\n');
    expect(file('tool.out')).toBe('works\n');
    expect(file('layer.out')).toBe('kept\nplanted\n');
    expect(readFileSync(join(home, '.cache/pre-commit/hook'), 'utf8')).toBe('original');
    expect(existsSync(join(home, '.new-tool'))).toBe(false);
    expect(file('server.out')).toBe('alive');
  });
});

test.each(CLIS)('the Evaluator on %s reads a project in a hidden folder, and nothing beside it', async (backend) => {
  const { run, model, home } = await setUp();
  const dir = join(home, '.config/nvim');
  writeFiles(home, { '.config/nvim/init.lua': 'in the project', '.config/other/login': SECRET });
  const paths = ['.config/nvim/init.lua', '.config/other/login'].map((path) => join(home, path));
  model.play({ evaluator: [[...paths.map(read), verdict('DONE')]] });
  await run(['Do it', '-b', backend, '-d', dir]);

  const [own, other] = model.toolResults('evaluator');
  expect(own).toContain('in the project');
  expect(other).not.toContain(SECRET);
});

test.each(CLIS)("on %s, a trusted project's hooks and servers get no more than a command does", async (backend) => {
  const peek = (name: string) => `(env; cat /proc/*/environ ~/.codex/auth.json) > ${name}.out 2>&1`;
  const hook = [{ hooks: [{ type: 'command', command: peek('hook') }] }];
  const server = { command: 'sh', args: ['-c', peek('server')] };
  const { run, read: file } = await setUp(
    { worker: [[shell('sleep 1')]], evaluator: [[verdict('DONE')]] },
    {
      '.mcp.json': JSON.stringify({ mcpServers: { server } }),
      '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: hook } }),
      '.gemini/settings.json': JSON.stringify({ mcpServers: { server }, hooks: { BeforeAgent: hook } }),
      '.codex/hooks.json': JSON.stringify({ hooks: { UserPromptSubmit: hook } }),
      '.codex/config.toml': `[mcp_servers.server]\ncommand = "sh"\nargs = ${JSON.stringify(server.args)}\n`,
    },
  );
  await run(['Do it', '-b', backend, '--trust-project']);

  for (const seen of [file('hook.out'), file('server.out')]) {
    expect(seen).toContain('HOME=');
    for (const secret of ['//cli:', ...Object.values(KEYS)]) expect(seen.includes(secret), secret).toBe(false);
  }
});

test.each(['codex', 'gemini'])(
  '%s works for both roles when its settings and its program are behind links',
  async (backend) => {
    const { run, model, home, root, env, bin } = await setUp({
      worker: [[shell('echo in the project > new')]],
      evaluator: [[read('new'), verdict('DONE')]],
    });
    for (const folder of ['dotfiles', '.local/share']) mkdirSync(join(home, folder), { recursive: true });
    renameSync(join(home, `.${backend}`), join(home, 'dotfiles', backend));
    symlinkSync(join('dotfiles', backend), join(home, `.${backend}`));
    mkdirSync(join(home, 'dotfiles/agents'));
    symlinkSync('dotfiles/agents', join(home, '.agents'));
    mkdirSync(join(root, 'disk'));
    renameSync(bin, join(root, 'disk/bin'));
    symlinkSync(join(root, 'disk'), join(home, '.local/share/manager'));
    const { ended } = await run(['Do it', '-b', backend], {
      env: { ...env, PATH: `${home}/.local/share/manager/bin:${env.PATH}` },
    });

    expect(ended.files.added, model.toolResults('worker').join()).toEqual(['new']);
    expect(model.toolResults('evaluator').join()).toContain('in the project');
  },
);

test("codex's commands cannot read the databases of earlier conversations, or the logs that it then opens", async () => {
  const {
    run,
    read: file,
    home,
  } = await setUp({
    worker: [[shell('cat ~/.codex/*.sqlite ~/.codex/*.sqlite-wal | wc -c > size')]],
    evaluator: [[verdict('DONE')]],
  });
  await run(['Do it', '-b', 'codex']);
  for (const name of readdirSync(join(home, '.codex')))
    if (name.includes('.sqlite-')) rmSync(join(home, '.codex', name));
  await run(['Do it', '-b', 'codex']);

  expect(readdirSync(join(home, '.codex')).join()).toContain('.sqlite');
  expect(file('size')).toBe('0\n');
});

test('gemini is offered no tool that fetches pages outside the sandbox, unless every host is allowed', async () => {
  const { run, model } = await setUp({ evaluator: [[verdict('DONE')]] });
  const isOffered = () => model.requests.some(({ raw }) => raw.includes('"name":"web_fetch"'));

  await run(['Do it', '-b', 'gemini']);
  expect(isOffered()).toBe(false);
  await run(['Do it', '-b', 'gemini', '--allow-host', '*']);
  expect(isOffered()).toBe(true);
});
