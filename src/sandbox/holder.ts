import { spawn } from 'node:child_process';
import type { Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { type Deferred, deferred } from '../deferred.ts';
import { UsageError } from '../errors.ts';
import { parseJson } from '../text/parse-json.ts';
import { entering, isRoot, type LinuxPrograms } from './bubblewrap.ts';
import holderSource from './holder.cjs?raw';
import type { Namespaces } from './policy.ts';
import type { Processes } from './processes.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Overlay {
  lower: string;
  /** Where its writes are kept. */
  folder: string;
  target: string;
  /** Paths within it that are deleted from the layer's view. */
  without?: string[];
}

/** A process that keeps a mount namespace and a network alive, and acts in them for us. */
export interface Holder {
  namespaces: Namespaces;
  /** False where this machine cannot lay one over that folder. */
  overlay(overlay: Overlay): Promise<boolean>;
  /** Shows a real folder at `target` too. */
  share(folder: { source: string; target: string }): Promise<boolean>;
  listen(address: Address): Promise<Server>;
  connect(address: Address): Promise<Socket>;
  bind(address: Address): Promise<Datagrams>;
  close(): Promise<void>;
}

const replySchema = z.object({ id: z.number(), value: z.number().optional(), error: z.string().optional() });
const startedSchema = z.object({ 'child-pid': z.number() });

const ownUser = (): string[] => (isRoot() ? [] : ['--unshare-user']);
const broken = (detail: string): UsageError => new UsageError((t) => t.setup.sandboxBroken('bwrap', detail.trim()));

/**
 * No signal from inside a pid namespace ends its first process. This one lets the kernel reap orphans, and has a
 * capability that commands lack, which closes its entries in /proc to them.
 */
async function startKeeper(
  start: string[],
  { bwrap }: LinuxPrograms,
  processes: Processes,
): Promise<{ pid: number; stop(): Promise<void> }> {
  const [file = '', ...args] = [
    ...[...start, bwrap, ...ownUser(), '--ro-bind', '/', '/', '--unshare-pid', '--as-pid-1', '--die-with-parent'],
    ...['--cap-drop', 'ALL', '--cap-add', 'CAP_KILL', '--json-status-fd', '1'],
    ...['/usr/bin/env', '-i', 'bash', '--norc', '-c', "trap '' CHLD; exec cat >&2"],
  ];
  const child = processes.spawn({ file, args, cwd: '/' });
  const errors = text(child.stderr).catch(() => '');
  const [line] = await Promise.race([
    once(createInterface({ input: child.stdout }), 'line'),
    child.exited.then(() => []),
  ]);
  const started = startedSchema.safeParse(parseJson(line ?? '')).data;
  if (!started) throw broken(await errors);
  const stop = async (): Promise<void> => {
    // Its namespace ends with its input, and takes every process in it along.
    child.stdin.end();
    await child.exited;
  };
  return { pid: started['child-pid'], stop };
}

export async function startHolder(programs: LinuxPrograms, processes: Processes, hasNetwork: boolean): Promise<Holder> {
  const { PATH, AGENTFORGE_OWNER } = processes.env;
  const view = [...ownUser(), ...(hasNetwork ? ['--unshare-net'] : []), '--dev-bind', '/', '/', '--cap-add', 'ALL'];
  // execa cannot pass sockets over its channel.
  const child = spawn(programs.bwrap, [...view, '--die-with-parent', process.execPath, '-e', holderSource], {
    cwd: '/',
    detached: true,
    env: { PATH: `/usr/bin:/bin:${PATH}`, AGENTFORGE_OWNER },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const pending = new Map<number, Deferred<unknown>>();
  const ended = (child.stderr ? text(child.stderr) : Promise.resolve('')).then((errors) => {
    for (const waiting of pending.values()) waiting.reject(broken(errors));
  });
  child.on('message', (message, socket) => {
    const { id, value, error } = replySchema.parse(message);
    if (error === undefined) pending.get(id)?.resolve(socket ?? value);
    else pending.get(id)?.reject(new Error(error));
    pending.delete(id);
  });

  let lastId = 0;
  const ask = <T>(action: string, request?: object): Promise<T> => {
    const reply = deferred<unknown>();
    pending.set(++lastId, reply);
    child.send({ id: lastId, action, ...request }, (error) => error && void ended.then(() => reply.reject(error)));
    return reply.promise as Promise<T>;
  };

  const holder = await ask<number>('pid');
  const keeper = await startKeeper(entering(programs, holder, hasNetwork), programs, processes);
  return {
    namespaces: { holder, hasNetwork, keeper: keeper.pid },
    overlay: (overlay) => ask<number>('overlay', overlay).then(Boolean, () => false),
    share: (folder) => ask<number>('share', folder).then(Boolean, () => false),
    listen: (address) => ask('listen', address),
    connect: (address) => ask('connect', address),
    bind: (address) => ask('bind', address),
    async close() {
      if (child.connected) child.disconnect();
      await Promise.all([keeper.stop(), ended]);
    },
  };
}
