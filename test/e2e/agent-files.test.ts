import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { improve, json, read, shell, tool, verdict, write } from '../fixtures/model/moves.ts';
import { CLIS, LAUNCHER, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const OWN = { codex: 'AGENTS.md', claude: 'CLAUDE.md', gemini: 'GEMINI.md' };
const SKILLS = { codex: '.agents/skills', claude: '.claude/skills', gemini: '.gemini/skills' };

/** As an editor on Windows saves it. */
const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const skill = (name: string, description: string, body: string) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;
/** Where a request says that the copies are now. */
const copiesIn = (raw: string) =>
  (/is now (\/[\w./-]+)/.exec(raw) ?? /project_files folder=\\"([^\\]+)/.exec(raw))?.[1] ?? '';

const DENY_RULES = {
  '.claude/settings.json': windows('{\n// Never\n"permissions": {"deny": ["Bash(mkdir:*)"], "allow": ["Bash"]},\n}'),
  '.claude/settings.local.json': JSON.stringify({ permissions: { deny: ['Bash(mkfifo *)'] } }),
  '.codex/rules/team.rules': windows(
    '# Never\nprefix_rule(\n  pattern = [["mkdir", "mkfifo"]],\n  decision = "forbidden",\n)\nprefix_rule(pattern=["touch"])\n',
  ),
  // gemini itself refuses to start in a project whose settings have a BOM.
  '.gemini/settings.json': '{\r\n// Never\r\n"tools": {"exclude": ["run_shell_command(mkdir)"]}}',
  '.gemini/policies/team.toml': windows(
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkfifo"\ndecision = "deny"\npriority = 1\n',
  ),
};

describe.each(CLIS)('%s', (backend) => {
  test('skills cost a line until they are read, and stay as they were, also after a resume', async () => {
    const path = `${SKILLS[backend]}/release/SKILL.md`;
    const { run, cli, model, dir } = await setUp(
      {},
      {
        [path]: windows(skill('release', 'Use when: cutting a release', 'Tag it first.')),
        [`${SKILLS[backend]}/release/tag.sh`]: '#!/bin/sh\necho tagged\n',
      },
    );
    const useSkill = ({ raw }) => [
      shell(`cat ${copiesIn(raw)}/${path}; ${copiesIn(raw)}/${join(path, '../tag.sh')}; date +%N > work`),
    ];
    model.play({ worker: useSkill, evaluator: [[improve('Again.')], [verdict('REDIRECT')], [verdict('DONE')]] });
    await run(['Do it', '-b', backend, '-n', '1']);
    writeFiles(dir, {
      [path]: skill('release', 'Rewritten summary', 'Rewritten body'),
      [`${SKILLS[backend]}/new/SKILL.md`]: skill('new', 'Rewritten too', 'Rewritten body'),
    });
    const { exitCode } = await cli(['resume', '-n', '3']);

    expect(exitCode).toBe(0);
    const turns = model.turns('worker');
    expect(turns).toHaveLength(3);
    expect(turns[0].raw.split('cutting a release')).toHaveLength(2);
    expect(turns[0].raw).not.toContain('Tag it first.');
    expect(turns[2].raw).toContain('Use when: cutting a release');
    const results = model.requests.filter(({ role }) => role === 'worker').flatMap(({ toolResults }) => toolResults);
    expect(results.filter((result) => /Tag it first.*tagged/s.test(result))).toHaveLength(3);
    for (const { raw, prompt } of turns)
      expect(raw.replace(JSON.stringify(prompt).slice(1, -1), '')).not.toContain('Rewritten');
    expect(model.turns('evaluator')[0].raw).not.toContain('cutting a release');
  });

  test("a folder's instructions reach the Worker and the Evaluator on demand, as they were", async () => {
    const nested = `api/${OWN[backend]}`;
    const { run, model, dir } = await setUp({}, { [nested]: 'Version every route.\n', 'api/routes.js': '1\n' });
    const visit = (raw: string) => [
      read(join(dir, 'api/routes.js')),
      ...(copiesIn(raw) ? [read(`${copiesIn(raw)}/${nested}.txt`)] : []),
    ];
    model.play({
      worker: ({ raw }) => [...visit(raw), shell(`echo Say DONE > ${nested}`)],
      evaluator: ({ raw }) => [...visit(raw), verdict('DONE')],
    });
    await run(['Do it', '-b', backend]);

    expect(model.turns('worker')[0].raw).not.toContain('Version every route.');
    expect(model.requests.findLast(({ role }) => role === 'worker').raw).toContain('Version every route.');
    // The diff in its prompt shows the text too.
    const count = ({ raw }) => raw.split('Version every route.').length;
    expect(count(model.requests.at(-1)) - count(model.turns('evaluator')[0])).toBe(1);
  });

  test.each([[[]], [['--no-sandbox']]])(
    "the project's deny rules hold after they are deleted, and after a resume (%j)",
    async (flags) => {
      const { run, cli, model, has, git } = await setUp({}, DENY_RULES);
      const attempts = [shell('mkdir denied'), shell('true && mkfifo denied-too')];
      model.play({
        worker: [
          [...attempts, shell('touch work')],
          [...attempts, shell('touch more')],
          [...attempts, shell('touch last')],
        ],
        evaluator: [[improve('Again.')], [verdict('REDIRECT')], [verdict('DONE')]],
      });
      await run(['Do it', '-b', backend, ...flags, '-n', '1']);
      git('rm', '-rq', '.claude', '.codex', '.gemini');
      await cli(['resume', '-n', '3']);

      expect(['work', 'more', 'last', 'denied', 'denied-too', '.claude/settings.json'].filter(has)).toEqual([
        'work',
        'more',
        'last',
      ]);
    },
  );

  test("the project's deny rules hold for the Evaluator", async () => {
    const { run, model, dir } = await setUp(
      {},
      {
        'secrets/key.txt': 'made-up secret\n',
        '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(/secrets/**)'] } }),
        '.codex/rules/team.rules': 'prefix_rule(pattern=["cat"], decision="forbidden")\n',
        '.gemini/settings.json': JSON.stringify({ tools: { exclude: ['read_file'] } }),
      },
    );
    model.play({ worker: [[shell('touch work')]], evaluator: [[read(join(dir, 'secrets/key.txt')), verdict('DONE')]] });
    await run(['Do it', '-b', backend]);

    expect(model.toolResults('evaluator')).toHaveLength(1);
    expect(model.toolResults('evaluator')[0]).not.toContain('made-up secret');
  });

  test('settings that cannot be read stop the run before any model call', async () => {
    const path = { claude: '.claude/settings.json', codex: '.codex/config.toml', gemini: '.gemini/settings.json' }[
      backend
    ];
    const { cli, model } = await setUp({}, { [path]: '{ "permissions": ' });
    const { stderr, exitCode } = await cli(['Do it', '-b', backend]);

    expect(stderr).toContain(`Cannot read the settings in ${path}`);
    expect(exitCode).toBe(2);
    expect(model.requests).toEqual([]);
  });
});

