import { describe, expect, test } from 'vitest';
import { fail, hang, improve, say, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const DONE = [[verdict('DONE')]];
const inSeconds = (seconds: number) => Math.ceil(Date.now() / 1000) + seconds;
const kindsOf = ({ of }) => of('turn.failed').map(({ kind }) => kind);

/** claude reports a plan's limit only to a subscription. */
const subscribed = ({ ANTHROPIC_API_KEY, ...env }) => ({
  env: { ...env, CLAUDE_CODE_OAUTH_TOKEN: 'made-up-subscription-token' },
});

describe.each(CLIS)('%s', (backend) => {
  test('a refused key stops the run with the real message and the login command', async () => {
    const { run, model } = await setUp({ worker: [[fail('auth')]] });
    const result = await run(['Do it', '-b', backend]);

    expect(result.exitCode).toBe(1);
    expect(kindsOf(result)).toEqual(['auth']);
    expect(result.ended.reason).toMatch(/API key.*Log in: (codex login|claude auth login|export GEMINI_API_KEY)/s);
    expect(model.requests.length).toBeLessThanOrEqual(3);
  });

  test('an unknown model stops the run and names the flag', async () => {
    const { run } = await setUp({ worker: [[fail('model')]] });
    const result = await run(['Do it', '-b', backend, '--worker-model', 'nope']);

    expect(result.exitCode).toBe(1);
    expect(kindsOf(result)).toEqual(['model']);
    expect(result.ended.reason).toMatch(/nope.*--worker-model/s);
  });

  test('a server error is retried by us, in the same iteration', async () => {
    const { model, cli } = await setUp({ worker: [[fail('server')]], evaluator: DONE });
    const running = cli(['Do it', '-b', backend, '--retry-delay', '1s']);
    running.stdout.on(
      'data',
      (chunk) => String(chunk).includes('Trying again') && model.play({ worker: [[write('a', 'x')]], evaluator: DONE }),
    );
    const { stdout, exitCode } = await running;

    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/: error\..*\n {2}Trying again in 1s\n.*Done · 1 iteration\n/s);
  });

  test('a usage limit past --max-wait ends as limit with the edits saved, and resume goes on', async () => {
    const { run, model, env, git } = await setUp({
      worker: [[write('half.txt', 'x'), fail('usage-limit', inSeconds(7200))]],
    });
    const stopped = await run(['Do it', '-b', backend, '--max-wait', '1m'], subscribed(env));

    expect(stopped.exitCode).toBe(3);
    expect(stopped.ended.outcome).toBe('limit');
    expect(kindsOf(stopped)).toEqual(['limit']);
    expect(git('ls-tree', '--name-only', `refs/agentforge/${stopped.ended.run}/1`)).toBe('half.txt');
    model.play({ worker: [[write('rest.txt', 'x')]], evaluator: DONE });
    expect((await run(['resume'])).ended).toMatchObject({
      outcome: 'done',
      iterations: 1,
      files: { added: ['half.txt', 'rest.txt'] },
    });
  });

  test('a usage limit goes on with --fallback, which is briefed afresh', async () => {
    const fallback = CLIS[(CLIS.indexOf(backend) + 1) % 3];
    const { run, model, env } = await setUp({
      worker: [[write('a', 'x')], [fail('usage-limit')], [write('b', 'x')]],
      evaluator: [[improve('b is missing')], ...DONE],
    });
    const { ended, of } = await run(['Do it', '-b', backend, '--fallback', fallback], subscribed(env));

    expect(ended).toMatchObject({ outcome: 'done', iterations: 2 });
    expect(
      of('turn.ended')
        .filter(({ role }) => role === 'worker')
        .map((turn) => turn.backend),
    ).toEqual([backend, fallback]);
    expect(model.turns('worker').at(-1).prompt).toMatch(/You are the Worker.*b is missing/s);
  });

  test('a full context starts a new conversation with a hand-over', async () => {
    const { run, model } = await setUp({
      worker: ({ prompt }, turn) =>
        turn === 0 || prompt.includes('You take over') ? [write(`file-${turn}`, 'x')] : [fail('overflow')],
      // claude first tries to compact, in requests that have lost the role's opening words.
      unknown: [[fail('overflow')]],
      evaluator: [[improve('The second file is missing.')], ...DONE],
    });
    const result = await run(['Do it', '-b', backend]);

    expect(result.ended.outcome).toBe('done');
    expect(result.ended.iterations).toBe(2);
    expect(kindsOf(result)).toEqual(['overflow']);
    expect(model.turns('worker').at(-1).prompt).toMatch(/You take over.*The second file is missing/s);
  });

  test('a silent model is cut off and the conversation goes on, while a silent build is spared', async () => {
    const { run, model, has } = await setUp({
      worker: [[shell('touch first'), hang()], [shell('sleep 10; touch built')]],
      evaluator: DONE,
    });
    const result = await run(['Do it', '-b', backend, '--idle-timeout', '8s', '--retry-delay', '0']);

    expect(result.ended.outcome).toBe('done');
    expect(result.ended.iterations).toBe(1);
    expect(kindsOf(result)).toEqual(['silence']);
    expect(has('built')).toBe(true);
    expect(model.turns('worker').at(-1).prompt).toContain('Your last turn was cut off');
    expect(model.turns('worker').at(-1).raw).toContain('touch first');
  });

  test('talk of limits, from the model or a tool, is not a limit', async () => {
    const talk = "429 Too Many Requests. You've hit your usage limit. Invalid API key. [Retry 1/10] rate_limit";
    const { run } = await setUp({
      worker: [[shell(`echo "${talk}" | tee limiter.txt; exit 1`), say(talk)]],
      evaluator: DONE,
    });
    const result = await run(['Add a 429 rate limiter', '-b', backend]);

    expect(result.ended.outcome).toBe('done');
    expect(kindsOf(result)).toEqual([]);
    expect(result.of('wait.started')).toEqual([]);
  });

  test('--max-tokens stops a turn that is under way', async () => {
    const { run, model } = await setUp({
      worker: [Array.from({ length: 30 }, (_, index) => shell(`touch file-${index}`))],
    });
    const { exitCode, ended } = await run(['Do it', '-b', backend, '--max-tokens', '3000']);

    expect(exitCode).toBe(3);
    expect(ended.outcome).toBe('budget');
    expect(ended.files.added).toContain('file-0');
    expect(model.requests.length).toBeLessThan(8);
  });

  test('BLOCKED exits 4, and an answer continues the same conversation with usage counted once', async () => {
    const { run, model } = await setUp({
      worker: [[shell('touch draft'), say('BLOCKED: Which colour?')], [write('a', 'x')]],
      evaluator: DONE,
    });
    const blocked = await run(['Paint it', '-b', backend]);
    const { exitCode, ended } = await run(['resume', 'Blue']);

    expect(blocked.exitCode).toBe(4);
    expect(blocked.ended.reason).toBe('Which colour?');
    expect(exitCode).toBe(0);
    const continued = model.turns('worker')[1];
    expect(continued.prompt).toContain('the user answered: Blue');
    expect(continued.raw).toContain('touch draft');
    expect(ended.usage.input).toBe(1000 * model.requests.length);
    expect(ended.usage.cost).toEqual(
      backend === 'claude' ? expect.closeTo(0.006 * model.requests.length, 6) : undefined,
    );
  });
});

test.each(['codex', 'claude'])('%s waits until the reset that it reports', async (backend) => {
  let resetsAt = 0;
  const worker = (_, turn) => {
    resetsAt ||= inSeconds(3);
    return turn === 0 ? [fail('usage-limit', resetsAt)] : [write('a', 'x')];
  };
  const { run, env } = await setUp({ worker, evaluator: DONE });
  const { ended, of } = await run(['Do it', '-b', backend, '--retry-delay', '0'], subscribed(env));

  expect(ended).toMatchObject({ outcome: 'done', iterations: 1 });
  expect(of('wait.started')).toMatchObject([{ cause: 'limit', until: (resetsAt + 1) * 1000 }]);
  expect(of('role.ready')[0].payer).toBe(backend === 'claude' ? 'subscription' : 'key');
});

test('--max-cost stops claude during a turn', async () => {
  const { run, model } = await setUp({
    worker: [Array.from({ length: 30 }, (_, index) => shell(`touch file-${index}`))],
  });
  const { ended } = await run(['Do it', '-b', 'claude', '--max-cost', '0.015']);

  expect(ended.outcome).toBe('budget');
  expect(ended.usage.cost).toBeGreaterThanOrEqual(0.015);
  expect(model.requests.length).toBeLessThan(8);
});
