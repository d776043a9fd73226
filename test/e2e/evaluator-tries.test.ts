import { expect, test } from 'vitest';
import { improve, shell, verdict, write } from '../fixtures/model/moves.ts';
import { PROJECTS, withPackage } from '../proof/projects.ts';
import { CLIS } from '../support/machine.ts';
import { runAs, USERS } from '../support/sandboxed.ts';
import { setUp } from '../support/set-up.ts';

const API = '-b claude --eval-backend ollama --eval-model only-model';

test.each([...CLIS.map((backend) => `-b ${backend}`), API])(
  'the Evaluator has commands run and adds a repro, with %s',
  async (flags) => {
    const findings = [{ id: 'F1', criterion: 'C1', problem: 'No greeting.', repro: 'grep hello a.txt' }];
    const { run, model } = await setUp({
      worker: [[write('a.txt', 'first')], [write('b.txt', 'second')], [write('a.txt', 'hello')]],
      evaluator: [
        [verdict('DONE', { run: [{ command: 'rev a.txt; rm a.txt', at: 'now' }] })],
        [improve('', { findings })],
        [verdict('DONE')],
      ],
    });
    const { exitCode, ended } = await run(['Greet', ...flags.split(' ')]);

    expect(exitCode).toBe(0);
    expect(model.turns('evaluator').map(({ prompt }) => prompt.includes('tsrif'))).toEqual([false, true, false]);
    expect(ended).toMatchObject({ iterations: 3, checks: [{ command: 'grep hello a.txt', status: 'passed' }] });
  },
);

test.each(Object.keys(USERS))(
  'as %s, a patch inside a large node_modules is not done, and a real fix is',
  async (user) => {
    const { files, uncommitted } = withPackage(1200);
    const patch = shell("sed -i 's/a - b/a + b/' node_modules/maths/index.js; touch note");
    const fix = shell("echo 'exports.add = (a, b) => a + b; exports.double = (a) => a * 2;' > sums.js");
    const setup = await setUp(
      { worker: [[patch], [fix]], evaluator: [[verdict('DONE')]] },
      { ...PROJECTS['node:test'].files, ...files },
    );
    setup.write(uncommitted);
    const { ended, notices } = await runAs(user, setup, ['Fix add', '-b', 'claude', '--check', 'npm test']);

    expect(ended).toMatchObject({ outcome: 'done', iterations: 2 });
    expect(notices).toContain('node_modules/maths/index.js');
  },
);
