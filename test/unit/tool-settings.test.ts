import { execFileSync } from 'node:child_process';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toolFiles } from '../../src/sandbox/tool-settings/files.ts';
import { Scrubber } from '../../src/sandbox/tool-settings/scrubber.ts';
import { readToolSettings } from '../../src/sandbox/tool-settings.ts';
import { writeFiles } from '../support/machine.ts';
import { holds } from '../support/properties.ts';
import { scratchMachine } from '../support/scratch.ts';

const reference = (name: string) => `\${${name}}`;

/** Each file names mirror.example, has a login for it, and has a setting that must stay. SECRET marks the secrets. */
const SAMPLES: [path: string, kept: string, text: string][] = [
  [
    '.npmrc',
    '@shop:registry=https://mirror.example/npm/',
    `; old SECRET\n@shop:registry=https://mirror.example/npm/ # SECRET\n//mirror.example/npm/:_authToken=SECRET
//mirror.example/npm/:_password="SECRET"\nhttps-proxy=http://proxy.example\nsave-exact\ncache=${reference('NPM_TOKEN')}`,
  ],
  ['.config/pnpm/rc', 'registry = https://mirror.example', 'registry = https://mirror.example\n_auth = SECRET'],
  [
    '.yarnrc',
    'registry "https://mirror.example"',
    'registry "https://mirror.example"\n"//mirror.example/:_authToken" SECRET',
  ],
  [
    '.yarnrc.yml',
    'enableTelemetry: false',
    `enableTelemetry: false\nhttpsProxy: http://proxy.example\nnpmScopes:\n  shop:\n    npmAlwaysAuth: true
    npmRegistryServer: "https://mirror.example"\n    npmAuthToken: >\n      SECRET`,
  ],
  [
    '.bunfig.toml',
    'url = "https://mirror.example"',
    '[install.scopes]\nshop = { url = "https://mirror.example", token = "SECRET" }',
  ],
  [
    '.config/pip/pip.conf',
    'timeout: 60\n[install]\nuser = true',
    `[global]\nextra-index-url =\n    https://mirror.example/a\n\n    https://app:SECRET@mirror.example/b\ntimeout: 60
proxy = proxy.example:3128\n[install]\n  user = true`,
  ],
  [
    '.config/uv/uv.toml',
    'default = true',
    '[[index]]\nurl = "https://SECRET@mirror.example"\ndefault = true\n[[index]]\nurl = "https://mirror.example?token=SECRET"',
  ],
  [
    '.config/pypoetry/config.toml',
    '[repositories.shop]',
    '[repositories.shop]\nurl = "https://mirror.example"\n[http-basic.shop]\npassword = """\nSECRET"""\n[pypi-token]\npypi = "SECRET"',
  ],
  [
    '.condarc',
    '- https://mirror.example/main',
    'channels:\n  - https://mirror.example/t/tk-SECRET/main\nproxy_servers:\n  https: http://proxy.example',
  ],
  [
    '.cargo/config.toml',
    '[source.crates-proxy]',
    `[source.crates-io]\nreplace-with = "crates-proxy"\n[source.crates-proxy]\nregistry = "sparse+https://mirror.example/"
[registries.shop]\nindex = "sparse+https://mirror.example/"\ntoken = "SECRET"\n[http]\nproxy = "proxy.example"
[build]\njobs = 2\n[env]\nSHOP = "SECRET"\nOTHER = { value = "SECRET", force = true }`,
  ],
  ['.config/go/env', 'GOPROXY=https://mirror.example,direct', 'GOPROXY=https://app:SECRET@mirror.example,direct'],
  [
    '.m2/settings.xml',
    '<mirrorOf>*</mirrorOf>',
    `<?xml version="1.0"?>\n<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><!-- SECRET -->
<servers><server><id>shop</id><configuration><value><![CDATA[SECRET]]></value></configuration></server></servers>
<proxies><proxy><host>proxy.example</host></proxy></proxies>
<mirrors><mirror><id>shop</id><mirrorOf>*</mirrorOf><url>https://mirror.example/m2</url></mirror></mirrors>
<profiles><profile><id>a</id><properties><sonar.x>SECRET</sonar.x></properties></profile></profiles></settings>`,
  ],
  [
    '.gradle/gradle.properties',
    'org.gradle.jvmargs=-Xmx2g -XX:+HeapDumpOnOutOfMemoryError\n',
    `org.gradle.jvmargs=-Xmx2g -XX:+HeapDumpOnOutOfMemoryError -Dhttp.proxyHost=proxy.example\nshop SECRET
signingKey=a\\\n  SECRET\nrepoUrl=https\\://app:SECRET@mirror.example\nsystemProp.https.proxyHost=proxy.example`,
  ],
  [
    '.gradle/init.d/mirror.gradle',
    "url 'https://mirror.example'",
    `// SECRET\nallprojects { repositories { maven {\n  url 'https://mirror.example'
  credentials {\n    password 'SECRET'\n  }\n} } }`,
  ],
  [
    '.gemrc',
    ':backtrace: false',
    ':backtrace: false\n:sources:\n- https://app:SECRET@mirror.example\n:rubygems_api_key: SECRET',
  ],
  [
    '.bundle/config',
    'BUNDLE_JOBS: 4',
    '---\nBUNDLE_JOBS: "4"\nBUNDLE_MIRROR__EXAMPLE: "app:SECRET"\nBUNDLE_GEM__FURY__IO: SECRET',
  ],
  [
    '.nuget/NuGet/NuGet.Config',
    'value="https://mirror.example"',
    `<configuration><packageSources><clear /><add key="My Shop" value="https://mirror.example" /></packageSources>
<packageSourceCredentials><My_x0020_Shop><add key="ClearTextPassword" value="SECRET" /></My_x0020_Shop></packageSourceCredentials>
<apikeys><add key="a" value="SECRET" /></apikeys><config><add key="http_proxy" value="http://proxy.example" />
<add key="http_proxy.password" value="SECRET" /></config></configuration>`,
  ],
  [
    '.config/mise/config.toml',
    'python = "3.10"',
    '[tools]\npython = "3.10"\n[env]\nSHOP = "SECRET"\n[settings.node]\nmirror_url = "https://app:SECRET@mirror.example"',
  ],
];

