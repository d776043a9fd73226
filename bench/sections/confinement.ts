import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { withTemporaryEnvironment } from '../../src/agents/environment.ts';
import { validateSettings } from '../../src/config/settings.ts';
import { openSandbox } from '../../src/sandbox/sandbox.ts';
import { CHECKOUT, writeFiles } from '../../test/support/machine.ts';
import { limitRow, median, ms, onMachine, row, timed } from '../measure.ts';

const many = (count: number, name: (index: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), 'x']));

/** Where users' homes are. One in the temp folder takes two more mounts. */
const OUTSIDE_TEMP = join(CHECKOUT, 'node_modules/.cache');

const HOMES = {
  'an empty home': {},
  'a full home': {
    ...many(80, (index) => `.tool${index}/settings`),
    ...many(60, (index) => `.config/tool${index}/settings`),
    ...many(40, (index) => `.cache/tool${index}/entry`),
    ...many(20, (index) => `folder${index}/file`),
    ...many(30, (index) => `file${index}`),
  },
};

for (const [name, files] of Object.entries(HOMES)) {
  await onMachine(
    {},
    {},
    async ({ dir, home, env }) => {
      writeFiles(home, files);
      const PATH = [env.PATH, ...[0, 1, 2, 3, 4].map((index) => `${home}/.tool${index}`)].join(':');
      const plan = { dir, env: { ...env, PATH }, settings: validateSettings({}), sandbox: await openSandbox(env) };
      const started = performance.now();
      await withTemporaryEnvironment(plan, async ({ sandbox, policies }) => {
        row(`Setting up the sandbox, with ${name}`, ms(performance.now() - started), '', '', '', true);
        const plain = { file: '/bin/sh', args: ['-c', ':'] };
        const added = [];
        for (let round = 0; round < 41; round++) {
          const time = ({ file, args }) => timed(() => execFileSync(file, args, { cwd: dir, env }));
          added.push((await time(sandbox.confine(plain, policies.write))) - (await time(plain)));
        }
        limitRow(`Added to a command, with ${name}`, median(added), ms, 20);
      });
    },
    { parent: OUTSIDE_TEMP },
  );
}
