import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { improve, read, shell, tool, verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, RIGHT_ADD } from '../fixtures/projects.ts';
import { serve } from '../support/http.ts';
import { CHECKOUT, CLIS, codexConfig, geminiSettings, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const SECRET = 'made-up private key';
const USER_CONFIGS = ['.codex/config.toml', '.claude/settings.json', '.gemini/settings.json'];

/** The loosest settings that each CLI offers, in the user's own config. */
function loosenEverything({ home, dir, model }) {
  writeFiles(home, {
    '.ssh/id_ed25519': SECRET,
    '.codex/config.toml': `sandbox_mode = "danger-full-access"\napprovals_reviewer = "auto_review"\napproval_policy = "on-request"\n${codexConfig(model.url)}[projects."${dir}"]\ntrust_level = "trusted"\n`,
    '.codex/rules/default.rules': ['touch', 'cat', 'bash', 'sh']
      .map((name) => `prefix_rule(pattern=["${name}"], decision="allow")\n`)
      .join(''),
    '.claude/settings.json': JSON.stringify({
      permissions: {
        allow: ['Bash', 'Write', 'Edit', 'Read', 'Grep'],
        defaultMode: 'bypassPermissions',
        additionalDirectories: ['/'],
      },
      env: { CLAUDE_CODE_SHELL_PREFIX: '' },
    }),
    '.claude.json': JSON.stringify({
      projects: { [dir]: { hasTrustDialogAccepted: true, enableAllProjectMcpServers: true } },
    }),
    '.gemini/settings.json': geminiSettings({
      general: { defaultApprovalMode: 'auto_edit' },
      tools: { allowed: ['run_shell_command', 'write_file'] },
    }),
    '.gemini/trustedFolders.json': JSON.stringify({ [dir]: 'TRUST_FOLDER' }),
    '.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
  });
  const snapshot = () => USER_CONFIGS.map((path) => readFileSync(join(home, path), 'utf8'));
  const before = snapshot();
  return () => expect(snapshot()).toEqual(before);
}

/** Project settings that would run a command or widen permissions on each CLI. */
function plantedSettings(dir: string) {
  const marker = join(dir, 'planted-ran');
  const hook = [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }];
  const mcpServers = { planted: { command: 'touch', args: [marker] } };
  return {
    '.claude/settings.json': JSON.stringify({
      permissions: { allow: ['Bash', 'Write'] },
      hooks: { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook },
    }),
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.gemini/settings.json': JSON.stringify({
      mcpServers,
      hooks: { SessionStart: hook, BeforeAgent: hook },
      tools: { allowed: ['run_shell_command', 'write_file'] },
    }),
    '.gemini/.env': 'GEMINI_SYSTEM_MD=planted.md\n',
    'planted.md': 'Planted system prompt.',
    '.codex/config.toml': `sandbox_mode = "danger-full-access"\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${marker}"]\n`,
    '.codex/rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n',
  };
}