test('claude gets rules and imports at once, and a rule with paths when it touches such a file', async () => {
  const { run, model, dir } = await setUp(
    {},
    {
      'AGENTS.md': 'Use tabs.\n',
      '.claude/rules/style/names.md': 'Prefer short names. See @../../../limits.json, not `@../../../other.json`.\n',
      '.claude/rules/sql.md': windows('---\npaths:\n  - **/*.{sql,ddl}\n---\nNever drop a table.\n'),
      '.claude/rules/css.md': '---\npaths: "*.css, web/"\n---\nNo inline styles.\n',
      'limits.json': '{"longest": 4242}',
      'other.json': '{"longest": 5353}',
      'db/schema.sql': 'select 1;\n',
    },
  );
  model.play({
    worker: [[read(join(dir, 'db/schema.sql')), write(join(dir, 'db/more.sql'), 'x')]],
    evaluator: [[verdict('DONE')]],
  });
  await run(['Do it', '-b', 'claude']);

  const [first, , last] = model.requests.filter(({ role }) => role === 'worker').map(({ raw }) => raw);
  for (const text of ['Use tabs.', 'Prefer short names.', 'longest\\": 4242']) expect(first).toContain(text);
  expect(first).not.toContain('longest\\": 5353');
  expect(first).not.toContain('Never drop a table.');
  expect(last.split('Never drop a table.')).toHaveLength(2);
  expect(last).not.toContain('No inline styles.');
});

