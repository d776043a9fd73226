import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import type { SecureContextOptions } from 'node:tls';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { parseEvents, viewOf } from './events.ts';
import { LAUNCHER, type Machine, writeFiles } from './machine.ts';

const isRoot = process.getuid() === 0;
const ORDINARY = ['unshare', '--map-user=1000', '--map-group=1000'];
/** What starts a command as each kind of user. Whoever runs the tests becomes the other in a user namespace. */
export const USERS = { root: isRoot ? [] : ['unshare', '--map-root-user'], 'an ordinary user': isRoot ? ORDINARY : [] };

export async function runAs(user: string, { dir, env }: Machine, args: string[], more = {}) {
  const [file, ...rest] = [...USERS[user], process.execPath, LAUNCHER, '--json', ...args];
  const options = { cwd: dir, env: { ...env, ...more }, extendEnv: false, reject: false, input: '' };
  const { stdout, stderr } = await execa(file, rest, options);
  expect(stderr).toBe('');
  return viewOf(parseEvents(stdout));
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** An npm registry with one package, `tiny`. With a token, it answers no request that lacks it. */
export function registry({ root }: Machine, token?: string) {
  writeFiles(join(root, 'package'), { 'package.json': '{"name":"tiny","version":"1.0.0"}', 'index.js': '' });
  const tarball = execFileSync('tar', ['-cz', '-C', root, 'package']);
  return ({ url, headers }, response) => {
    if (token && headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end('{}');
    if (url.endsWith('.tgz')) return response.end(tarball);
    const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${headers.host}/tiny-1.0.0.tgz` } };
    response.end(JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }));
  };
}

/** A company's proxy that wants a login, and behind it every host of `sites`. Nothing leaves loopback. */
export async function companyProxy(sites: Record<string, (request, response) => void>, tls?: SecureContextOptions) {
  const asked: string[] = [];
  const answer = (request, response) =>
    (sites[request.headers.host.split(':')[0]] ?? (() => response.writeHead(502).end()))(request, response);
  const behind = tls ? createSecureServer(tls, answer) : createServer(answer);
  await once(behind.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => behind.close().closeAllConnections());
  const isKnown = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('me:made-up-proxy-password')}`;
  const proxy = createServer((request, response) => {
    asked.push(new URL(request.url).hostname);
    return isKnown(request) ? answer(request, response) : response.writeHead(407).end();
  }).on('connect', (request, client) => {
    const [host] = request.url.split(':');
    asked.push(host);
    client.on('error', () => {});
    if (!isKnown(request) || !(host in sites)) return void client.end('HTTP/1.1 407 No\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .pipe(connect((behind.address() as AddressInfo).port, '127.0.0.1').on('error', () => client.destroy()))
      .pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const { port } = proxy.address() as AddressInfo;
  const url = `http://me:made-up-proxy-password@127.0.0.1:${port}`;
  return { asked, port, env: { http_proxy: url, https_proxy: url, no_proxy: '127.0.0.1,localhost' } };
}

/** Debian's PostgreSQL on loopback, for the length of one test. Returns its URL. */
export async function startPostgres({ root, env }: Machine) {
  const bin = join('/usr/lib/postgresql', readdirSync('/usr/lib/postgresql').at(-1), 'bin');
  const [data, port] = [join(root, 'postgres'), await freePort()];
  const start = (program: string, ...args: string[]) => {
    const [file, ...rest] = [...USERS['an ordinary user'], join(bin, program), '-D', data, ...args];
    return execa(file, rest, { env: { PATH: env.PATH }, extendEnv: false, reject: false });
  };
  expect((await start('initdb', '--no-sync', '-A', 'trust', '-U', 'app')).stderr).toBe('');
  const server = start('postgres', '-h', '127.0.0.1', '-p', String(port), '-k', '');
  onTestFinished(async () => void (server.kill('SIGQUIT') && (await server)));
  const url = `postgres://app:local-password@127.0.0.1:${port}/postgres`;
  const isReady = async () => (await execa(join(bin, 'pg_isready'), ['-d', url], { reject: false })).exitCode;
  await expect.poll(isReady, { timeout: 30_000 }).toBe(0);
  return url;
}
