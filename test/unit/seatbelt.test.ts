import { expect, test } from 'vitest';
import { loadSeatbelt } from '../../src/sandbox/seatbelt.ts';

const confine = await loadSeatbelt();

function profileOf(paths: Record<string, string>, network = true, proxyPort?: number): string {
  const rules = Object.entries(paths).map(([path, access]) => ({ path, access }));
  return confine({ file: 'true', args: [] }, { rules, network }, proxyPort).args[1];
}

/** Reads a profile as Seatbelt is documented to: the last clause that matches wins. */
function allows(profile: string, operation: string, path: string): boolean {
  const matches = (clause: string) => {
    const places = [...clause.matchAll(/\(subpath ("(?:[^"\\]|\\.)*")\)/g)].map(([, text]) => JSON.parse(text));
    return clause.trim() === `(allow ${operation})` || places.some((place) => `${path}/`.startsWith(`${place}/`));
  };
  const clauses = profile.split(/^(?=\()/m).filter((clause) => clause.split('\n')[0].includes(operation));
  return clauses.findLast(matches)?.startsWith('(allow') ?? false;
}

function accessIn(profile: string, path: string): string {
  if (allows(profile, 'file-write*', path)) return 'write';
  return allows(profile, 'file-read*', path) ? 'read' : 'none';
}

const RULES = {
  '/t': 'write',
  '/t/me': 'read',
  '/t/agent': 'none',
  '/t/me/app': 'write',
  '/t/me/app/.git': 'private',
  '/t/agent/public': 'read',
  '/u/.config': 'none',
  '/u/.config/git': 'read',
  '/u/.config/cache': 'write',
  '/u/.config/git/credentials': 'none',
  '/u/.config/git/credentials/notes': 'read',
  '/u/[old] app': 'write',
  '/u/[old] app/.env': 'none',
  '/u/작업 "it\'s"': 'write',
  '/u/작업 "it\'s"/.git': 'read',
};

test.each([...Object.entries(RULES), ['/usr', 'read'], ['/u/o app', 'read']])(
  'the deepest rule decides: %s is %s',
  (path, access) => expect(accessIn(profileOf(RULES), `${path}/file`)).toBe(access === 'private' ? 'read' : access),
);

test.each([
  [false, undefined, []],
  [false, 8080, []],
  [true, undefined, ['(allow network*)']],
  [
    true,
    8080,
    [
      '(allow network-bind (local ip "*:*"))',
      '(allow network-inbound (local ip "*:*"))',
      '(allow network-outbound (remote ip "localhost:*"))',
    ],
  ],
])('network %s with proxy port %s', (network, port, expected) =>
  expect(profileOf({}, network, port).match(/^\(allow network.*/gm) ?? []).toEqual(expected),
);

test.each([
  ['/t/server.sock', true],
  ['/t/agent/ssh.sock', false],
])('connecting to %s is allowed: %s', (path, expected) =>
  expect(allows(profileOf(RULES, true, 8080), 'network-outbound', path)).toBe(expected),
);

test('the command follows the profile word for word', () => {
  const words = ['a b', `it's "$HOME"`, '한글', ''];
  const { file, args } = confine({ file: '/opt/내 도구', args: words }, { rules: [], network: false }, undefined);

  expect(file).toBe('/usr/bin/sandbox-exec');
  expect(args).toEqual(['-p', expect.stringMatching(/^\(version 1\)\n\(deny default/), '--', '/opt/내 도구', ...words]);
});
