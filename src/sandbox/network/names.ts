import type { Socket as Datagrams } from 'node:dgram';
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from 'dns-packet';

const NO_SUCH_NAME = 3;

/** Answers the sandbox's name lookups, none of which leaves this machine. `resolve` gives an IPv4 address, or refuses. */
export function serveNames(socket: Datagrams, resolve: (name: string) => Promise<string | undefined>): void {
  const answer = async (query: Buffer): Promise<Buffer> => {
    const { id, questions = [] } = decode(query);
    const [{ name = '', type = '' } = {}] = questions;
    const data = type === 'A' || type === 'AAAA' ? await resolve(name.toLowerCase()) : undefined;
    return encode({
      type: 'response',
      id,
      flags: RECURSION_DESIRED | RECURSION_AVAILABLE | (data ? 0 : NO_SUCH_NAME),
      questions,
      answers: data && type === 'A' ? [{ type, name, data, ttl: 60 }] : [],
    });
  };
  socket.on('message', (query, { port, address }) => {
    answer(query)
      .then((reply) => socket.send(reply, port, address, () => {}))
      // What is no query gets no answer.
      .catch(() => {});
  });
}
