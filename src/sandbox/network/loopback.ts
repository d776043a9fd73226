import { readFile } from 'node:fs/promises';
import { endianness } from 'node:os';
import type { Address } from '../holder.ts';

const LISTENING = /^\s*\d+: ([\dA-F]+):([\dA-F]{4}) \S+ 0A /gm;
const ANY_V6 = '0'.repeat(32);

/** The loopback addresses at which a socket that is bound to this address answers. */
function loopbackHosts(hex: string): string[] {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  const address = bytes.toString('hex');
  if (address === ANY_V6) return ['127.0.0.1', '::1'];
  if (address === `${ANY_V6.slice(1)}1`) return ['::1'];
  if (address === '00000000') return ['127.0.0.1'];
  return /^(0{20}ffff)?7f.{6}$/.test(address) ? [bytes.subarray(-4).join('.')] : [];
}

/** Reads a table in the format of /proc/net/tcp. */
export const listenersIn = (table: string): Address[] =>
  [...table.matchAll(LISTENING)].flatMap(([, hex = '', port = '']) =>
    loopbackHosts(hex).map((host) => ({ host, port: Number.parseInt(port, 16) })),
  );

export async function loopbackListeners(): Promise<Address[]> {
  // A machine without IPv6 has no second table.
  const tables = ['tcp', 'tcp6'].map((name) => readFile(`/proc/self/net/${name}`, 'latin1').catch(() => ''));
  return (await Promise.all(tables)).flatMap(listenersIn);
}