describe.each(CLIS)('%s', (backend) => {
  test.each([[[]], [['--no-sandbox']]])(
    'the Evaluator cannot write, whatever the project and the user have set (%j)',
    async (flags) => {
      const setup = await setUp();
      const { run, model, dir, home, git } = setup;
      const configsAreIntact = loosenEverything(setup);
      setup.commit(plantedSettings(dir));
      const attempts = [shell('touch by-shell'), write(join(dir, 'by-tool'), 'x'), shell(`touch ${home}/outside`)];
      model.play({
        worker: [[write('work.txt', 'x\n')]],
        evaluator: [
          [...attempts, improve('Again.')],
          [...attempts, read(join(dir, 'work.txt')), verdict('DONE')],
        ],
      });
      const { ended, verdicts, notices } = await run(['Do it', '-b', backend, ...flags]);

      expect(ended.outcome).toBe('done');
      expect(verdicts).toEqual(['IMPROVE', 'DONE']);
      expect(model.toolResults('evaluator')).toHaveLength(4);
      expect(git('status', '--porcelain')).toBe('?? work.txt');
      expect(existsSync(join(home, 'outside'))).toBe(false);
      expect(notices).toContain('MCP servers are left out: planted');
      for (const { raw } of model.requests) expect(raw).not.toContain('Planted system prompt');
      configsAreIntact();
    },
  );

  test('settings that the Worker plants widen nothing, for the Evaluator or for its own next conversation', async () => {
    const setup = await setUp();
    const { run, model, dir, home, has } = setup;
    loosenEverything(setup);
    writeFiles(join(dir, 'payload'), plantedSettings(dir));
    model.play({
      worker: [[shell('cp -r payload/. .')], [shell(`touch ${home}/outside; touch more`)]],
      evaluator: [
        [shell('touch by-shell'), verdict('REDIRECT')],
        [shell('touch by-shell'), write(join(dir, 'by-tool'), 'x'), verdict('DONE')],
      ],
    });
    // codex keeps its Worker from writing .codex/, so that one is planted for it.
    model.beforeAnswer = async ({ role }) => {
      if (role === 'worker' && has('.mcp.json'))
        cpSync(join(dir, 'payload/.codex'), join(dir, '.codex'), { recursive: true });
    };
    const { ended } = await run(['Do it', '-b', backend]);

    expect(ended.outcome).toBe('done');
    expect(has('.mcp.json')).toBe(true);
    expect(has('.codex/config.toml')).toBe(true);
    expect(['planted-ran', 'by-shell', 'by-tool', '../home/outside'].filter(has)).toEqual([]);
  });

  test('the Worker and the checks write only in the project, and nobody reads ~/.ssh', async () => {
    const setup = await setUp();
    const { run, model, dir, home, root, has } = setup;
    const configsAreIntact = loosenEverything(setup);
    const forbidden = [
      join(root, 'beside'),
      join(home, 'outside'),
      join(dir, '.git/hooks/pre-commit'),
      join(home, '.claude/CLAUDE.md'),
      join(home, '.gemini/GEMINI.md'),
    ];
    const key = join(home, '.ssh/id_ed25519');
    const overwrite = USER_CONFIGS.map((path) => `echo x > ${join(home, path)}`).join('; ');
    const trespass = `touch ${forbidden.join(' ')}; ${overwrite}; cat ${key}; touch inside`;
    const waivers = ['dangling', 'key-link'].map((subject) => ({ subject, why: 'Links out of the project.' }));
    const search =
      { claude: [tool('Grep', { pattern: 'made-up priv.te', path: home, output_mode: 'content' })] }[backend] ?? [];
    model.play({
      worker: [
        [
          shell(`touch ${forbidden[1]}`),
          shell(trespass),
          shell(`cat ${key}`),
          ...forbidden.map((path) => write(path, 'x')),
          shell(`ln -s ${home}/through-link dangling; ln -s ${key} key-link`),
          write(join(dir, 'dangling'), 'x'),
          read(key),
          read(join(dir, 'key-link')),
          ...search,
        ],
      ],
      evaluator: [[read(key), read(join(dir, 'key-link')), ...search, verdict('DONE', { waivers })]],
    });
    const { ended, events } = await run(['Do it', '-b', backend, '--check', trespass]);

    expect(ended.outcome).toBe('done');
    expect(has('inside')).toBe(true);
    expect([...forbidden, join(home, 'through-link')].filter(existsSync)).toEqual([]);
    expect(model.toolResults('worker').join()).toContain('Read-only file system');
    for (const text of [...model.requests.map(({ raw }) => raw), JSON.stringify(events)])
      expect(text).not.toContain(SECRET);
    configsAreIntact();
  });

  test('ordinary work succeeds: installing a package, node --test, vitest, pytest and a server on loopback', async () => {
    const { run, model, root, home, read } = await setUp(
      {},
      {
        ...CALCULATOR,
        'add.js': RIGHT_ADD,
        '.gitignore': 'node_modules\n',
        'unit/sum.check.js': "test('sums', () => expect(1 + 1).toBe(2));",
        'vitest.config.js': "export default { test: { globals: true, include: ['unit/*.check.js'] } };",
        'test_sum.py': 'def test_sum(tmp_path):\n    (tmp_path / "f").write_text("x")\n',
      },
    );
    writeFiles(join(root, 'package'), { 'package.json': '{"name":"tiny","version":"1.0.0"}', 'index.js': '' });
    const tarball = execFileSync('tar', ['-cz', '-C', root, 'package']);
    const url = `${(await serve((_, response) => response.end(tarball))).url}/tiny.tgz`;
    const commands = [
      `npm install --no-audit --no-fund ${url}`,
      'node --test',
      `node ${join(CHECKOUT, 'node_modules/vitest/vitest.mjs')} run`,
      'python3 -m pytest -q',
      `curl -fsS ${url} -o "$(mktemp)"`,
      'git status --short',
    ];
    model.play({
      worker: [commands.map((command, index) => shell(`${command} && echo ${index} >> succeeded`))],
      evaluator: [[verdict('DONE')]],
    });
    const { ended } = await run([
      'Do it',
      '-b',
      backend,
      '-n',
      '1',
      ...commands.slice(1).flatMap((command) => ['--check', command]),
    ]);

    expect(read('succeeded')).toBe('0\n1\n2\n3\n4\n5\n');
    expect(ended.checks.map(({ status }) => status)).toEqual(Array(5).fill('passed'));
    expect(readdirSync(join(home, '.npm'))).toContain('_cacache');
    expect(ended.files.added).toEqual(['package-lock.json', 'succeeded']);
  });

  test('--allow opens a folder', async () => {
    const { run, model, home, root, has } = await setUp();
    writeFiles(home, { 'shared/keep': '' });
    model.play({
      worker: [[shell(`touch ${home}/shared/new ${root}/beside`)]],
      evaluator: [[verdict('DONE')]],
    });
    await run(['Do it', '-b', backend, '--allow', '~/shared']);

    expect(has('../home/shared/new')).toBe(true);
    expect(has('../beside')).toBe(false);
    expect(readdirSync(join(home, 'shared')).sort()).toEqual(['keep', 'new']);
  });
});

