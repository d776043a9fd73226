import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { catalogues } from '../../src/i18n/index.ts';
import { doctor } from '../../src/operations/doctor.ts';
import { keepsEditing, setUpFake } from '../support/fake.ts';
import { serve } from '../support/http.ts';
import { writeFiles } from '../support/machine.ts';
import { companyProxy, freePort, registry } from '../support/sandboxed.ts';

/** Runs a command as a check, and returns what it printed and what the user was told. */
function setUpCheck(files = {}) {
  const setup = setUpFake({ worker: keepsEditing }, { '.gitignore': 'node_modules\n', ...files });
  const check = async (command: string, settings = {}, env = {}) => {
    const out = join(setup.root, 'seen/out');
    writeFiles(setup.root, { 'seen/out': '' });
    const checks = [`(${command}) > ${out} 2>&1; code=$?; cat ${out}; exit $code`];
    const { notices } = await setup.run(
      { maxIterations: 1, check: checks, allow: [dirname(out)], ...settings },
      { env: { ...setup.env, ...env } },
    );
    return { output: readFileSync(out, 'utf8'), notices };
  };
  return { ...setup, check };
}

const hello = (_, response) => response.end('hello');
const fetching = (url: string) =>
  `node -e "fetch('${url}').then((r) => r.text()).then(console.log, () => console.log('refused'))"`;

describe('the network', () => {
  test.each([
    ['a name', 'api.example.test', 'api.example.test'],
    ['a wildcard', '*.example.test', 'a.b.example.test'],
    ['an address', '192.0.2.7', '192.0.2.7'],
    ['a name with its port', 'api.example.test:8080', 'api.example.test:8080'],
  ])("--allow-host opens %s, through the company's proxy", async (_, pattern, host) => {
    const proxy = await companyProxy({ [host.split(':')[0]]: hello });
    const command = `curl -s http://${host}/; curl -s --proxytunnel http://${host}/`;
    const { output } = await setUpCheck().check(command, { allowHost: [pattern] }, proxy.env);

    expect(output).toBe('hellohello');
  });

  test('a client that knows no proxy reaches an allowed name, and no name that resembles it', async () => {
    const hosts = ['api.example.test', 'evilexample.test', 'example.test.evil.test'];
    const proxy = await companyProxy(Object.fromEntries(hosts.map((host) => [host, hello])));
    const command = hosts.map((host) => fetching(`http://${host}/`)).join(';');
    const { output, notices } = await setUpCheck().check(command, { allowHost: ['*.example.test'] }, proxy.env);

    expect(output).toBe('hello\nrefused\nrefused\n');
    expect(notices).toContain('--allow-host evilexample.test');
  });

  test("TLS reaches an allowed host unopened, by proxy and by name, with the user's own authority", async () => {
    const { check, home } = setUpCheck();
    const [key, cert] = [join(home, '.key.pem'), join(home, '.authority.pem')];
    const subject = ['-subj', '/CN=secure.test', '-addext', 'subjectAltName=DNS:secure.test'];
    const making = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject];
    execFileSync('openssl', making, { stdio: 'pipe' });
    const proxy = await companyProxy({ 'secure.test': hello }, { key: readFileSync(key), cert: readFileSync(cert) });
    const env = { ...proxy.env, CURL_CA_BUNDLE: cert, NODE_EXTRA_CA_CERTS: cert };
    const command = `curl -sS https://secure.test/; ${fetching('https://secure.test/')}`;

    expect((await check(command, { allowHost: ['secure.test'] }, env)).output).toBe('hellohello\n');
  });

  test('a proxy on loopback is no way round the list', async () => {
    const proxy = await companyProxy({ 'outside.test': hello });
    const direct = `curl -s -x http://127.0.0.1:${proxy.port} http://outside.test/`;
    const tunnelled = `${direct} --noproxy '' --preproxy "$http_proxy"`;
    await setUpCheck().check(`${direct}; ${tunnelled}`, {}, proxy.env);

    expect(proxy.asked).toEqual([]);
  });

  test("'*' gives commands this machine's own network", async () => {
    const proxy = await companyProxy({ 'outside.test': hello });
    const { output } = await setUpCheck().check('curl -s http://outside.test/', { allowHost: ['*'] }, proxy.env);

    expect(output).toBe('hello');
  });

  test('a server that starts on loopback during the run is reached, and a large reply arrives whole', async () => {
    const worker = async ({ write }) => write({ url: (await serve((_, reply) => reply.end(Buffer.alloc(30e6)))).url });
    const { run } = setUpFake({ worker });
    const { ended } = await run({ maxIterations: 1, check: ['test "$(curl -s "$(cat url)" | wc -c)" = 30000000'] });

    expect(ended.outcome).toBe('done');
  });
});