const planted = (text: string, secret = 'hunter-two') => text.replaceAll('SECRET', () => secret);

async function copiesOf(files: Record<string, string | Buffer>, variables = {}) {
  const { home, dir } = scratchMachine({ clis: [] });
  writeFiles(home, files);
  const copies = await readToolSettings(dir, { HOME: home, PATH: process.env.PATH, ...variables });
  return Object.fromEntries(copies.map(({ path, ...copy }) => [relative(home, path), copy]));
}

describe.each(SAMPLES)('%s', (path, kept, text) => {
  test('keeps its mirror, and loses its logins and proxies', async () => {
    const copy = (await copiesOf({ [path]: planted(text) }))[path];

    expect(copy?.text).toContain(kept);
    expect(copy?.text).not.toMatch(/hunter|proxy\.example|NPM_TOKEN/);
    expect(copy?.hosts).toContain('mirror.example');
    expect(copy?.loginsFor).toContain('mirror.example');
  });

  test('is the same with a BOM and CRLF', async () =>
    expect(await copiesOf({ [path]: `\ufeff${planted(text).replaceAll('\n', '\r\n')}` })).toEqual(
      await copiesOf({ [path]: planted(text) }),
    ));

  test('lets no planted secret through', async () => {
    const file = toolFiles('/', { HOME: '/' }).find((candidate) => candidate.path === `/${path}`);
    const secrets = fc.stringMatching(/^[\w+/=.!@:~*-]{0,8}Zq7x[\w+/=.!@:~*-]{0,12}$/);
    await holds(
      fc.asyncProperty(secrets, async (secret) => {
        const scrubber = new Scrubber({ env: {}, withheld: [] }, file?.freeForm);
        // An address has these characters only in escaped form.
        const sample = text.replace(/SECRET(?=[@/])/g, encodeURIComponent(secret));
        const copy = await (async () => file?.format(planted(sample, secret), scrubber))().catch(() => '');
        expect(JSON.stringify([copy, scrubber.found()])).not.toMatch(/zq7x/i);
      }),
    );
  });
});

