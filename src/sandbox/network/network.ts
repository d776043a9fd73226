import { randomUUID } from 'node:crypto';
import type { AddressInfo, Socket } from 'node:net';
import { hostname } from 'node:os';
import type { Address, Holder } from '../holder.ts';
import { Forwards, listenHere } from './forwards.ts';
import { addressOf, isLoopback, matches, portsFor } from './hosts.ts';
import { loopbackListeners } from './loopback.ts';
import { serveNames } from './names.ts';
import { connectOut, PROXY_VARIABLES, usersProxy } from './outbound.ts';
import { createProxy } from './proxy.ts';

export const NAME_SERVER = '127.77.0.1';
const RESCAN_MS = 400;
/** For clients that know no proxy: ssh, HTTP and HTTPS. */
const USUAL_PORTS = [22, 80, 443];
const MAX_NAMES = 250;
const LOCAL = 'localhost,127.0.0.1,::1';

/** Ports of this machine that lead into a sandbox, and so must not be mirrored back into any. */
const exposedPorts = new Set<number>();

export interface NetworkPlan {
  /** Without one, commands share this machine's loopback, and the sandbox keeps them to it. */
  holder: Holder | undefined;
  hosts: string[];
  offline: boolean;
  env: NodeJS.ProcessEnv;
}

function proxyVariables(url: string, direct: string): NodeJS.ProcessEnv {
  const entries: [string, string | undefined][] = [
    ...PROXY_VARIABLES.map((name): [string, string | undefined] => [name, name === 'all_proxy' ? undefined : url]),
    ['no_proxy', direct],
    ['npm_config_proxy', undefined],
    ['npm_config_https_proxy', undefined],
  ];
  return Object.fromEntries(entries.flatMap(([name, value]) => [name, name.toUpperCase()].map((key) => [key, value])));
}

/** All that commands can reach: allowed hosts, by proxy or by name, and what listens on this machine's loopback. */
export class Network {
  proxyPort = 0;
  onRefusal: (host: string) => void = () => {};
  hosts: string[] = [];
  readonly #password = randomUUID();
  readonly #forwards = new Forwards();
  readonly #mirrors = new Map<string, () => void>();
  readonly #names = new Map<string, Promise<string>>();
  readonly #closers: (() => void)[] = [() => this.#forwards.close()];
  #scan = Promise.resolve();

  private constructor(private readonly plan: NetworkPlan) {
    this.allow(plan.hosts);
  }

  static async open(plan: NetworkPlan): Promise<Network> {
    const network = new Network(plan);
    await network.#start();
    return network;
  }

  get commandVariables(): NodeJS.ProcessEnv {
    return proxyVariables(`http://127.0.0.1:${this.proxyPort}`, LOCAL);
  }

  /** Lets a CLI reach its model, wherever that is. Its commands must not get these. */
  get cliVariables(): NodeJS.ProcessEnv {
    return proxyVariables(`http://cli:${this.#password}@127.0.0.1:${this.proxyPort}`, this.plan.offline ? '' : LOCAL);
  }

  allow(hosts: string[]): void {
    if (!this.plan.offline) this.hosts = [...new Set([...this.hosts, ...hosts])];
  }

  /** Brings the sandbox's loopback up to date with this machine's. */
  refresh(): Promise<void> {
    const { holder, offline } = this.plan;
    if (holder && !offline) this.#scan = this.#scan.then(() => this.#mirror(holder));
    return this.#scan;
  }

  /** Lets this machine reach a server in the sandbox at the same address. Returns what ends that. */
  async expose({ host, port }: Address): Promise<() => void> {
    const { holder } = this.plan;
    if (!holder) return () => {};
    const address = { host: host.endsWith('localhost') ? 'localhost' : host, port };
    exposedPorts.add(port);
    await this.refresh();
    const stop = this.#forwards.forward(await listenHere(address), () => holder.connect(address));
    return () => {
      stop();
      exposedPorts.delete(port);
    };
  }

  close(): void {
    for (const close of this.#closers.splice(0)) close();
  }

  async #start(): Promise<void> {
    const { holder, env } = this.plan;
    const proxy = createProxy({ env, routeTo: (address, authorization) => this.#routeTo(address, authorization) });
    const server = await (holder?.listen ?? listenHere)({ host: '127.0.0.1', port: 0 });
    this.proxyPort = (server.address() as AddressInfo).port;
    this.#forwards.serve(server, (client) => proxy.emit('connection', client));
    if (!holder) return;

    const names = await holder.bind({ host: NAME_SERVER, port: 53 });
    serveNames(names, (name) => this.#resolve(name, holder));
    const timer = setInterval(() => void this.refresh(), RESCAN_MS).unref();
    this.#closers.push(
      () => names.close(),
      () => clearInterval(timer),
    );
    await this.refresh();
  }

  #routeTo(address: Address, authorization: string | undefined): (() => Promise<Socket>) | undefined {
    const { holder, env, offline } = this.plan;
    if (authorization === `Basic ${btoa(`cli:${this.#password}`)}`) return () => connectOut(address, env);
    if (holder && isLoopback(address.host)) return () => holder.connect(address);
    if (isLoopback(address.host) ? !offline : matches(this.hosts, address)) return () => connectOut(address, env);
    this.onRefusal(address.host);
    return undefined;
  }

  /** An allowed name gets a loopback address of its own, whose ports lead to the real host. */
  async #resolve(name: string, holder: Holder): Promise<string | undefined> {
    if (isLoopback(name) || name === hostname().toLowerCase()) return '127.0.0.1';
    const open = portsFor(this.hosts, name);
    if (open.length === 0) this.onRefusal(name);
    if (open.length === 0 || this.#names.has(name) || this.#names.size >= MAX_NAMES) return this.#names.get(name);

    const host = `127.77.1.${this.#names.size + 1}`;
    const listening = [...new Set(open.flatMap((port) => port ?? USUAL_PORTS))].map(async (port) =>
      this.#forwards.forward(await holder.listen({ host, port }), () =>
        connectOut({ host: name, port }, this.plan.env),
      ),
    );
    const ready = Promise.allSettled(listening).then(() => host);
    this.#names.set(name, ready);
    return ready;
  }

  async #mirror(holder: Holder): Promise<void> {
    const { env } = this.plan;
    // A name server or a proxy on this machine would lead anywhere.
    const proxies = [usersProxy(env, 'http'), usersProxy(env, 'https')].flatMap((url) => (url ? addressOf(url) : []));
    const closed = [53, ...exposedPorts, ...proxies.flatMap(({ host, port }) => (isLoopback(host) ? port : []))];
    const listeners = (await loopbackListeners()).filter(({ port }) => !closed.includes(port));
    const wanted = new Map(listeners.map((address) => [`${address.host} ${address.port}`, address]));
    for (const [key, stop] of this.#mirrors) if (!wanted.has(key) && this.#mirrors.delete(key)) stop();
    for (const [key, address] of wanted) {
      // A server in the sandbox may have that port already.
      const server = this.#mirrors.has(key) ? undefined : await holder.listen(address).catch(() => undefined);
      if (server)
        this.#mirrors.set(
          key,
          this.#forwards.forward(server, () => connectOut(address, env)),
        );
    }
  }
}
