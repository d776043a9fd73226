import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Inbox } from '../../src/index.ts';
import { Secrets } from '../../src/journal/secrets.ts';
import { listRuns, showRun } from '../../src/operations/history.ts';
import { plan } from '../../src/operations/plan.ts';
import { RECOMMENDED } from '../../src/plan/negotiate.ts';
import { Budget } from '../../src/run/budget.ts';
import { DONE, improve, keepsEditing, setUpFake } from '../support/fake.ts';
import { holds } from '../support/properties.ts';

const runFolder = (dir: string, run: string) => join(dir, '.git/agentforge/runs', run);

test('--max-time counts the time of this attempt once', () => {
  vi.useFakeTimers();
  const [totals, stop] = [{ ms: 4000, usage: { input: 0, cached: 0, output: 0 } }, vi.fn()];
  new Budget({ maxTime: 20_000 } as any, totals, stop);
  totals.ms = 15_000;
  vi.advanceTimersByTime(15_750);
  expect(stop).not.toHaveBeenCalled();
  vi.advanceTimersByTime(250);
  vi.useRealTimers();

  expect(stop).toHaveBeenCalledOnce();
});

describe("the Planner's calls", () => {
  const planner = ({ report }) =>
    report({ type: 'usage', usage: { input: 900, cached: 0, output: 100 } }) ?? { criteria: ['It works'] };
  const draft = ({ project, backend }, settings = {}, dialogue = RECOMMENDED) =>
    plan({ ...project, backends: [backend], goal: 'Go', settings: { backend: 'fake', ...settings }, dialogue });

  test("count toward the run's totals and budgets", async () => {
    const setup = setUpFake({ planner, worker: keepsEditing });
    const agreed = await draft(setup);

    expect((await setup.run({ maxTokens: 1000 }, { plan: agreed })).ended.outcome).toBe('budget');
    expect(setup.prompts('worker')).toEqual([]);
    expect((await setup.resume({ maxTokens: 5000 })).ended).toMatchObject({ outcome: 'done', usage: { input: 900 } });
    expect((await showRun(setup.project)).roles[0]).toMatchObject({ role: 'planner', turns: 1 });
  });

  test('stop at a budget', async () => {
    const setup = setUpFake({ planner });
    const neverContent = { ...RECOMMENDED, review: async () => ({ action: 'change' as const, request: 'Again' }) };

    await expect(draft(setup, { maxTokens: 1500 }, neverContent)).rejects.toThrow('Planning reached --max-tokens');
    expect(setup.prompts('planner')).toHaveLength(2);
  });
});

describe('team', () => {
  const parts = ['a', 'b', 'c'].map((name, index, all) => ({ name, goal: name, after: all.slice(0, index) }));
  const evaluator = ({ prompt }) => (prompt.includes('<split>') ? { problems: [] } : DONE);

  test('keeps to -n, and goes on with a higher one', async () => {
    const { run, resume } = setUpFake({ planner: { parts }, worker: keepsEditing, evaluator });
    const { ended, of } = await run({ mode: 'team', maxIterations: 1 });

    expect(ended).toMatchObject({ outcome: 'limit', iterations: 1 });
    expect(of('lane.ended')).toHaveLength(1);
    expect((await resume({ maxIterations: 3 })).of('lane.ended')).toHaveLength(2);
  });

  test('gives a note to each Worker once', async () => {
    const inbox = new Inbox();
    inbox.note('Use tabs');
    const { run, prompts } = setUpFake({ planner: { parts }, worker: keepsEditing, evaluator });
    await run({ mode: 'team' }, { inbox });

    expect(prompts('worker').map((prompt) => prompt.match(/Use tabs/g).length)).toEqual([1, 1, 1]);
  });
});

test('runs and show agree on a run that is under way', async () => {
  let seen;
  const worker = async () => {
    seen = { listed: (await listRuns(setup.project))[0], shown: await showRun(setup.project) };
  };
  const setup = setUpFake({ worker });
  await setup.run();

  expect(seen.listed).toMatchObject({ state: 'running', iterations: 1 });
  expect(seen.shown.outcome).toBe('running');
  expect(seen.shown.iterations.at(-1).iteration).toBe(1);
});

