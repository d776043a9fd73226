import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressOf, matches } from '../../src/sandbox/network/hosts.ts';
import { listenersIn } from '../../src/sandbox/network/loopback.ts';
import { proxyFor } from '../../src/sandbox/network/outbound.ts';

test.each([
  ['example.com', 'https://EXAMPLE.com./', true],
  ['example.com', 'https://a.example.com/', false],
  ['example.com', 'https://example.com@evil.test/', false],
  ['*.example.com', 'https://example.com/', false],
  ['example.com:8443', 'https://example.com/', false],
  ['example.com:443', 'https://example.com/', true],
  ['[2001:db8::1]', 'http://[2001:DB8:0::1]:81/', true],
  ['[2001:db8::1]:80', 'http://[2001:db8::1]:81/', false],
])('%s and %s: %s', (pattern, url, isAllowed) => {
  expect(matches([pattern], addressOf(new URL(url)))).toBe(isAllowed);
});

test('a wildcard opens the names under its domain, and no other', () => {
  fc.assert(
    fc.property(fc.domain(), fc.stringMatching(/^[a-z]{1,9}$/), (domain, label) => {
      const opens = (host: string) => matches([`*.${domain}`], { host, port: 443 });
      expect(opens(`${label}.${domain}`)).toBe(true);
      expect(opens(`${label}${domain}`)).toBe(false);
    }),
    { seed: 1 },
  );
});

test.each([
  ['', 'git.corp.test', true],
  ['.corp.test', 'git.corp.test', false],
  ['a.test, corp.test', 'git.corp.test', false],
  ['10.0.0.0/8', '10.1.2.3', false],
  ['10.0.0.0/8', '11.1.2.3', true],
  ['*', 'git.corp.test', false],
  ['', '127.0.0.1', false],
])('with NO_PROXY=%j, %s goes by proxy: %s', (NO_PROXY, host, usesProxy) => {
  const proxy = proxyFor({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }, 'https', { host, port: 443 });

  expect(proxy?.host).toBe(usesProxy ? 'proxy.test:3128' : undefined);
});

test('only what listens on loopback is read from the table of sockets', () => {
  const row = (address: string, state = '0A') => `   1: ${address}:1538 00000000:0000 ${state} 00000000:00000000\n`;
  const hostsOf = (table: string) => listenersIn(table).map(({ host, port }) => `${host} ${port}`);

  expect(hostsOf(row('0100007F') + row('0100007F', '01') + row('0101A8C0'))).toEqual(['127.0.0.1 5432']);
  expect(hostsOf(row('0'.repeat(32)))).toEqual(['127.0.0.1 5432', '::1 5432']);
  expect(hostsOf(row('00000000000000000000000001000000'))).toEqual(['::1 5432']);
  expect(hostsOf(row('0000000000000000FFFF00000100007F'))).toEqual(['127.0.0.1 5432']);
});
