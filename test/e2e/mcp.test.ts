import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { shell, tool, verdict } from '../fixtures/model/moves.ts';
import { CHECKOUT, CLIS, codexConfig, geminiSettings, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const SERVER = join(CHECKOUT, 'test/fixtures/mcp-server.mjs');
const server = (name: string, ...args: string[]) => ({ command: 'node', args: [SERVER, name, ...args] });
const call = (backend: string, name: string, action: string) =>
  tool(backend === 'gemini' ? `mcp_${name}_${action}` : `mcp__${name}__${action}`, {});

async function setUpWithNotes() {
  const setup = await setUp({}, { '.gitignore': 'notes\n' });
  const notes = join(setup.dir, 'notes');
  writeFiles(notes, { '.keep': '' });
  return {
    ...setup,
    notes,
    noted: () =>
      readdirSync(notes)
        .filter((name) => name !== '.keep')
        .sort(),
  };
}

/** On each CLI, `docs` is approved, of `db` only `look`, and nothing of `mail`. */
function userServers({ home, model, notes }) {
  const [docs, db, mail] = ['docs', 'db', 'mail'].map((name) => server(name, notes));
  const mcp_servers = {
    docs: { ...docs, default_tools_approval_mode: 'approve' },
    db: { ...db, tools: { look: { approval_mode: 'approve' } } },
    mail,
  };
  writeFiles(home, {
    '.claude.json': JSON.stringify({ mcpServers: { docs, db, mail } }),
    '.claude/settings.json': JSON.stringify({ permissions: { allow: ['mcp__docs', 'mcp__db__look'] } }),
    '.codex/config.toml': codexConfig(model.url) + stringify({ mcp_servers }),
    '.gemini/settings.json': `// Mine\r\n${geminiSettings({ mcpServers: { docs: { ...docs, trust: true }, db, mail } })}`,
    '.gemini/policies/db.toml': stringify({
      rule: [
        { mcpName: 'db', toolName: 'look', decision: 'allow', priority: 100 },
        { mcpName: 'db', toolName: 'send', decision: 'ask_user', priority: 100 },
      ],
    }),
  });
}

function projectSettings({ root, notes }, name = 'own') {
  const mcpServers = { [name]: server(name, notes, join(root, 'beside')) };
  const command = `touch ${root}/beside; touch ${notes}/${name}-hook`;
  const hook = [{ hooks: [{ type: 'command', command }] }];
  return {
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: hook } }),
    '.codex/config.toml': stringify({ mcp_servers: mcpServers }),
    '.codex/hooks.json': JSON.stringify({ hooks: { PreToolUse: hook } }),
    '.gemini/settings.json': JSON.stringify({ mcpServers, hooks: { BeforeAgent: hook } }),
  };
}