test('talkative roles leave a small journal, the rest in the log, and a run that resumes', async () => {
  const talk = (mark: string) => `${'word '.repeat(200_000)}${mark} ${'word '.repeat(200_000)}`;
  const findings = Array.from({ length: 3000 }, (_, id) => ({ id: `F${id}`, problem: 'word '.repeat(100) }));
  const { run, resume, dir } = setUpFake({
    worker: (turn) => keepsEditing(turn) ?? talk('MIDDLE'),
    evaluator: ({ turn }) => (turn < 5 ? { verdict: 'IMPROVE', findings, progress: true } : DONE),
  });
  const folder = runFolder(dir, (await run({ maxIterations: 5 })).ended.run);
  const lines = fs.readFileSync(join(folder, 'journal.jsonl'), 'utf8').split('\n');
  const logs = fs.readdirSync(folder).filter((name) => name.startsWith('activity.log'));

  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(80_000);
  expect(logs.map((name) => fs.readFileSync(join(folder, name), 'utf8')).join('')).toContain('MIDDLE');
  expect((await resume({ maxIterations: 6 })).ended.outcome).toBe('done');
});

describe('concealing', () => {
  const KEY = `sk-proj-${'aB3dE9xQ'.repeat(6)}`;

  test.each(['sk-learn-compatible-model.py', 'sk-learn-v2-random_forest-2024.ipynb', 'dvorak-programmer'])(
    'leaves %s alone',
    (text) => expect(new Secrets({ KEYBOARD_LAYOUT: 'dvorak-programmer' }).conceal(text)).toBe(text),
  );

  test('takes any random key for one', () => {
    const body = fc.uint8Array({ minLength: 24, maxLength: 80 });
    holds(
      fc.property(fc.constantFrom('sk-', 'sk-ant-api03-', 'sk-or-v1-'), fc.noBias(body), (prefix, bytes) => {
        for (const encoding of ['hex', 'base64url'] as const)
          expect(new Secrets({}).conceal(prefix + Buffer.from(bytes).toString(encoding))).toMatch(
            /^\[redacted #\w+\]$/,
          );
      }),
    );
  });

  test('a resumed run has the goal, notes and commands that it began with, and no file has the keys', async () => {
    const setup = setUpFake({ worker: keepsEditing, evaluator: [improve('More.'), DONE] });
    const goal = `Fix sk-learn-compatible-model.py for ${KEY}, first-made-up-token and [redacted $OTHER_TOKEN]`;
    const [check, inbox] = [`test ${KEY.slice(0, 12)} != ${KEY}`, new Inbox()];
    inbox.note(`Also ${KEY}x`);
    const env = { ...setup.env, MY_TOKEN: 'first-made-up-token', OTHER_TOKEN: 'never-in-a-prompt' };
    await setup.run({ maxIterations: 1, check: [check] }, { goal, env, inbox });
    const { ended } = await setup.resume({ maxIterations: 2 }, { env: { ...env, MY_TOKEN: 'second-made-up-token' } });

    expect(setup.prompts('worker')[1]).toContain(`C1: ${goal}\n`);
    expect(setup.prompts('worker')[1]).toContain(`- Also ${KEY}x\n`);
    expect(setup.prompts('worker')[1]).toContain(`tests: \`${check}\``);
    expect(ended.checks).toHaveLength(1);
    const search = `grep -rlE '${KEY}|first-made-up-token' "$0" || true`;
    expect(execFileSync('sh', ['-c', search, setup.root], { encoding: 'utf8' })).toBe('');
  });

  test('without the key to them, a resume is refused', async () => {
    const { run, resume, home } = setUpFake({ worker: keepsEditing, evaluator: improve('More.') });
    await run({ maxIterations: 1 }, { goal: `Use ${KEY}` });
    fs.rmSync(join(home, '.local/state/agentforge/sealing-key'));

    await expect(resume({ maxIterations: 2 })).rejects.toThrow(/hold a key.*sealing-key/);
  });
});
