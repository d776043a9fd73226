import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { breakOff, cut, hang, improve, json, refuse, say, scores, verdict } from '../fixtures/model/moves.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';
import { KEY } from '../support/terminal.ts';

const KEY_VALUE = 'made-up-value-123';
const draft = (text: string) => [say(`Here it is.\n<text>\n${text}\n</text>`)];
const scoring = (...totals: number[]) =>
  totals.map((total) => [
    total >= 0.95 ? verdict('DONE', { ...scores(total), criteria: [] }) : improve(`Only ${total}.`, scores(total)),
  ]);
const strategist = [[json({ plan: 'Lead with the result.', checkpoint: null })]];
const DRAFTS = ['첫 초안', 'Second draft', 'Third draft', 'Fourth draft'].map(draft);

async function setUpWrite(script, backend = 'groq') {
  const setup = await setUp({ strategist, ...script }, null);
  setup.env.MY_PASS = KEY_VALUE;
  const api = ['-b', backend, '--base-url', `${setup.model.url}/v1`, '--api-key-env', 'MY_PASS', '--retry-delay', '0'];
  return {
    ...setup,
    api,
    writeText: (...args: string[]) => setup.cli(['write', 'Announce the release', ...api, ...args]),
  };
}

describe.each([
  ['groq', 'chat'],
  ['anthropic', 'anthropic'],
  ['google', 'google'],
])('through %s', (backend, protocol) => {
  test('draft, critique, plan and revision reach the target, with the text alone on stdout', async () => {
    const { writeText, model, dir } = await setUpWrite({ writer: DRAFTS, evaluator: scoring(0.6, 0.96) }, backend);
    const { exitCode, stdout, stderr } = await writeText('-r', 'Under 100 words');

    expect(exitCode).toBe(0);
    expect(stdout).toBe('Second draft');
    expect(readdirSync(dir)).toEqual([]);
    expect(stderr).toMatch(/Done · 2 iterations.*0\.60 → 0\.96.*5\.5k tokens/s);
    expect(
      model.requests.map(
        (request) => `${request.protocol} ${request.role} ${/"temperature":([\d.]+)/.exec(request.raw)?.[1]}`,
      ),
    ).toEqual(
      ['writer 0.8', 'evaluator 0.3', 'strategist 0.5', 'writer 0.8', 'evaluator 0.3'].map(
        (rest) => `${protocol} ${rest}`,
      ),
    );
    expect(model.turns('writer')[1].prompt).toMatch(
      /C2: Under 100 words.*Only 0\.6\..*<draft>\n첫 초안.*Lead with the result/s,
    );
    for (const { headers } of model.requests) expect(JSON.stringify(headers)).toContain(KEY_VALUE);
  });

  test('a stall gives the best draft, not the last', async () => {
    const { writeText } = await setUpWrite({ writer: DRAFTS, evaluator: scoring(0.6, 0.8, 0.7, 0.5) }, backend);

    expect(await writeText()).toMatchObject({
      exitCode: 3,
      stdout: 'Second draft',
      stderr: expect.stringContaining('Not done: stalled'),
    });
  });

  test('a 401 stops at once, and the key that it quotes is concealed', async () => {
    const { writeText, model } = await setUpWrite({ writer: [[refuse(401, `Bad key ${KEY_VALUE}`)]] }, backend);

    expect(await writeText()).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringMatching(/401 Bad key \[redacted \$MY_PASS\].*export MY_PASS=/),
    });
    expect(model.requests).toHaveLength(1);
  });

  test('a 429 is waited out, and a broken or cut-off reply is never used', async () => {
    const writer = [
      [refuse(429, 'Slow down', { 'retry-after': '1' })],
      [refuse(429, 'Slow down')],
      [breakOff('Half a')],
      [cut('Most of a')],
      draft('Whole draft'),
    ];
    const { run, api } = await setUpWrite({ writer, evaluator: [[breakOff('DONE')], ...scoring(1)] }, backend);
    const { of, ended } = await run(['write', 'Announce it', ...api]);

    expect(of('turn.failed').map(({ kind }) => kind)).toEqual(['limit', 'rate', 'transient', 'cut-off', 'transient']);
    expect(ended).toMatchObject({ outcome: 'done', iterations: 1, text: 'Whole draft\n' });
  });
});

test.each(CLIS)('%s can be the Writer', async (backend) => {
  const { cli, model } = await setUp({ strategist, writer: DRAFTS, evaluator: scoring(0.6, 1) }, null);

  expect(await cli(['write', 'Announce it', '-b', backend])).toMatchObject({ exitCode: 0, stdout: 'Second draft' });
  expect(model.turns('writer')[0].tools).not.toEqual(
    expect.arrayContaining([expect.stringMatching(/^(Write|Bash|write_file|run_shell_command)$/)]),
  );
});

