import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { json, read, shell, verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, RIGHT_ADD } from '../fixtures/projects.ts';
import { CLIS, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';
import { KEY } from '../support/terminal.ts';

const QUESTION = { question: 'Where is the theme kept?', choices: ['localStorage', 'A cookie'] };
const draft = (criterion: string, questions = []) =>
  json({
    questions,
    steps: ['Add the toggle'],
    components: [],
    criteria: ['A toggle exists', criterion],
    checks: ['test -f toggle.js'],
  });
const BUILDS = {
  worker: [[write('toggle.js', 'x')]],
  evaluator: [[verdict('DONE', { criteria: ['C1', 'C2'].map((id) => ({ id, met: true, evidence: '' })) })]],
};

test.each(CLIS)('/plan goes from a question to DONE on %s', async (backend) => {
  const planner = [
    [read('add.js'), shell('touch by-planner'), draft('It is in localStorage', [QUESTION])],
    [draft('It is in a cookie')],
  ];
  const { terminal, model, git } = await setUp({ planner, ...BUILDS }, { ...CALCULATOR, 'add.js': RIGHT_ADD });
  const term = terminal(['-b', backend]);
  await term.shows('[AgentForge] >');
  term.submit('/plan Add dark mode');
  await term.shows(/Where is the theme kept\?.*localStorage \(recommended\)/s);
  term.type(KEY.down + KEY.enter);
  await term.shows(/fails for now.*2\. It is in a cookie.*Go ahead with this plan/s);
  expect(git('status', '--porcelain') + git('for-each-ref', 'refs/agentforge')).toBe('');
  term.type(KEY.enter);
  await term.shows(/Done · 1 iteration.*test -f toggle\.js: passed\n {2}npm test: passed.*\[AgentForge\] >/s);

  expect(model.turns('planner')[1].prompt).toContain('Where is the theme kept? A cookie');
  expect(model.turns('evaluator')[0].prompt).toMatch(
    /C1: A toggle exists\nC2: It is in a cookie\n.*Add dark mode.*Add the toggle/s,
  );
});

test('a plan can be changed by request and in $EDITOR before it is saved', async () => {
  const { terminal, model, bin, read } = await setUp({ planner: [[draft('First draft')], [draft('Second draft')]] });
  writeFiles(bin, { edit: '#!/bin/sh\nsed -i "s/Second draft/직접 고침/" "$1"\n' });
  const term = terminal(['plan', 'Add dark mode', '-b', 'claude', '-o', 'plan.md'], { env: { EDITOR: 'edit' } });
  await term.shows(/First draft.*Cancel/s);
  term.type(KEY.down + KEY.enter);
  await term.shows('What should change?');
  term.submit('Make it shorter');
  await term.shows(/Second draft.*Cancel/s);
  term.type(KEY.down + KEY.down + KEY.enter);
  await term.shows(/직접 고침.*Cancel/s);
  term.type(KEY.enter);

  expect(await term.exited).toBe(0);
  expect(model.turns('planner')[1].prompt).toMatch(/Make it shorter.*First draft/s);
  expect(read('plan.md')).toContain('2. 직접 고침');
});

test.each([
  ['Cancel', KEY.up + KEY.enter],
  ['Ctrl+C', KEY.ctrlC],
])('%s leaves the folder untouched and returns to the prompt', async (_, keys) => {
  const { terminal, dir } = await setUp({ planner: [[draft('Drafted')]] }, null);
  const term = terminal(['-b', 'claude']);
  await term.shows('[AgentForge] >');
  term.submit('/plan Add dark mode');
  await term.shows(/Drafted.*Cancel/s);
  term.type(keys);
  await term.shows(/Planning cancelled.*\[AgentForge\] >/s);
  term.submit('/status');
  await term.shows('No run yet');

  expect(readdirSync(dir)).toEqual([]);
});

test('--yes takes the recommended answers in one call, -o keeps the old file, and --plan runs the result', async () => {
  const { cli, run, model, read } = await setUp(
    { planner: [[draft('It is in localStorage', [QUESTION])]], ...BUILDS },
    { 'plan.md': 'older' },
  );

  expect(await cli(['plan', 'Add dark mode'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--yes') });
  expect(
    (await cli(['plan', 'Add dark mode', '-b', 'claude', '--yes', '-o', 'plan.md', '--lang', 'ko'])).exitCode,
  ).toBe(0);
  expect(model.requests).toHaveLength(1);
  expect(read('plan.md.bak')).toBe('older');

  const { of, ended } = await run(['--plan', 'plan.md', '-b', 'claude']);
  expect(of('run.started')[0]).toMatchObject({
    goal: 'Add dark mode',
    criteria: [{ text: 'A toggle exists' }, { text: 'It is in localStorage' }],
  });
  expect(ended).toMatchObject({ outcome: 'done', checks: [{ command: 'test -f toggle.js' }] });
});
