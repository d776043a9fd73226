import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/journal/secrets.ts';
import { mirrorHosts, secretVariables } from '../../src/sandbox/variables.ts';
import { holds } from '../support/properties.ts';

test.each(
  `OPENAI_API_KEY OPENAIKEY API_KEY2 GH_TOKEN API_TOKENS PGPASSWORD MYSQL_PWD DB_PASS GPG_PASSPHRASE AZURE_PAT SENTRY_DSN
  SLACK_WEBHOOK_URL SESSION_COOKIE npm_config_//host/:_authToken npm_config__auth ANTHROPIC_CUSTOM_HEADERS SSH_AUTH_SOCK
  OTEL_EXPORTER_OTLP_HEADERS ORG_GRADLE_PROJECT_signingKey`.split(/\s+/),
)('%s is a secret by its name', (name) => expect(secretVariables({ [name]: 'made-up' })).toEqual([name]));

test.each(
  `MONKEY KEYBOARD TOKENIZERS_PARALLELISM MAX_TOKENS PWD OLDPWD PATH GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 XAUTHORITY AUTH_URL
  TOKEN_FILE XDG_SESSION_TYPE AGENTFORGE_PASS_ENV`.split(/\s+/),
)('%s is ordinary', (name) => expect(secretVariables({ [name]: '4096' })).toEqual([]));

test.each([
  `ghp_${'a1B2'.repeat(9)}`,
  '-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up',
  'postgres://app:pw@db.example/shop',
  'postgres://app:p/w@db.example/shop',
  'postgres://app:pw@localhost.example/shop',
  'redis://:pw@cache.example',
  'mongodb://app:pw@localhost,db.example/shop',
  'https://madeup@git.example/shop',
  'http://localhost/a https://app:pw@mirror.example/b',
  'Server=db.example;User Id=app;Password=pw',
  'jdbc:mysql://db.example/shop?user=app&password=pw',
  'app:pw@tcp(db.example:3306)/shop',
  '-Xmx1g -Dhttp.proxyPassword=pw',
])('%j is a secret under any name', (value) => expect(secretVariables({ SETTING: value })).toEqual(['SETTING']));

test.each([
  'postgres://app:pw@localhost:5432/shop',
  'postgres://app:pw@[::1]:5432/shop',
  'mysql://app:p@w@127.0.0.1/shop',
  'host=localhost user=app password=pw',
  'Server=localhost,1433;Password=pw',
  'app:pw@tcp(127.0.0.1:3306)/shop',
])('the local database %s passes', (url) =>
  expect(secretVariables({ DATABASE_URL: url, DATABASE_DSN: url })).toEqual([]),
);

test.each([
  'ssh://git@git.example/shop',
  'https://npm.example:4873/@scope/name',
  'node:20@sha256:abc',
  'sk-learn-model',
])('%s passes', (value) => expect(secretVariables({ SETTING: value })).toEqual([]));

test("git's numbered settings go together or not at all", () => {
  const plain = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'safe.directory', GIT_CONFIG_VALUE_0: '*' };
  const secret = { ...plain, GIT_CONFIG_COUNT: '2', GIT_CONFIG_KEY_1: 'http.extraHeader', GIT_CONFIG_VALUE_1: 'X: y' };

  expect(secretVariables(plain)).toEqual([]);
  expect(secretVariables(secret)).toEqual(Object.keys(secret));
});

test.each([
  ['NPM_config_registry', 'https://app:pw@NPM.example:443/path', ['npm.example']],
  ['PIP_EXTRA_INDEX_URL', 'http://a.example:8080/simple https://b.example', ['a.example:8080', 'b.example']],
  ['GOPROXY', 'a.example,https://b.example|direct', ['a.example', 'b.example']],
  ['GOSUMDB', 'sum.example+key', ['sum.example']],
  ['GOSUMDB', 'off', []],
  ['UV_INDEX', 'office=https://uv.example/simple', ['uv.example']],
  ['CARGO_REGISTRIES_OFFICE_INDEX', 'sparse+https://[2001:db8::7]:8443/', ['[2001:db8::7]:8443']],
  ['NVM_NODEJS_ORG_MIRROR', 'https://node.example/dist', ['node.example']],
  ['HOMEPAGE', 'https://home.example', []],
])('%s=%s names the mirrors %j', (name, value, hosts) => expect(mirrorHosts({ [name]: value })).toEqual(hosts));

test("a remote URL's password is withheld and concealed", () => {
  holds(
    fc.property(fc.stringMatching(/^Z[\w!@#%+=:.-]{8,30}$/), (password) => {
      const env = { DATABASE_URL: `postgres://app:${password}@db.example/shop` };
      expect(secretVariables(env)).toEqual(['DATABASE_URL']);
      expect(new Secrets(env).conceal(`as ${password}`)).toBe('as [redacted $DATABASE_URL]');
      expect(new Secrets({}).conceal(env.DATABASE_URL)).toMatch(/^postgres:\/\/app:\[redacted #\w+\]@db\.example/);
    }),
  );
});

test.each(['postgres://app:postgres@localhost/shop', 'https://app:$PASSWORD@db.example'])(
  '%s is not concealed',
  (url) => expect(new Secrets({ DATABASE_URL: url }).conceal(url)).toBe(url),
);

test('a password that is also the name of the database stays readable elsewhere', () =>
  expect(new Secrets({ DATABASE_URL: 'postgres://app:postgres@db/shop' }).conceal('postgres is up')).toBe(
    'postgres is up',
  ));