test('what a server rejects is left out from then on, and <think> text is not read as the reply', async () => {
  const picky =
    (reply: string) =>
    ({ raw }) => {
      const refused = ['temperature', 'response_format', 'stream_options'].find((name) => raw.includes(`"${name}"`));
      if (raw.includes('"max_tokens"')) return [refuse(400, "Use 'max_completion_tokens' instead.")];
      return [
        refused
          ? refuse(400, `Unsupported parameter: ${refused}`)
          : say(`<think>Maybe {"verdict":"IMPROVE"}\n<text>no</text></think>\n${reply}`),
      ];
    };
  const { writeText, model, write } = await setUpWrite({
    writer: picky('Plain draft'),
    evaluator: picky(JSON.stringify({ verdict: 'DONE', ...scores(1) })),
  });
  write({ 'agentforge.yaml': 'roles:\n  worker: {max-output: 500, top-p: 0.9}\n' });

  expect(await writeText()).toMatchObject({ exitCode: 0, stdout: 'Plain draft' });
  expect(JSON.parse(model.turns('writer').at(-1).raw)).toMatchObject({ max_completion_tokens: 500, top_p: 0.9 });
});

test("the user's draft is scored first, revised by exact edits, and kept when the result takes its place", async () => {
  const edits = (...pairs: string[][]) => [
    say(pairs.map(([find, replace]) => `<edit><find>${find}</find><replace>${replace}</replace></edit>`).join('\n')),
  ];
  const original = '\uFEFF안녕하세요.\r\nIt is good. It is fast.\r\n';
  const { writeText, model, write, read } = await setUpWrite({
    writer: [edits(['안녕하세요.\nIt', '반갑습니다.\nIt'], ['It is', 'X'], ['slow', 'X']), edits(['good', '$& great'])],
    evaluator: scoring(0.5, 0.6, 1),
  });
  write({ '내 글.md': original });

  expect(await writeText('-i', '내 글.md', '-o', '내 글.md')).toMatchObject({
    exitCode: 0,
    stdout: '',
    stderr: expect.stringContaining('2 edits did not match'),
  });
  expect(read('내 글.md')).toBe('반갑습니다.\nIt is $& great. It is fast.\n');
  expect(read('내 글.md.bak')).toEqual(original);
  expect(model.requests[0].role).toBe('evaluator');
  expect(model.turns('writer')[1].prompt).toContain('Found more than once: It is\nFound nowhere: slow');
});

test('Ctrl+C saves the best draft, and the run can be shown, diffed, exported, resumed and cleaned', async () => {
  const { writeText, cli, model, read, home } = await setUpWrite({
    writer: DRAFTS,
    evaluator: [...scoring(0.8), [hang()]],
  });
  const running = writeText('-o', 'out.md');
  await expect.poll(() => model.turns('evaluator').length, { timeout: 60_000 }).toBe(2);
  running.kill('SIGINT');

  expect((await running).exitCode).toBe(130);
  expect(read('out.md')).toBe('첫 초안\n');
  expect((await cli(['show'])).stdout).toContain('IMPROVE · 0.80');
  expect((await cli(['diff', '2'])).stdout).toContain('-첫 초안\n+Second draft');
  expect((await cli(['export', '--format', 'html'])).stdout).toContain('+Second draft');
  model.play({ evaluator: scoring(1) });
  expect((await cli(['resume'])).exitCode).toBe(0);
  expect(read('out.md')).toBe('Second draft\n');
  await cli(['clean', '--all']);
  expect(readdirSync(`${home}/.local/state`, { recursive: true }).join()).not.toContain('draft.md');
});

test.each([
  [['-o', 'no/such/folder.md'], 'Cannot write'],
  [['-i', 'missing.md'], 'Cannot read missing.md'],
  [['--target-score', '95'], '--target-score cannot be 95'],
])('%j is refused before any model call', async (args, message) => {
  const { writeText, model } = await setUpWrite({});

  expect(await writeText(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect(model.requests).toEqual([]);
});

test('with no CLI, a running Ollama is offered, and a terminal gets a picker for its models', async () => {
  const { cli, terminal, model } = await setUp({ writer: DRAFTS, evaluator: scoring(1) }, null, { clis: [] });
  model.listing.models = ['llama', 'qwen'];

  expect((await cli(['write', 'Announce it'])).stderr).toContain('Ollama is running here. To use it, add: -b ollama');
  expect((await cli(['write', 'Announce it', '-b', 'ollama'])).stderr).toContain('It lists: llama, qwen');
  const term = terminal(['write', 'Announce it']);
  await term.shows('Ollama is running. Use it?');
  term.type(KEY.enter);
  await term.shows(/Which of ollama's models.*qwen/s);
  term.type(KEY.down + KEY.enter);

  expect(await term.exited).toBe(0);
  expect(term.everything().trimEnd()).toMatch(/Done · 1 iteration.*\n첫 초안$/s);
  expect(model.requests.map(({ raw }) => JSON.parse(raw).model)).toEqual(['qwen', 'qwen']);
});

test("a project's preview settings do not keep a text from being resumed", async () => {
  const { writeText, cli, write } = await setUpWrite({ writer: DRAFTS, evaluator: scoring(0.6, 0.96) });
  write({ 'agentforge.yaml': 'preview: npm run dev\npreview-url: http://localhost:5173\n' });
  await writeText('-n', '1');

  expect(await cli(['resume', '-n', '5'])).toMatchObject({ exitCode: 0, stdout: 'Second draft' });
});