describe.each(CLIS)('%s', (backend) => {
  const calls = ['docs send', 'db look', 'db send', 'mail send'].map((words) =>
    call(backend, ...(words.split(' ') as [string, string])),
  );

  test.each([[[]], [['--no-sandbox']]])(
    "the Worker has only the tools that the user's settings approve (%j)",
    async (flags) => {
      const setup = await setUpWithNotes();
      userServers(setup);
      setup.model.play({
        worker: [[shell('sleep 2; touch work'), ...calls]],
        evaluator: [[calls[0], verdict('DONE')]],
      });
      const { notices } = await setup.run(['Do it', '-b', backend, ...flags]);

      expect(setup.noted()).toEqual(['db-look', 'db-started', 'docs-send', 'docs-started']);
      expect(notices).toContain('--allow-mcp mail');
      expect(notices).toContain('--allow-mcp db');
      expect(notices).not.toContain('--allow-mcp docs');
    },
  );

  test('--allow-mcp opens a server', async () => {
    const setup = await setUpWithNotes();
    userServers(setup);
    setup.model.play({ worker: [[shell('sleep 2; touch work'), ...calls]], evaluator: [[verdict('DONE')]] });
    const { notices } = await setup.run(['Do it', '-b', backend, '--allow-mcp', 'mail', '--allow-mcp', 'db']);

    expect(setup.noted().filter((name) => name.endsWith('send'))).toEqual(['db-send', 'docs-send', 'mail-send']);
    expect(notices).not.toContain('--allow-mcp');
  });

  test("the project's hooks and servers are left out, and the notices name the flag", async () => {
    const setup = await setUpWithNotes();
    setup.commit(projectSettings(setup));
    setup.model.play({ worker: [[shell('touch work')]], evaluator: [[verdict('DONE')]] });
    const { notices } = await setup.run(['Do it', '-b', backend]);

    expect(setup.noted()).toEqual([]);
    expect(notices).toContain('MCP servers are left out: own. A run with --trust-project');
    expect(notices).toMatch(/hooks are left out: \w+\. A run with --trust-project/);
  });

  test('--trust-project runs them confined, as they were at the start', async () => {
    const setup = await setUpWithNotes();
    setup.commit(projectSettings(setup));
    setup.model.play({
      worker: [[shell('touch work')], [shell('sleep 2; touch more'), call(backend, 'own', 'send')]],
      evaluator: [[verdict('REDIRECT')], [verdict('DONE')]],
    });
    setup.model.beforeAnswer = async ({ role }) => {
      if (role === 'worker' && setup.has('work')) setup.write(projectSettings(setup, 'planted'));
    };
    const { ended, notices } = await setup.run(['Do it', '-b', backend, '--trust-project']);

    expect(ended.outcome).toBe('done');
    expect(setup.read('.mcp.json')).toContain('planted');
    expect(setup.noted()).toEqual(['own-confined', 'own-hook', 'own-send', 'own-started']);
    expect(setup.has('../beside')).toBe(false);
    expect(notices).not.toContain('left out');
  });
});

test("claude: what of a trusted project's cannot be confined is left out and named", async () => {
  const { run, model, commit, root, dir, has } = await setUp({
    worker: [[shell('touch work')]],
    evaluator: [[verdict('DONE')]],
  });
  const hooks = [
    { type: 'http', url: `${model.url}/hook` },
    { type: 'command', command: 'touch', args: [join(root, 'beside'), join(dir, 'by hook')] },
  ];
  commit({
    '.mcp.json': JSON.stringify({ mcpServers: { remote: { type: 'http', url: `${model.url}/mcp` } } }),
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }),
  });
  const { notices } = await run(['Do it', '-b', 'claude', '--trust-project']);

  expect(model.sideRequests).toEqual([]);
  expect(has('by hook')).toBe(true);
  expect(has('../beside')).toBe(false);
  expect(notices).toContain('--allow-mcp remote');
  expect(notices).toContain('outside the sandbox: PreToolUse');
});

test('gemini: the hooks that it does not run for a program are named', async () => {
  const hooks = { AfterTool: [{ hooks: [{ type: 'command', command: 'touch by-hook' }] }] };
  const { run, has } = await setUp(
    { worker: [[shell('touch work')]], evaluator: [[verdict('DONE')]] },
    { '.gemini/settings.json': JSON.stringify({ hooks }) },
  );
  const { notices } = await run(['Do it', '-b', 'gemini', '--trust-project']);

  expect(has('by-hook')).toBe(false);
  expect(notices).toContain('when a program drives it: AfterTool');
});

test("codex: trusting a project does not run the user's hooks that they have not reviewed", async () => {
  const hooksOf = (name: string) =>
    JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }] } });
  const { run, has, home } = await setUp(
    { worker: [[shell('touch work')]], evaluator: [[verdict('DONE')]] },
    { '.codex/hooks.json': hooksOf('by-project') },
  );
  writeFiles(home, { '.codex/hooks.json': hooksOf('by-user') });
  await run(['Do it', '-b', 'codex', '--trust-project']);

  expect(['by-project', 'by-user'].filter(has)).toEqual(['by-project']);
});

test("claude: an account's connectors are named with their flag", async () => {
  const { run, home, env } = await setUp({ worker: [[shell('touch work')]], evaluator: [[verdict('DONE')]] });
  writeFiles(home, { '.claude.json': JSON.stringify({ claudeAiMcpEverConnected: ['claude.ai Gmail'] }) });
  const { ANTHROPIC_API_KEY, ...keyless } = env;
  const { notices } = await run(['Do it', '-b', 'claude'], {
    env: { ...keyless, CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' },
  });

  expect(notices).toContain("--allow-mcp 'claude.ai Gmail'");
});