describe('what is withheld names its flag, and the flag opens it', () => {
  test('a variable', async () => {
    const { check } = setUpCheck({ 'need.sh': 'set -u; echo "$STRIPE_KEY"' });
    const env = { STRIPE_KEY: 'abc' };

    expect((await check('sh need.sh', {}, env)).notices).toContain('--pass-env STRIPE_KEY');
    expect((await check('sh need.sh', { passEnv: ['STRIPE_KEY'] }, env)).output).toBe('abc\n');
  });

  test('a path', async () => {
    const { check, home } = setUpCheck();
    const path = join(home, '.config/내 도구/settings');
    writeFiles(home, { '.config/내 도구/settings': 'mine' });

    expect((await check(`cat '${path}'`)).notices).toContain(`--allow-read '${path}'`);
    expect((await check(`cat '${path}'`, { allowRead: [path] })).output).toBe('mine');
  });

  test("a private registry's login", async () => {
    const setup = setUpCheck({ 'package.json': '{}' });
    const { url } = await serve(registry(setup, 'made-up-token'));
    const npmrc = join(setup.home, '.npmrc');
    writeFiles(setup.home, { '.npmrc': `registry=${url}/\n${url.slice('http:'.length)}/:_authToken=made-up-token\n` });
    const install = 'npm install --no-audit --no-fund --no-save tiny';

    expect((await setup.check(install)).notices).toContain(`--allow-read ${npmrc}`);
    expect((await setup.check(install, { allowRead: [npmrc] })).output).toContain('added 1 package');
  });

  test('doctor shows the policy', async () => {
    const { dir, env, home } = setUpCheck();
    writeFiles(home, { '.nvm/bin/tool': '', '.config/agentforge/config.yaml': 'allow-host: [api.example.test]\n' });
    const { diagnoses } = await doctor({ dir, env: { ...env, PATH: `${env.PATH}:${home}/.nvm/bin` } });
    const said = Object.fromEntries(diagnoses.map(({ subject, detail }) => [subject, detail(catalogues.en)]));

    expect(said.writes).toContain(dir);
    expect(said.reads).toContain('~/.nvm');
    expect(said.secrets).toContain('ANTHROPIC_API_KEY');
    expect(said.network).toContain('api.example.test');
  });
});

describe('the home folder', () => {
  test('its other files are read, and writes to them are dropped', async () => {
    const { check, home } = setUpCheck();
    writeFiles(home, { 'notes.txt': 'a\n', '문서, 2:x/notes.txt': 'b\n', 'large.bin': Buffer.alloc(1e6) });
    const files = '~/notes.txt ~/"문서, 2:x"/notes.txt';
    const { output } = await check(
      `for f in ${files}; do echo more >> "$f"; tail -n 3 "$f" | uniq; done; wc -c < ~/large.bin`,
    );

    expect(output).toBe('a\nmore\nb\nmore\n1000000\n');
    expect(readFileSync(join(home, 'notes.txt'), 'utf8')).toBe('a\n');
    expect(readFileSync(join(home, '문서, 2:x/notes.txt'), 'utf8')).toBe('b\n');
  });

  test('dotfiles that are links are hidden where they really are, and a linked toolchain works', async () => {
    const { check, home, root, env } = setUpCheck();
    writeFiles(home, { 'dotfiles/zshrc': 'hush', 'dotfiles/npmrc': 'fund=false\n_authToken=hush\n' });
    writeFiles(root, { 'disk/tool/bin/tool': '#!/bin/sh\necho works\n' });
    for (const name of ['zshrc', 'npmrc']) symlinkSync(`dotfiles/${name}`, join(home, `.${name}`));
    writeFiles(root, { 'disk/history': 'hush' });
    symlinkSync(join(root, 'disk/history'), join(home, '.history'));
    symlinkSync(join(root, 'disk/tool'), join(home, '.tool'));
    const command = 'cat ~/dotfiles/* ~/.zshrc ~/.history 2>/dev/null | grep hush; npm config get fund; tool';
    const { output } = await check(command, {}, { PATH: `${env.PATH}:${home}/.tool/bin` });

    expect(output).toBe('false\nworks\n');
  });

  test('a project inside a hidden folder is worked on, and its neighbours stay hidden', async () => {
    const { run, home } = setUpFake({ worker: keepsEditing });
    const dir = join(home, '.config/nvim');
    mkdirSync(dir, { recursive: true });
    writeFiles(home, { '.config/other/login': 'hush' });
    const { ended } = await run({ maxIterations: 1, check: ['touch made && ! cat ../other/login'] }, { dir });

    expect(ended.checks).toMatchObject([{ status: 'passed' }]);
    expect(existsSync(join(dir, 'work.txt'))).toBe(true);
  });
});

test("each lane has its own ports, and its own files at the project's path", async () => {
  const strategies = ['good', 'broken'].map((name) => ({ name, approach: `Be ${name}.`, variants: [] }));
  const worker = ({ prompt, write }) => write({ 'state.txt': /Be (\w+)\./.exec(prompt)?.[1] ?? 'good' });
  const { run, dir } = setUpFake({ strategist: { strategies }, worker }, { 'state.txt': 'good' });
  const listens = `node -e "net.createServer().listen(${await freePort()}); setTimeout(process.exit, 1500)"`;
  const check = [listens, `grep good ${dir}/state.txt`, 'git diff --stat HEAD'];
  const { of } = await run({ mode: 'deepthink', strategies: 2, hypotheses: 0, redTeam: 'off', corrections: 0, check });

  const inLanes = of('checks.ended').filter(({ lane }) => lane);
  const statuses = inLanes.map(({ results }) => results.map(({ status }) => status).join(' '));
  expect(statuses).toContain('passed passed passed');
  expect(statuses.filter((status) => !status.startsWith('passed'))).toEqual([]);
  expect(statuses.some((status) => status.startsWith('passed failed'))).toBe(true);
});

test('no repository can be planted in a submodule that is not checked out', async () => {
  const { check, dir, has } = setUpCheck({ '.gitmodules': '[submodule "lib"]\npath = 외부 lib\nurl = ../lib\n' });
  mkdirSync(join(dir, '외부 lib'));
  const { output } = await check("git init '외부 lib'");

  expect(output).toContain('Read-only file system');
  expect(has('외부 lib/.git')).toBe(false);
});
