import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { amendSettings } from '../../src/config/amend.ts';
import { loadSettings } from '../../src/config/load.ts';
import { validateSettings } from '../../src/config/settings.ts';
import { writeFiles } from '../support/machine.ts';
import { scratchMachine } from '../support/scratch.ts';

function setUp(user: string, project = '') {
  const { home, env } = scratchMachine({ clis: [] });
  writeFiles(home, { '.config/agentforge/config.yaml': user, 'code/shop/agentforge.yaml': project });
  for (const folder of ['code/shop/web', 'code/shop-two']) mkdirSync(join(home, folder));
  symlinkSync(join(home, 'code/shop'), join(home, 'link'));
  return { home, load: (folder = 'code/shop', flags = {}) => loadSettings(flags, join(home, folder), env) };
}

const PROJECTS = `jobs: 1
projects:
  ~/link/:
    jobs: 3
    allow: ../data
  ~/code:
    jobs: 2
    pass-env: NPM_TOKEN
  /not/there:
    jobs: 9
`;

test.each([
  ['.config', 1],
  ['code/shop-two', 2],
  ['code/shop', 3],
  ['link/web', 3],
])('in %s, the deepest project sets jobs to %i', async (folder, jobs) =>
  expect((await setUp(PROJECTS).load(folder)).jobs).toBe(jobs),
);

test("a project's entry keeps what it does not set, and its paths start from its folder", async () => {
  const { home, load } = setUp(PROJECTS);
  const settings = await load('code/shop/web');

  expect(settings.passEnv).toEqual(['NPM_TOKEN']);
  expect(settings.allow).toEqual([join(home, 'code/data')]);
});

test.each([
  ['projects: {code: {jobs: 1}}', '"code" is a relative path'],
  ['projects: {/other: {jbos: 1}}', 'projects: /other: unknown key "jbos"'],
  ['projects: {/other: {projects: {}}}', 'unknown key "projects"'],
  ['projects: [/other]', 'projects must hold'],
  ['allow-host: https://app:made-up@API.example:8443/v1', /takes a host, not a URL\. Give api\.example:8443\.$/],
  ['allow-host: api.example/v1', 'Give api.example.'],
  ['pass-env: NPM_TOKEN=made-up', /^(?!.*made-up).*give NPM_TOKEN alone/],
  ['pass-env: {NPM_TOKEN: made-up}', /^(?!.*made-up).*one variable's name/],
  ['offline: true\nallow-host: api.example', '--offline and --allow-host'],
])('%j is refused', (user, message) => expect(setUp(user).load()).rejects.toThrow(message));

test.each([
  'allow: /',
  'allow-read: /',
  'allow-host: api.example',
  'pass-env: NPM_TOKEN',
  'allow-mcp: mail',
  'trust-project: true',
  'projects: {/: {jobs: 1}}',
])("a project's own file cannot set %s", (project) => expect(setUp('', project).load()).rejects.toThrow('not trusted'));

test("--offline closes the hosts of the user's config", async () =>
  expect((await setUp('allow-host: api.example').load('code', { offline: true })).allowHost).toEqual([]));

test.each([
  ['API.Example.', 'api.example'],
  ['*.Example.com:8443', '*.example.com:8443'],
  ['*', '*'],
  ['*:443', '*:443'],
  ['192.0.2.7:80', '192.0.2.7:80'],
  ['2001:DB8:0::7', '[2001:db8::7]'],
  ['[2001:db8::7]:443', '[2001:db8::7]:443'],
  ['bücher.example', 'xn--bcher-kva.example'],
])('the host %s is %s', (typed, host) => expect(validateSettings({ allowHost: [typed] }).allowHost).toEqual([host]));

test.each([
  'a b',
  'a,b',
  'a*.example',
  '*.',
  'a..b',
  'a:0',
  'a:65536',
  'a:b',
  '10.1',
  '999.0.0.1',
  '10.0.0.0/8',
  '[a]',
])('%s is no host', (typed) => expect(() => validateSettings({ allowHost: [typed] })).toThrow(`cannot be "${typed}"`));

test.each([
  ['allow', ['/a'], ['~/b', 'c', '/a'], ['/a', '/home/me/b', resolve('c')]],
  ['allowRead', ['/a'], ['~/b'], ['/a', '/home/me/b']],
  ['allowHost', ['a.example'], ['B.example', 'A.example'], ['a.example', 'b.example']],
  ['passEnv', ['A'], ['B'], ['A', 'B']],
  ['allowMcp', ['a'], ['b'], ['a', 'b']],
] as const)('a resume adds to %s', (name, stored, added, all) =>
  expect(amendSettings(validateSettings({ [name]: stored }), { [name]: added }, { HOME: '/home/me' })[name]).toEqual(
    all,
  ),
);

test('a resume cannot give an offline run a host', () =>
  expect(() => amendSettings(validateSettings({ offline: true }), { allowHost: ['a.example'] }, {})).toThrow(
    '--offline and --allow-host',
  ));
