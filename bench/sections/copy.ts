import { setTimeout as delay } from 'node:timers/promises';
import { forge } from '../../src/index.ts';
import { median, ms, onMachine, row } from '../measure.ts';

const many = (count: number, folder: string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`${folder}/${index % 1000}/${index}.js`, `// ${index}\n`]),
  );

const SIZES = { '100 files': [100, 0], '50,000 files and 30,000 in node_modules': [50_000, 30_000] };

for (const [name, [sources, packages]] of Object.entries(SIZES)) {
  await onMachine({}, { '.gitignore': 'node_modules\n' }, async ({ dir, env, write, git, commit }) => {
    git('config', 'gc.auto', '0');
    commit(many(sources, 'src'));
    write(many(packages, 'node_modules'));
    // Git rereads files that are as new as its index.
    await delay(1100);
    let turns = 0;
    const turn = (role: string) => async () =>
      role === 'worker'
        ? (write({ 'work.txt': `${turns++}` }) ?? '')
        : JSON.stringify({ verdict: 'IMPROVE', progress: true });
    const connect = ({ role }) => ({
      open: async () => ({ id: role, payer: 'nobody', turn: turn(role), close: async () => {} }),
    });
    const spans = [];
    let since = 0;
    const onEvent = ({ type, at }) => {
      if (type === 'checkpoint') since = at;
      if (type === 'checks.ended') spans.push(at - since);
    };
    const settings = { backend: 'scripted', maxIterations: 7, check: ['true'] };
    await forge({ goal: 'Go', dir, env, settings, backends: [{ name: 'scripted', connect }], onEvent });

    row(`The first check that does nothing, among ${name}`, ms(spans[0]), '', '', '', true);
    row(`Each later one, among ${name}`, ms(median(spans.slice(1))), '', '', '', true);
  });
}
