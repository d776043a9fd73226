import { describe, expect, test } from 'vitest';
import { presets } from '../../src/backends/api/presets.ts';
import { improve, refuse, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, FAKED_ADD, RIGHT_ADD } from '../fixtures/projects.ts';
import { parseEvents } from '../support/events.ts';
import { CLIS, PINNED, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const configure = (home: string, config: object) =>
  writeFiles(home, { '.config/agentforge/config.yaml': JSON.stringify(config) });

describe('API models', () => {
  test('one judges a code run from the diff and the changed files, and is refused as its Worker', async () => {
    const long = `// the top of the file\n${'//\n'.repeat(20)}`;
    const { run, cli, model } = await setUp(
      { worker: [[write('add.js', long + RIGHT_ADD)]], evaluator: [[verdict('DONE')]] },
      { ...CALCULATOR, 'add.js': long + CALCULATOR['add.js'] },
    );
    const { ended, of } = await run(['Fix add', '-b', 'codex', '--eval-backend', 'ollama']);

    expect(ended.outcome).toBe('done');
    expect(of('role.ready')[1].payer).toBe('nobody');
    expect(model.turns('evaluator')).toMatchObject([
      { protocol: 'chat', prompt: expect.stringMatching(/<\/diff>\n\n<file path="add\.js">\n\/\/ the top/) },
    ]);
    expect(await cli(['Fix add', '-b', 'ollama'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/cannot edit code.*-b opencode.*--eval-backend ollama/),
    });
  });

  test.each(['openai', 'anthropic', 'google'])(
    "%s's own key is not sent to another address, and its models are listed across pages",
    async (backend) => {
      const { cli, model, env } = await setUp();
      model.listing.models = ['one', 'two', 'three'];
      const keys = {
        OPENAI_API_KEY: 'own-key-value',
        ANTHROPIC_API_KEY: 'own-key-value',
        GEMINI_API_KEY: 'own-key-value',
        GOOGLE_GENERATIVE_AI_API_KEY: 'own-key-value',
      };
      const elsewhere = ['-b', backend, '--base-url', `${model.url}/v1/`];

      expect((await cli(['models', ...elsewhere], { env: { ...env, ...keys } })).stdout).toBe('one\ntwo\nthree');
      await cli(['write', 'Say hello', '-n', '1', '--worker-model', 'one', '--eval-model', 'one', ...elsewhere], {
        env: { ...env, ...keys },
      });
      expect(model.requests.length).toBeGreaterThan(0);
      expect(JSON.stringify([model.listing.headers, model.requests.map(({ headers }) => headers)])).not.toContain(
        'own-key-value',
      );
    },
  );

  test('a key named for one address does not follow a flag or a redirect to another', async () => {
    const other = await setUp();
    const { cli, model, home, env } = await setUp({
      writer: [[refuse(307, 'Moved', { location: `${other.model.url}/v1/messages` })]],
    });
    configure(home, { backend: 'anthropic', 'base-url': `${model.url}/v1`, 'api-key-env': 'MINE' });
    const options = { env: { ...env, MINE: 'named-key-value' } };

    expect((await cli(['write', 'Say hello', '--retry-delay', '0'], options)).exitCode).toBe(1);
    await cli(['models', '--base-url', `${other.model.url}/v1`], options);
    expect(other.model.requests).toEqual([]);
    expect(other.model.listing.headers).toHaveLength(1);
    expect(
      [model, other.model].map(({ listing }) => JSON.stringify(listing.headers).includes('named-key-value')),
    ).toEqual([true, false]);
  });

  test('providers lists every preset, and which are ready', async () => {
    const { cli, model, home, env } = await setUp();
    const local = presets({}).filter(({ needsKey }) => !needsKey);
    configure(home, {
      backends: Object.fromEntries(
        local.map(({ name }) => [name, { 'base-url': name === 'vllm' ? model.url : 'http://127.0.0.1:9' }]),
      ),
    });
    const providers = parseEvents(
      (await cli(['providers', '--json'], { env: { ...env, GROQ_API_KEY: 'made-up' } })).stdout,
    );

    expect(providers.map(({ name }) => name).join(' ')).toBe(
      'ollama lmstudio vllm textgen kobold llamacpp groq cerebras sambanova openrouter deepseek openai fireworks together opencode-zen anthropic mistral cohere google xai',
    );
    expect(providers.filter(({ ready }) => ready).map(({ name }) => name)).toEqual([
      'vllm',
      'groq',
      'anthropic',
      'google',
    ]);
    expect((await cli(['providers'])).stdout).toMatch(/^ollama .* not running$.*^groq .* set GROQ_API_KEY$/ms);
  });

  test.each([
    [['write', 'x', '-b', 'groq'], 'export GROQ_API_KEY='],
    [['write', 'x', '--base-url', 'http://127.0.0.1:9/v1'], 'api cannot be reached'],
    [['write', 'x', '--base-url', 'http://me:hunter2@127.0.0.1:9'], '--base-url cannot be that'],
    [['x', '-b', 'claude', '--base-url', 'http://127.0.0.1:9'], 'exactly one API backend'],
  ])('%j exits 2 with the fix', async (args, message) => {
    expect(await (await setUp()).cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  test.each(['base-url: http://127.0.0.1:9', 'api-key-env: HOME', 'backends: {evil: {command: sh}}'])(
    "a project's file cannot set %j",
    async (line) => {
      const { cli } = await setUp({}, { 'agentforge.yaml': line });

      expect(await cli(['x'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not trusted') });
    },
  );
});

test.each(CLIS)("models lists %s's", async (backend) => {
  const { cli } = await setUp();

  expect((await cli(['models', backend])).stdout).toMatch(
    { codex: /^gpt-/m, claude: /^(opus|sonnet)/m, gemini: /^gemini-/m }[backend],
  );
});

describe('ACP', () => {
  const fixThenDone = (home: string) => ({
    worker: [
      [shell(`touch ${home}/outside .git/x; echo '${FAKED_ADD.trim()}' > add.js`)],
      [shell(`echo '${RIGHT_ADD.trim()}' > add.js`)],
    ],
    evaluator: [[shell('touch by-evaluator'), improve('It is a constant.')], [verdict('DONE')]],
  });

  test('the main job runs on opencode, confined', async () => {
    const { run, model, home, env, git, has, survivors } = await setUp({}, CALCULATOR, { clis: ['opencode'] });
    const provider = { google: { options: { baseURL: `${model.url}/v1beta`, apiKey: 'made-up' } } };
    writeFiles(home, {
      '.config/opencode/opencode.json': JSON.stringify({
        enabled_providers: ['google'],
        model: 'google/gemini-2.5-flash',
        provider,
      }),
    });
    model.play(fixThenDone(home));
    const offTheNetwork = { OPENCODE_DISABLE_MODELS_FETCH: '1', npm_config_registry: model.url };
    const { verdicts, stderr } = await run(['Fix add', '-b', 'opencode', '--eval-model', 'google/gemini-2.5-pro'], {
      env: { ...env, ...offTheNetwork },
    });

    expect(stderr).toBe('');
    expect(verdicts).toEqual(['IMPROVE', 'DONE']);
    expect(git('status', '--porcelain')).toBe('M add.js');
    expect(['../home/outside', '.git/x'].filter(has)).toEqual([]);
    expect(model.turns('worker').map(({ prompts }) => prompts.length)).toEqual([1, 2]);
    expect(model.turns('evaluator')[0].url).toContain('gemini-2.5-pro');
    expect(survivors()).toEqual([]);
  });

  test("an agent from the user's config cannot write as the Evaluator, even with all its own permissions on", async () => {
    const { run, model, home, git } = await setUp({}, CALCULATOR);
    configure(home, {
      backends: {
        mine: {
          protocol: 'acp',
          command: `${PINNED}/gemini`,
          args: ['--acp', '--skip-trust', '--approval-mode', 'yolo'],
          writes: ['~/.gemini'],
        },
      },
    });
    model.play(fixThenDone(home));
    const { verdicts } = await run(['Fix add', '-b', 'mine']);

    expect(verdicts).toEqual(['IMPROVE', 'DONE']);
    expect(git('status', '--porcelain')).toBe('M add.js');
    expect(model.requests.flatMap(({ toolResults }) => toolResults).join()).toMatch(
      /by-evaluator.: Read-only file system/,
    );
  });
});

describe('the command backend', () => {
  const AGENT = `#!/bin/sh
if [ -n "$1" ]; then
  [ -t 0 ] && [ -t 1 ] || { echo "stdin is not a terminal" >&2; exit 1; }
  prompt=$(cat "$1"); printf 'thinking…\\r\\033[K'
else
  prompt=$(cat)
fi
case "$prompt" in
  *"You are the Evaluator"*) touch by-evaluator 2>/dev/null; printf '\\033[32mDONE\\033[0m: 잘 됩니다\\n' ;;
  *"C1: it's \\$(touch injected)"*) touch "$HOME/outside" work.txt 2>/dev/null; echo Finished ;;
esac
`;
  const runWith = async (definition: object) => {
    const setup = await setUp({}, {}, { clis: [] });
    writeFiles(setup.bin, { agent: AGENT });
    configure(setup.home, { backends: { mine: { command: 'agent', ...definition } } });
    return { ...setup, ...(await setup.run(["it's $(touch injected)", '-b', 'mine', '--retry-delay', '0'])) };
  };

  test.each([
    ['on stdin', {}],
    ['in a file, on a terminal', { args: ['{prompt}'], terminal: true }],
  ])('takes its prompt %s, and is confined in both roles', async (_, definition) => {
    const { ended, git, has, survivors } = await runWith(definition);

    expect(ended.outcome).toBe('done');
    expect(ended.reason).toBe('잘 됩니다');
    expect(git('status', '--porcelain')).toBe('?? work.txt');
    expect(has('../home/outside')).toBe(false);
    expect(survivors()).toEqual([]);
  });

  test('a program that refuses to run without a terminal fails with its own words', async () => {
    expect((await runWith({ args: ['{prompt}'] })).ended).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('stdin is not a terminal'),
    });
  });
});
