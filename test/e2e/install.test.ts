import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { verdict, write } from '../fixtures/model/moves.ts';
import { CALCULATOR, RIGHT_ADD, WRONG_ADD } from '../fixtures/projects.ts';
import { CHECKOUT, CLIS, writeFiles } from '../support/machine.ts';
import { scratchMachine } from '../support/scratch.ts';
import { setUp } from '../support/set-up.ts';

/** npm keeps this machine's registry settings and cache, but not those of the `npm test` that started us. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile|cache))/.test(name)),
);
const npm = (cwd: string, ...args: string[]) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env: npmEnv, extendEnv: false });

/** A repository of the checkout's files as they are now, with nothing built or installed. */
async function freshClone() {
  const clone = scratchMachine({ clis: [] });
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  });
  for (const path of stdout.split('\0').filter((name) => name && fs.existsSync(join(CHECKOUT, name)))) {
    fs.mkdirSync(dirname(join(clone.dir, path)), { recursive: true });
    fs.copyFileSync(join(CHECKOUT, path), join(clone.dir, path));
  }
  clone.commit({});
  return clone;
}

const SOURCES = {
  'an npm pack tarball': async (dir: string) => [
    join(dir, (await npm(dir, 'pack', '--silent')).stdout.trim().split('\n').at(-1)),
  ],
  // With an empty cache, npm's preparing of the clone collides with its unpacking of any large, unbundled dependency.
  'a git URL': async (dir: string) => ['--install-links', `git+file://${dir}`, '--cache', join(dir, '../npm-cache')],
};

test.each(Object.entries(SOURCES))(
  'installed from %s, the main job runs on each CLI',
  async (_, source) => {
    const clone = await freshClone();
    const prefix = join(clone.root, 'global');
    await npm(clone.root, 'install', '-g', '--prefix', prefix, ...(await source(clone.dir)));
    fs.rmSync(clone.dir, { recursive: true });
    expect(fs.readFileSync(join(prefix, 'lib/node_modules/agentforge/dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
      /^execa \d/m,
    );

    for (const backend of CLIS) {
      const script = {
        worker: [[write('add.js', WRONG_ADD)], [write('add.js', RIGHT_ADD)]],
        evaluator: [[verdict('IMPROVE')], [verdict('DONE')]],
      };
      const { root, env, read } = await setUp(script, CALCULATOR);
      const { stdout } = await execa(
        join(prefix, 'bin/agentforge'),
        ['-d', './project', '-n', '20', '-b', backend, 'Fix add'],
        { cwd: root, env, extendEnv: false },
      );

      expect(stdout).toContain('Done · 2 iterations');
      expect(read('add.js')).toBe(RIGHT_ADD);
    }
  },
  600_000,
);

test("the library's documented example compiles against the packed types, runs, and leaves the process alone", async () => {
  const clone = await freshClone();
  const { root, env, read } = await setUp(
    { worker: [[write('add.js', RIGHT_ADD)]], evaluator: [[verdict('DONE')]] },
    CALCULATOR,
  );
  const examples = [...fs.readFileSync(join(CHECKOUT, 'docs/library.md'), 'utf8').matchAll(/```js\n(.*?)```/gs)].map(
    ([, code]) => code,
  );
  const handlers =
    "process.on('exit', () => console.log(['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.listenerCount(name)).join()));";
  writeFiles(root, {
    'package.json': '{"type":"module"}',
    'handlers.js': handlers,
    ...Object.fromEntries(examples.map((code, index) => [`example-${index}.js`, code])),
  });
  await npm(root, 'install', ...(await SOURCES['an npm pack tarball'](clone.dir)));

  const typeOptions = [
    '--noEmit',
    '--allowJs',
    '--checkJs',
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    join(CHECKOUT, 'node_modules/@types'),
  ];
  await execa(join(CHECKOUT, 'node_modules/.bin/tsc'), [...typeOptions, 'example-0.js', 'example-1.js'], { cwd: root });
  const runExample = async (index: number) =>
    (
      await execa(process.execPath, ['--import', './handlers.js', `example-${index}.js`], {
        cwd: root,
        env,
        extendEnv: false,
        all: true,
      })
    ).all;

  expect(await runExample(0)).toBe("1 DONE\ndone [ 'add.js' ]\n0,0,0");
  expect(await runExample(1)).toBe('done\n0,0,0');
  expect(read('add.js')).toBe(RIGHT_ADD);
}, 600_000);