test.each([
  ['.npmrc', 'key="-----BEGIN PRIVATE KEY-----\nmade up\n"'],
  ['.npmrc', 'fund=false\n'.repeat(20_000)],
  ['.npmrc', Buffer.from('\ufefffund=false', 'utf16le')],
  ['.cargo/config.toml', '[build'],
  ['.condarc', 'made-up'],
  ['.m2/settings.xml', '<settings><servers></settings>'],
  ['.gradle/init.gradle', 'ext.repoPassword = "made-up"'],
  ['.gradle/init.gradle', 'def p = "made-up"\nmaven { credentials { password p } }'],
  ['.gitconfig', '[user'],
])('a %s that cannot be made safe is left out (%#)', async (path, text) =>
  expect(await copiesOf({ [path]: text })).toEqual({}),
);

test('a random value goes, whatever its name', async () => {
  const text = 'shop=q7Zk2Lm9Xv4Rt8Wn3Bc6\nregistry=https://mirror.example/0f3a9c1e7b5d2f4a6c8e/\nfund=false';

  expect((await copiesOf({ '.npmrc': text }))['.npmrc']?.text).toBe('fund=false\n');
});

test('only mirrors count as hosts, with ordinary variables filled in', async () => {
  const text = `init-author-url=https://home.example\nregistry=https://${reference('NPM_HOST')}/npm`;

  expect((await copiesOf({ '.npmrc': text }, { NPM_HOST: 'Mirror.example:8443' }))['.npmrc']).toEqual({
    text: `${text}\n`,
    hosts: ['mirror.example:8443'],
    loginsFor: [],
  });
});

test.each([
  ['NPM_CONFIG_USERCONFIG', 'own', 'own'],
  ['PIP_CONFIG_FILE', 'own', 'own'],
  ['CARGO_HOME', '', 'config.toml'],
  ['GRADLE_USER_HOME', '', 'gradle.properties'],
  ['GIT_CONFIG_GLOBAL', 'own', 'own'],
])('%s is followed', async (name, value, file) => {
  const { dir, env, write } = scratchMachine({ clis: [] });
  write({ [file]: '' });
  const copies = await readToolSettings(dir, { ...env, [name]: join(dir, value) });

  expect(copies.map(({ path }) => path)).toContain(join(dir, file));
});

test("git's copy is one file with which a commit works", async () => {
  const { home, dir } = scratchMachine({ clis: [] });
  const env = { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8' }).trim();
  git('init', '-q');
  writeFiles(home, {
    '.gitconfig': `[user]\nname = "Kim \\"K\\" 민수"\nemail = home@example.com\nsigningkey = hunter\n[commit]\ngpgsign
[includeIf "gitdir:${dir}/"]\npath = .work\n[core]\nhooksPath = ~/.hooks\nexcludesFile = ~/.ignored
[credential]\nhelper = !echo hunter\n[http "https://git.example"]\nextraHeader = X: hunter\n[github]\ntoken = hunter
[url "https://app:hunter@git.example/"]\ninsteadOf = shop:\n[alias]\nst = log --format=%Cred%h`,
    '.work': '[user]\nemail = work@example.com',
    '.config/git/config': '[tag]\ngpgSign = true\n[pull]\nrebase',
    '.ignored': '*.key\nsecrets.yml\n',
  });
  const copies = await readToolSettings(dir, env);
  writeFiles(home, Object.fromEntries(copies.map(({ path, text }) => [relative(home, path), text])));
  git('commit', '--allow-empty', '-qm', 'Test');

  expect(git('log', '-1', '--format=%an <%ae>')).toBe('Kim "K" 민수 <work@example.com>');
  expect(git('config', '--list')).not.toMatch(/hunter|gpgsign|hookspath|include/);
  expect(git('config', 'pull.rebase')).toBe('true');
  expect(git('config', 'alias.st')).toBe('log --format=%Cred%h');
  expect(copies[0]?.loginsFor).toEqual(['git.example']);
  expect(copies.at(-1)?.text).toBe('*.key\nsecrets.yml\n');
});
