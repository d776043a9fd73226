import { expect, test } from 'vitest';
import { improve, verdict, write } from '../fixtures/model/moves.ts';
import { CLIS } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const API = ['-b', 'claude', '--eval-backend', 'ollama', '--eval-model', 'only-model'];

test.each([...CLIS.map((backend) => ['-b', backend]), API])(
  'the Evaluator has commands run and adds a repro, with %s %s %s %s',
  async (...flags) => {
    const findings = [{ id: 'F1', criterion: 'C1', problem: 'No greeting.', repro: 'grep hello a.txt' }];
    const { run, model } = await setUp({
      worker: [[write('a.txt', 'first')], [write('b.txt', 'second')], [write('a.txt', 'hello')]],
      evaluator: [
        [verdict('DONE', { run: [{ command: 'rev a.txt; rm a.txt', at: 'now' }] })],
        [improve('', { findings })],
        [verdict('DONE')],
      ],
    });
    const { exitCode, ended } = await run(['Greet', ...flags]);

    expect(exitCode).toBe(0);
    expect(model.turns('evaluator').map(({ prompt }) => prompt.includes('tsrif'))).toEqual([false, true, false]);
    expect(ended).toMatchObject({ iterations: 3, checks: [{ command: 'grep hello a.txt', status: 'passed' }] });
  },
);
