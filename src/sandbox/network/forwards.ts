import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import type { Address } from '../holder.ts';
import { join } from './outbound.ts';

export async function listenHere(address: Address): Promise<Server> {
  const server = createServer().listen(address);
  await once(server, 'listening');
  return server;
}

/** Listening sockets whose connections are passed on. Closing it ends those too. */
export class Forwards {
  readonly #servers = new Set<Server>();
  readonly #clients = new Set<Socket>();
  #closed = false;

  /** Returns what stops it listening. */
  serve(server: Server, onClient: (client: Socket) => void): () => void {
    const stop = (): void => void (this.#servers.delete(server) && server.close());
    this.#servers.add(server);
    if (this.#closed) stop();
    server.on('connection', (client) => {
      this.#clients.add(client);
      client.allowHalfOpen = true;
      client.on('error', () => {}).on('close', () => this.#clients.delete(client));
      onClient(client);
    });
    return stop;
  }

  forward(server: Server, connect: () => Promise<Socket>): () => void {
    return this.serve(server, (client) => {
      connect().then(
        (target) => join(client, target),
        () => client.destroy(),
      );
    });
  }

  close(): void {
    this.#closed = true;
    for (const server of this.#servers) server.close();
    for (const client of this.#clients) client.destroy();
    this.#servers.clear();
  }
}
