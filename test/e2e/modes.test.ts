import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gated, hang, improve, json, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, RIGHT_ADD, WRONG_ADD } from '../fixtures/projects.ts';
import { setUp } from '../support/set-up.ts';

const DONE = [[verdict('DONE')]];
const strategies = (...names: string[]) => [
  [json({ strategies: names.map((name) => ({ name, approach: `Go by ${name}.`, variants: [] })) })],
];
const DIRECT = ['--mode', 'deepthink', '--hypotheses', '0', '--red-team', 'off'];

function expectNothingLeft({ git, home, survivors }) {
  expect(git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(git('branch', '--format=%(refname:short)')).toBe('main');
  expect(survivors()).toEqual([]);
  expect(readdirSync(`${home}/.local/state/agentforge/runs`)).toEqual([]);
}

test('deepthink: codex, claude and gemini race, and the only one that passes the checks lands', async () => {
  const setup = await setUp(
    {
      analyst: [
        [
          json({
            observations: ['Negative numbers matter.'],
            hypotheses: ['add.js is the only caller', 'The test is right'],
          }),
        ],
      ],
      investigator: [[json({ evidence: 'See add.test.js.', result: 'confirmed' })]],
      strategist: strategies('multiplying', 'guessing', 'summing', 'dividing'),
      critic: [[json({ drop: [{ number: 2, why: 'It is a guess.' }] })]],
      worker: ({ protocol }) => [
        shell('echo damaged > node_modules/dep/index.js; git status --short > /dev/null'),
        // A loser's write to the project's own path stays in its lane.
        shell(protocol === 'anthropic' ? 'true' : `touch ${setup.dir}/trespass`),
        write('add.js', protocol === 'anthropic' ? RIGHT_ADD : WRONG_ADD),
      ],
      evaluator: DONE,
    },
    { ...CALCULATOR, '.gitignore': 'node_modules\n' },
  );
  const { run, cli, model, read, git } = setup;
  setup.write({ 'node_modules/dep/index.js': 'intact', 'uncommitted.txt': 'mine' });
  const rivals = ['codex', 'claude', 'gemini'].flatMap((name) => ['--compete', name]);
  const check = ['--check', 'test -f node_modules/dep/index.js && test -f uncommitted.txt && npm test'];
  const { ended, of, notices } = await run([
    'Fix add',
    '-b',
    'claude',
    '--mode',
    'deepthink',
    '--strategies',
    '4',
    '--corrections',
    '1',
    ...rivals,
    ...check,
  ]);

  expect(ended).toMatchObject({ outcome: 'done', iterations: 1, files: { added: [], changed: ['add.js'] } });
  expect(read('add.js')).toEqual(RIGHT_ADD);
  expect(read('node_modules/dep/index.js')).toBe('intact');
  expect(notices).toMatch(/up to 4 candidates.*Starting 3 Workers/s);
  expect(Object.fromEntries(of('lane.ended').map(({ title, passed }) => [title, passed]))).toEqual({
    multiplying: false,
    summing: true,
    dividing: false,
  });
  expect(model.turns('judge')).toEqual([]);
  for (const { prompt } of model.turns('worker'))
    expect(prompt).toMatch(/Negative numbers matter.*The test is right \[confirmed\]/s);
  expect(ended.usage.input).toBe(1000 * model.requests.length);

  expect((await cli(['show'])).stdout).toMatch(
    /candidate-1 \(multiplying\).*checks fail · codex.*\n.*candidate-2 \(summing\).*claude.*kept.*\n.*candidate-3.*gemini/,
  );
  expect((await cli(['diff', 'candidate-3'])).stdout).toContain(`+${WRONG_ADD.trim()}`);
  expect(git('for-each-ref', '--format=%(refname)', 'refs/agentforge')).toContain(`${ended.run}/candidate-1/2`);
  expectNothingLeft(setup);
});

test('deepthink: after kill -9, resume takes up the unfinished candidate, and a blind Judge decides', async () => {
  const script = (slow) => ({
    strategist: strategies('fast', 'slow'),
    worker: ({ prompt }) =>
      prompt.includes('Go by fast')
        ? [write('fast.txt', 'x')]
        : prompt.includes('Go further')
          ? slow
          : [write('slow.txt', 'x')],
    evaluator: ({ prompt }) => [
      prompt.includes('slow.txt') && !prompt.includes('further.txt') ? improve('Go further') : verdict('DONE'),
    ],
    judge: ({ prompt }) => [
      json({ reason: 'More thorough.', winner: Number(/<candidate_(\d)>[^<]*slow\.txt/.exec(prompt)[1]) }),
    ],
  });
  const setup = await setUp(script([hang()]));
  const { cli, run, model, survivors } = setup;
  const running = cli(['Do it', '-b', 'claude', '--json', '--compete', 'codex', '--compete', 'claude', ...DIRECT]);
  let output = '';
  running.stdout.on('data', (chunk) => (output += chunk));
  await expect
    .poll(() => output.includes('lane.ended') && model.turns('worker').length === 3, { timeout: 90_000 })
    .toBe(true);
  running.kill('SIGKILL');
  await expect.poll(survivors, { timeout: 2000 }).toEqual([]);

  model.play(script([write('further.txt', 'x')]));
  const { ended } = await run(['resume']);
  expect(ended).toMatchObject({ outcome: 'done', files: { added: ['further.txt', 'slow.txt'] } });
  expect(model.turns('strategist')).toHaveLength(1);
  expect(model.turns('worker')).toHaveLength(4);
  expect(model.turns('judge')[0].prompt).not.toMatch(/codex|claude/i);
  expectNothingLeft(setup);
});

test('team: parts run at once, a conflict goes to a Worker, and a later part builds on the merge', async () => {
  const part = (name: string, after: string[] = []) => ({
    name,
    goal: `Build ${name}`,
    files: [`${name}.js`],
    after,
    checks: [`test -f ${name}.js`],
  });
  const split = (parts: object[]) => [json({ interfaces: 'index.js lists the modules.', parts })];
  const shared = (first: string, last: string) => `${first}\n${'-\n'.repeat(8)}${last}\n`;
  const builds = {
    api: "touch api.js; echo api > index.js; sed -i 's/top/API/' notes.txt",
    ui: "touch ui.js; echo ui > index.js; sed -i 's/bottom/UI/' notes.txt",
    docs: 'cat index.js > docs.js',
  };
  const setup = await setUp(
    {
      planner: [split([part('api'), part('ui')]), split([part('api'), part('ui'), part('docs', ['api', 'ui'])])],
      evaluator: ({ prompt }) => [
        prompt.includes('<split>')
          ? json({ problems: prompt.includes('Build docs') ? [] : ['Nobody writes the docs.'] })
          : verdict('DONE'),
      ],
      worker: ({ prompt }) => [
        shell(prompt.includes('<unmerged>') ? 'echo api ui > index.js' : builds[/C1: Build (\w+)/.exec(prompt)[1]]),
      ],
    },
    { 'index.js': '\n', 'notes.txt': shared('top', 'bottom') },
  );
  const { run, model, read } = setup;
  const { ended, of } = await run([
    'Make the app',
    '-b',
    'codex',
    '--eval-backend',
    'gemini',
    '--mode',
    'team',
    '--check',
    'test -f api.js -a -f ui.js -a -f docs.js',
  ]);

  expect(ended).toMatchObject({
    outcome: 'done',
    files: { added: ['api.js', 'docs.js', 'ui.js'] },
    checks: [{ status: 'passed' }],
  });
  expect(of('landed').map(({ conflicts }) => conflicts)).toEqual([[], ['index.js'], []]);
  expect(read('docs.js')).toBe('api ui\n');
  expect(read('notes.txt')).toEqual(shared('API', 'UI'));
  expect(model.turns('planner')[1].prompt).toContain('Nobody writes the docs.');
  expect(model.turns('worker').map(({ prompt }) => /<unmerged>.*\+ui/s.test(prompt))).toEqual([
    false,
    false,
    true,
    false,
  ]);
  expectNothingLeft(setup);
});

test('adaptive: it is the plain loop until a REDIRECT, and then calls on the stronger model', async () => {
  const { run, model } = await setUp({
    worker: (_, turn) => [write('a.txt', `${turn}`)],
    evaluator: [[improve('Not yet.')], [verdict('REDIRECT')], ...DONE],
    navigator: [[json({ guidance: 'This needs more thought.', step: 'stronger-model' })]],
  });
  const { ended } = await run([
    'Do it',
    '-b',
    'gemini',
    '--mode',
    'adaptive',
    '--stronger-model',
    'claude:claude-opus-5-6',
  ]);

  expect(ended.outcome).toBe('done');
  expect(
    model.requests
      .filter(({ toolResults }) => toolResults.length === 0)
      .map(({ role, protocol }) => `${role} ${protocol}`)
      .slice(3),
  ).toEqual(['evaluator google', 'navigator google', 'worker anthropic', 'evaluator google']);
});

test('refine: a stage that reaches DONE stays, and one that does not is rolled back', async () => {
  const { run, model, has } = await setUp({
    scout: [[json({ improvements: ['It has a cache'] })], [json({ improvements: ['It is rewritten'] })]],
    worker: ({ prompt }, turn) => [
      shell(
        prompt.includes('It is rewritten')
          ? `rm -f app.js; echo ${turn} > junk.js`
          : prompt.includes('look for bugs')
            ? 'touch fix.js'
            : prompt.includes('It has a cache')
              ? 'touch cache.js'
              : 'touch app.js',
      ),
    ],
    evaluator: ({ prompt }) => [
      prompt.includes('status="failed"') ? improve('Broken.') : verdict('DONE', { criteria: [] }),
    ],
  });
  const { ended } = await run([
    'Make the app',
    '-b',
    'claude',
    '--mode',
    'refine',
    '--stages',
    '2',
    '--focus',
    'novelty',
    '--check',
    'test -f app.js',
  ]);

  expect(ended).toMatchObject({
    outcome: 'done',
    files: { added: ['app.js', 'cache.js', 'fix.js'] },
    checks: [{ status: 'passed' }],
  });
  expect(has('junk.js')).toBe(false);
  expect(model.turns('scout')[0].prompt).toContain('<focus>\nnovelty');
  expect(model.turns('evaluator').at(-1).prompt).toMatch(/C1: Make the app\nS1\.1: It has a cache\n<\/criteria>/);
});

test('the terminal shows a live row for each candidate, and steering reaches them all', async () => {
  const first = gated([write('a.txt', 'x')]);
  const { terminal, model } = await setUp({
    strategist: strategies('red', 'blue'),
    worker: ({ prompt }) => (prompt.includes('Add a title') ? [write('title.txt', 'x')] : first.opened),
    evaluator: DONE,
    judge: [[json({ winner: 1 })]],
  });
  const term = terminal(['Do it', '-b', 'claude', ...DIRECT]);
  await term.shows(/│ candidate-1 claude \[Iter 1\].*│\n│ candidate-2 claude \[Iter 1\].*│\n└/);
  await expect.poll(() => model.turns('worker').length, { timeout: 60_000 }).toBe(2);
  term.submit('Add a title');
  await term.shows('For the next turn');
  first.open();

  expect(await term.exited).toBe(0);
  expect(term.everything()).toMatch(/Done · 1 iteration.*title\.txt/s);
  expect(model.turns('worker')).toHaveLength(4);
  expect(model.turns('evaluator').at(-1).prompt).toContain('- Add a title');
});
