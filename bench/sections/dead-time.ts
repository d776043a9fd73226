import { join } from 'node:path';
import { improve, say, write } from '../../test/fixtures/model/moves.ts';
import { CALCULATOR } from '../../test/fixtures/projects.ts';
import { CHECKOUT, CLIS } from '../../test/support/machine.ts';
import { GEMINI_MODEL, mean, ms, onMachine, PINNED_MODEL, PLAIN_CALLS, plainLoop, ratioRow, row } from '../measure.ts';

const ROUNDS = 12;
const RALPHY = join(CHECKOUT, 'bench/peers/node_modules/.bin/ralphy');
const edits = (_, turn: number) => [write('work.txt', `version ${turn}\n`)];
const TASKS = { 'PRD.md': Array.from({ length: ROUNDS }, (_, index) => `- [ ] Task ${index}\n`).join('') };

/** From each turn's last reply to the next turn's first request. The first round is left out, as a warm-up for everyone. */
function deadTime({ requests }) {
  const gaps = requests.flatMap((request, index) =>
    index > 0 && request.toolResults.length === 0 ? request.receivedAt - requests[index - 1].answeredAt : [],
  );
  return mean(gaps.slice(2));
}

const measure = (script, start) =>
  onMachine(script, { ...CALCULATOR, ...TASKS }, async (bench) => {
    await start(bench);
    return deadTime(bench.model);
  });

for (const backend of CLIS) {
  const pinned = backend === 'gemini';
  const ours = await measure(
    { worker: edits, evaluator: (_, turn) => [improve(`Problem ${turn}`, { progress: true })] },
    ({ agentforge }) =>
      agentforge(['Keep going', '-b', backend, '-n', String(ROUNDS), '--no-check', ...(pinned ? PINNED_MODEL : [])], {
        reject: false,
      }),
  );
  const bare = await measure({ worker: edits, evaluator: [[say('IMPROVE')]] }, ({ exec }) =>
    exec('sh', [
      '-ec',
      plainLoop(`${PLAIN_CALLS[backend]}${pinned ? ` -m ${GEMINI_MODEL}` : ''}`, ROUNDS, 'Keep going'),
    ]),
  );
  const ralphy = await measure({ unknown: edits }, ({ exec, env }) =>
    exec(
      RALPHY,
      [
        `--${backend}`,
        '--fast',
        '--no-commit',
        '--no-browser',
        '--max-retries',
        '1',
        ...(pinned ? ['--model', GEMINI_MODEL] : []),
      ],
      {
        // As root, claude otherwise refuses the flag that ralphy gives it.
        env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: 'true', IS_SANDBOX: '1' },
        reject: false,
        timeout: 120_000,
      },
    ),
  );

  ratioRow(`Dead time, ${backend}`, [ours, bare], ms, 'bare loop', 1 / 3);
  if (ralphy) ratioRow(`Dead time, ${backend}`, [ours, ralphy], ms, 'ralphy', 1 / 3);
  else row(`Dead time, ${backend}`, ms(ours), 'ralphy does not run', '', '', true);
}
