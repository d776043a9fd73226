import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rollback } from '../../../src/operations/checkpoints.ts';
import { DONE, improve, setUpFake } from '../../support/fake.ts';

const TURNS = 8;
const COMMANDS = [
  'git gc -q --prune=now',
  'git reflog expire --expire=now --all && git gc -q --prune=now',
  'git stash -u && git gc -q --prune=now; git stash pop',
  'git switch -q other && git gc -q --prune=now && sleep 0.3; git switch -q main',
  'git add mine-* && git commit -qm Mine',
  'git add mine-* && git commit -q --amend -m Amended',
];

test.each([1, 2, 3])("the user's git commands at random moments corrupt and lose nothing (seed %i)", async (seed) => {
  const setup = setUpFake({
    worker: ({ write, turn }) => write({ [`work-${turn}`]: `work ${turn}\n` }),
    evaluator: ({ turn }) => (turn < TURNS ? improve(`Problem ${turn}`, { progress: true }) : DONE),
  });
  const { git, dir, env, project, read, has } = setup;
  git('config', 'user.name', 'Owner');
  git('config', 'user.email', 'owner@example.com');
  git('branch', 'other');

  const moves = fc.sample(fc.tuple(fc.constantFrom(...COMMANDS), fc.noBias(fc.nat(250))), { seed, numRuns: 12 });
  const complaints: string[] = [];
  let begin: () => void;
  const user = new Promise<void>((resolve) => {
    begin = resolve;
  }).then(async () => {
    for (const [index, [command, pause]] of moves.entries()) {
      await delay(pause);
      setup.write({ [`mine-${index}`]: `mine ${index}\n` });
      complaints.push((await execa('sh', ['-c', command], { cwd: dir, env, extendEnv: false, reject: false })).stderr);
    }
  });
  const trees = new Map<number, string>();
  const onEvent = (event) => {
    if (event.type === 'checkpoint') trees.set(event.iteration, event.tree);
    if (event.type === 'checkpoint') begin();
  };
  let { ended } = await setup.run({ check: ['date +%N > report.txt'] }, { onEvent });
  for (let tries = 0; ended.outcome === 'interrupted'; tries++) {
    expect(ended.reason).toContain('git switch main');
    await (tries < 3 ? delay(600) : user);
    ({ ended } = await setup
      .resume({}, { onEvent })
      .catch((error) => ({ ended: { ...ended, reason: error.message } })));
  }
  await user;

  expect(ended.outcome).toBe('done');
  expect(complaints.join('\n')).not.toMatch(/bad object|unable to read|missing|corrupt|failed to (run )?repack/);
  git('gc', '-q', '--prune=now');
  expect(git('fsck', '--full', '--no-dangling')).toBe('');

  // A file is recoverable if it is in the folder, or in a stash that could not be applied.
  const stashed = git('log', '--all', '--reflog', '--not', '--glob=refs/agentforge', '--patch', '--format=');
  for (const index of moves.keys())
    expect(has(`mine-${index}`) ? read(`mine-${index}`) : stashed).toContain(`mine ${index}\n`);
  for (const [iteration, tree] of trees) {
    const { undo = String(iteration) } = await rollback(project, String(iteration));
    for (const path of git('ls-tree', '--name-only', tree).split('\n').filter(Boolean))
      expect(read(path).trim()).toBe(git('show', `${tree}:${path}`));
    await rollback(project, undo);
  }
});
