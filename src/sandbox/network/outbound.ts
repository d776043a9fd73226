import { once } from 'node:events';
import { request as httpRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { BlockList, connect, isIP, isIPv6, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Address } from '../holder.ts';
import { addressOf, isLoopback, matches } from './hosts.ts';

export const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy'];

const typedIn = (env: NodeJS.ProcessEnv, name: string): string => env[name] || env[name.toUpperCase()] || '';

/** The user's own proxy for a scheme, if it is one that speaks HTTP. */
export function usersProxy(env: NodeJS.ProcessEnv, scheme: 'http' | 'https'): URL | undefined {
  const typed = typedIn(env, `${scheme}_proxy`) || typedIn(env, 'all_proxy');
  const url = typed.includes('://') ? typed : `http://${typed}`;
  return /^https?:/i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
}

function isInRange(host: string, entry: string): boolean {
  const [base = '', bits] = entry.split('/');
  if (!isIP(host) || isIP(base) !== isIP(host) || !(Number(bits) <= (isIPv6(host) ? 128 : 32))) return false;
  const [range, family] = [new BlockList(), isIPv6(host) ? 'ipv6' : 'ipv4'] as const;
  range.addSubnet(base, Number(bits), family);
  return range.check(host, family);
}

/** The proxy through which the user's own programs would reach an address. */
export function proxyFor(env: NodeJS.ProcessEnv, scheme: 'http' | 'https', address: Address): URL | undefined {
  const entries = typedIn(env, 'no_proxy').split(/[\s,]+/);
  const direct = entries.map((entry) => entry.replace(/^\*?\./, '')).flatMap((name) => [name, `*.${name}`]);
  const isDirect =
    isLoopback(address.host) || matches(direct, address) || entries.some((entry) => isInRange(address.host, entry));
  return isDirect ? undefined : usersProxy(env, scheme);
}

export function askProxy(proxy: URL, options: RequestOptions): ReturnType<typeof httpRequest> {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  const send = proxy.protocol === 'https:' ? httpsRequest : httpRequest;
  return send({ ...options, ...addressOf(proxy), headers, agent: false });
}

/** A connection from this machine's own network, made as the user's own programs would make it. */
export async function connectOut(address: Address, env: NodeJS.ProcessEnv): Promise<Socket> {
  const proxy = proxyFor(env, address.port === 80 ? 'http' : 'https', address);
  if (!proxy) {
    const socket = connect({ ...address, autoSelectFamily: true, noDelay: true });
    await once(socket, 'connect');
    return socket;
  }
  const path = `${isIPv6(address.host) ? `[${address.host}]` : address.host}:${address.port}`;
  const asked = askProxy(proxy, { method: 'CONNECT', path, headers: { host: path } }).end();
  const [{ statusCode }, socket, head] = await once(asked, 'connect');
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy at ${proxy.host} answered ${statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

/** Copies each socket's bytes to the other, until both have ended or one fails. */
export function join(first: Socket, second: Socket): void {
  for (const [from, to] of [
    [first, second],
    [second, first],
  ] as const) {
    from.allowHalfOpen = true;
    pipeline(from.setNoDelay(), to, (error) => error && [from.destroy(), to.destroy()]);
  }
}