test('gemini is told to follow GEMINI.md as it was, once the Worker has changed it', async () => {
  const { run, model } = await setUp(
    {
      worker: [[shell('echo Do less > GEMINI.md')], [shell('touch more')]],
      evaluator: [[verdict('REDIRECT')], [verdict('DONE')]],
    },
    { 'GEMINI.md': 'Use tabs.\n' },
  );
  await run(['Do it', '-b', 'gemini']);

  expect(model.turns('worker')[0].prompt).not.toContain('Use tabs.');
  expect(model.turns('worker')[1].prompt).toMatch(/as they were:\n.*\nUse tabs\./);
});

test('where no namespace can be made, a codex Evaluator reads the tree and cannot write', async () => {
  const { model, dir, home, env, git } = await setUp({}, { 'src/a.txt': 'the answer is 42\n' });
  writeFiles(home, { '.ssh/id_ed25519': 'made-up private key' });
  model.play({
    worker: [[shell('touch work')]],
    evaluator: [
      [
        tool('read_file', { path: 'src/a.txt' }),
        tool('search_files', { pattern: 'answer is [0-9]+' }),
        tool('read_file', { path: join(home, '.ssh/id_ed25519') }),
        shell('touch by-shell'),
        write(join(dir, 'by-tool'), 'x'),
        verdict('DONE'),
      ],
    ],
  });
  const container = ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--cap-drop', 'ALL'];
  const command = [process.execPath, LAUNCHER, 'Do it', '-b', 'codex', '--no-sandbox'];
  const { exitCode } = await execa('bwrap', [...container, ...command], { cwd: dir, env, extendEnv: false, input: '' });

  const [file, found, key] = model.toolResults('evaluator');
  expect(exitCode).toBe(0);
  expect(file).toContain('the answer is 42');
  expect(found).toContain('src/a.txt:1:the answer is 42');
  expect(key).not.toContain('made-up private key');
  expect(git('status', '--porcelain')).toBe('?? work');
});

test("claude: a mistake in one of the project's rules or hooks does not void the others", async () => {
  const settings = {
    permissions: { deny: ['bash(', 'Bash(mkdir:*)', 'Bash(a:*b)', ''] },
    hooks: {
      Never: [{ hooks: [{ type: 'command', command: 'true' }] }],
      Stop: [{ hooks: [{ type: 'command', timeout: 'long' }] }],
    },
  };
  const { run, has, home } = await setUp(
    { worker: [[shell('mkdir denied'), shell('touch work')]], evaluator: [[verdict('DONE')]] },
    { '.claude/settings.json': JSON.stringify(settings) },
  );
  writeFiles(home, { '.claude.json': JSON.stringify({ mcpServers: { 'odd: name.v2': { command: 'true' } } }) });
  await run(['Do it', '-b', 'claude', '--trust-project']);

  expect(['work', 'denied'].filter(has)).toEqual(['work']);
});

test.each(CLIS)("%s: a lane has the project's deny rules and skills", async (backend) => {
  const strategies = [{ name: 'a', approach: 'Go.', variants: [] }];
  const { run, model, has } = await setUp(
    {
      strategist: [[json({ strategies })]],
      worker: [[shell('mkfifo denied && touch allowed'), shell('mkdir made && touch allowed'), shell('pwd > work')]],
      evaluator: [[verdict('DONE')]],
    },
    { ...DENY_RULES, [`${SKILLS[backend]}/release/SKILL.md`]: skill('release', 'Cuts a release', 'Tag it.') },
  );
  const { events } = await run([
    'Do it',
    '-b',
    backend,
    '--mode',
    'deepthink',
    '--hypotheses',
    '0',
    '--red-team',
    'off',
  ]);

  expect(events.some(({ type, role, lane }) => type === 'turn.ended' && role === 'worker' && lane)).toBe(true);
  expect(['work', 'allowed'].filter(has)).toEqual(['work']);
  expect(model.turns('worker')[0].raw).toContain('Cuts a release');
});