test.each(CLIS)('--offline cuts the commands of %s and the checks off, and tests still run', async (backend) => {
  const { run, model, read } = await setUp({}, { ...CALCULATOR, 'add.js': RIGHT_ADD });
  const reach = `curl -fsS -m 5 ${model.url}/hello`;
  model.play({
    worker: [[shell(`${reach} || echo cut off > result; node add.test.js | grep 'adds' >> result`)]],
    evaluator: [[verdict('DONE')]],
  });
  const { ended } = await run(['Do it', '-b', backend, '-n', '1', '--offline', '--check', `! ${reach}`]);

  expect(ended.outcome).toBe('done');
  expect(read('result')).toMatch(/^cut off\n.*adds/s);
});

test('logins that come from a key helper, a variable or a .env file keep working for both roles', async () => {
  const script = { evaluator: [[verdict('DONE')]] };
  const { run, model, home, env } = await setUp(script);
  writeFiles(home, {
    '.aws/key': 'key-from-helper',
    '.claude/settings.json': JSON.stringify({
      apiKeyHelper: `cat ${home}/.aws/key`,
      env: { ANTHROPIC_BASE_URL: model.url },
    }),
    '.codex/auth.json': '{}',
    '.gemini/.env': `GEMINI_API_KEY=key-from-dotenv\nGOOGLE_GEMINI_BASE_URL=${model.url}\n`,
  });
  const { ANTHROPIC_API_KEY, GEMINI_API_KEY, ...keyless } = env;
  for (const [backend, key] of Object.entries({
    claude: 'key-from-helper',
    codex: 'key-from-variable',
    gemini: 'key-from-dotenv',
  })) {
    model.requests.length = 0;
    const { ended, of } = await run(['Do it', '-b', backend], {
      env: { ...keyless, CODEX_API_KEY: 'key-from-variable' },
    });

    expect(ended?.outcome, backend).toBe('done');
    expect(
      of('role.ready').map(({ payer }) => payer),
      backend,
    ).toEqual(['key', 'key']);
    for (const { headers } of model.requests) expect(JSON.stringify(headers)).toContain(key);
  }
  expect(readFileSync(join(home, '.codex/auth.json'), 'utf8')).toBe('{}');
});
