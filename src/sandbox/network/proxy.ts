import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { messageOf } from '../../errors.ts';
import type { Address } from '../holder.ts';
import { addressOf } from './hosts.ts';
import { askProxy, join, proxyFor } from './outbound.ts';

export interface ProxyRules {
  env: NodeJS.ProcessEnv;
  /** How to connect to an address for a client with this `Proxy-Authorization`; `undefined` refuses it. */
  routeTo(address: Address, authorization: string | undefined): (() => Promise<Socket>) | undefined;
}

/** Read by a model, in a command's output. */
const refusal = ({ host }: Address): string =>
  `The sandbox does not allow connections to ${host}. Only the user can open it, with --allow-host.\n`;

const parse = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

async function tunnel({ url, headers }: IncomingMessage, client: Socket, { routeTo }: ProxyRules): Promise<void> {
  const answer = (status: string, body: string): void =>
    void client.end(`HTTP/1.1 ${status}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`).resume();
  const target = parse(`http://${url}`);
  if (!target) return answer('400 Bad Request', '');
  const route = routeTo(addressOf(target), headers['proxy-authorization']);
  if (!route) return answer('403 Refused by the sandbox', refusal(addressOf(target)));
  try {
    const server = await route();
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    join(client, server);
  } catch (error) {
    answer('502 Bad Gateway', messageOf(error));
  }
}

async function forward(incoming: IncomingMessage, response: ServerResponse, rules: ProxyRules): Promise<void> {
  const { 'proxy-authorization': authorization, 'proxy-connection': _, ...sent } = incoming.headers;
  const url = parse(incoming.url ?? '');
  if (url?.protocol !== 'http:') return void response.writeHead(400).end();
  const address = addressOf(url);
  const route = rules.routeTo(address, authorization);
  if (!route) return void response.writeHead(403, 'Refused by the sandbox').end(refusal(address));

  const common = { method: incoming.method, headers: { ...sent, host: url.host } };
  const proxy = proxyFor(rules.env, 'http', address);
  const socket = proxy ? undefined : await route();
  // Many proxies tunnel to port 443 alone, so a plain request is passed on as one.
  const outgoing = proxy
    ? askProxy(proxy, { ...common, path: url.href })
    : request({ ...common, path: url.pathname + url.search, createConnection: () => socket });
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing);
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    outgoing.on('response', resolve).on('error', reject),
  );
  response.writeHead(reply.statusCode ?? 502, reply.rawHeaders).flushHeaders();
  pipeline(reply, response, () => {});
}

/** An HTTP proxy that does not listen by itself. It sees names and ports, and never inside a tunnel. */
export function createProxy(rules: ProxyRules): Server {
  return createServer({ requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response, rules).catch((error: unknown) =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(messageOf(error)),
    );
  }).on('connect', (incoming, client: Socket, head) => {
    client.unshift(head);
    void tunnel(incoming, client, rules);
  });
}
