import { isSecretName } from '../secret-names.ts';
import { assignedPasswords, holdsKey, withoutLogins } from '../secret-values.ts';
import { urlHosts } from '../url-hosts.ts';
import { withGoScheme } from '../variables.ts';

export interface Variables {
  env: NodeJS.ProcessEnv;
  withheld: string[];
}

/** Parts of a login whose names have no word for a secret. */
const LOGIN_NAME =
  /(user(name)?|login|keyfile|certfile|client[-_]?(ssl_)?cert\w*)$|^(servers|http-basic|authenticate)$/i;
/** GOPROXY names a mirror, and is not among these. */
const PROXY_NAME = /(^|[._])(https?|no|non|all|socks)?[-_]?prox(y|ies)([-_.]?(hosts?|port|servers|url))?$/i;
const PROXY_OPTION = /\s*-D[\w.]*proxy\w*=\S*/gi;
const MIRROR_NAME = /registr|index|mirror|source|channel|repo|scopes|find-links|disturl|^GO|maven|nexus|artifactory/i;
/** A table with one of these describes a source of packages, and means nothing without it. */
const ADDRESS_NAME = /^(url|index|registry|npmRegistryServer|@_value)$/;
/** In XML, `<add key="…">` has its name in an attribute, and a login refers to a source by its `id` or that name. */
const XML_NAME = '@_key';

const REFERENCE = /(?:\$\{?|%(?=[A-Z_\d]+%)|\{\{\s*)(?:env\.)?([A-Za-z_]\w*)\}?/g;
const CONDA_TOKEN = /(?<=:\/\/[^\s/]+)\/t\/[^\s/]{7,}/g;
const CERTIFICATES = /-----BEGIN CERTIFICATE-----[\w\s+/=\\]+-----END CERTIFICATE-----/g;
const PASSWORD_OPTION = /(^|\s)(--?[\w-]*(password|token|secret|api-?key)|-u|--user)\s+[^\s-]/i;
/** A switch, a small number, a version, options, an address or a path. */
const PLAIN_VALUE =
  /^(true|false|--[a-z]{2,}-.*|\d{1,3}(\.\d+)*|(\w+\+)?(https?|file):\/\/\S+|(~|\$\{[\w.]+\})?(\/[\w.@ -]+){2,}\/?)$/i;
const SWITCH = /^(true|false|yes|no|0|1)$/i;
const MIN_SECRET_LENGTH = 8;

/** A long run that keeps changing between digits, capitals and small letters is no word. Nor is a UUID. */
function looksRandom(text: string): boolean {
  // Azure's feeds have a UUID in their address.
  if (/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(text) && !/azure\.com|visualstudio\.com/.test(text)) return true;
  const runs = text.match(/[A-Za-z\d]{16,}/g) ?? [];
  return runs.some((run) => run.length / (run.match(/\d+|[A-Z]?[a-z]+|[A-Z]/g)?.length ?? 1) < 3.5);
}

/** npm, yarn and bundler put a login under its host: `//host/:_authToken`, `BUNDLE_HOST__EXAMPLE`. */
function hostsInName(name: string): string[] {
  const bundler = /^BUNDLE_(?:HTTPS?:\/\/)?(\w+__.+)/.exec(name)?.[1];
  const address = bundler ? `//${bundler.replaceAll('___', '-').replaceAll('__', '.')}` : name;
  return urlHosts(address.replace(/^\/\/(.*?)(:[A-Za-z_]+)?$/, 'https://$1'));
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !(value instanceof Date);

const textsIn = (value: unknown): string[] =>
  isTable(value) ? Object.entries(value).flatMap(([name, item]) => [name, ...textsIn(item)]) : [String(value)];

/** Decides for every format what stays of one file, and notes the hosts that it names. `undefined` means dropped. */
export class Scrubber {
  readonly #hosts = new Set<string>();
  readonly #logins = new Set<string>();
  /** The names and values inside dropped logins, among which are the labels of their sources. */
  readonly #loginLabels = new Set<string>();
  readonly #labelledHosts: [label: unknown, host: string][] = [];

  constructor(
    private readonly variables: Variables,
    private readonly freeForm?: RegExp,
  ) {}

  found(): { hosts: string[]; loginsFor: string[] } {
    const labelled = this.#labelledHosts.flatMap(([label, host]) => (this.#loginLabels.has(String(label)) ? host : []));
    const hosts = [...this.#hosts];
    return { hosts, loginsFor: hosts.filter((host) => this.#logins.has(host) || labelled.includes(host)) };
  }

  /** Text without the logins in its URLs, unless it may still hold a secret. */
  text(original: string, namesMirrors = false): string | undefined {
    const clean = (text: string): string => withoutLogins(text).replace(CONDA_TOKEN, '');
    const text = clean(original).replace(PROXY_OPTION, '');
    const isDropped = this.#mayBeSecret(text);
    for (const part of namesMirrors ? original.split(/[\s|]|,(?=\w+:\/\/)/) : []) {
      const expanded = clean(part).replace(REFERENCE, (reference, name) => this.#ordinaryValue(name) ?? reference);
      for (const host of urlHosts(expanded)) {
        this.#hosts.add(host);
        if (isDropped || clean(part) !== part) this.#logins.add(host);
      }
    }
    return isDropped ? undefined : text;
  }

  /** Parsed settings without their secrets and proxies. */
  tree(value: unknown, path: string[] = []): unknown {
    if (Array.isArray(value)) return value.map((item) => this.tree(item, path)).filter((item) => item !== undefined);
    if (isTable(value)) return this.#table(value, path);
    const name = path.join('.');
    if (this.freeForm?.test(name) && !PLAIN_VALUE.test(withoutLogins(String(value)))) {
      this.noteLogin(hostsInName(name), true);
      return undefined;
    }
    if (typeof value !== 'string') return value;
    if (withGoScheme(name, value) !== value) this.text(withGoScheme(name, value), true);
    return this.text(value, MIRROR_NAME.test(name));
  }

  #table(table: Record<string, unknown>, path: string[]): unknown {
    const entries = Object.entries(table);
    const addresses = entries.filter(([name, value]) => ADDRESS_NAME.test(name) && typeof value === 'string');
    const hosts = addresses.flatMap(([, address]) => urlHosts(String(address)));
    for (const host of hosts) this.#labelledHosts.push([table.id ?? table[XML_NAME] ?? path.at(-1), host]);
    const label = String(table[XML_NAME] ?? '');
    const isSource = path.includes('packageSources');
    if (!isSource && (isSecretName(label) || LOGIN_NAME.test(label) || PROXY_NAME.test(label))) return undefined;

    const kept = entries.flatMap(([name, value]): [string, unknown][] => {
      // A source may be called anything, `auth` and `proxy` included.
      const isFreelyNamed =
        name === XML_NAME || (isTable(value) && Object.keys(value).some((key) => ADDRESS_NAME.test(key)));
      if (!isFreelyNamed && PROXY_NAME.test(name)) return [];
      // pip's `user = true` is no login.
      const isLogin = isSecretName(name) || (LOGIN_NAME.test(name) && (isTable(value) || !SWITCH.test(String(value))));
      if (!isFreelyNamed && isLogin) {
        const named = [...path, name].flatMap(hostsInName);
        this.noteLogin(named.length > 0 ? named : hosts, named.length > 0);
        for (const text of isTable(value) ? textsIn(value) : []) this.#loginLabels.add(text.replaceAll('_x0020_', ' '));
        return [];
      }
      const [keptName, keptValue] = [this.text(name), this.tree(value, [...path, name])];
      return keptName === undefined || keptValue === undefined ? [] : [[keptName, keptValue]];
    });
    const isLost = (name: string): boolean => name in table && !kept.some(([keptName]) => keptName === name);
    // cargo refuses a variable's table that has no value, as other tools do a source with no address.
    const isIncomplete = isLost('value') || addresses.some(([name]) => isLost(name));
    return isIncomplete && path.length > 0 ? undefined : Object.fromEntries(kept);
  }

  /** `areRegistries` says that the login alone shows them to be registries. */
  noteLogin(hosts: string[], areRegistries = false): void {
    for (const host of hosts) {
      this.#logins.add(host);
      if (areRegistries) this.#hosts.add(host);
    }
  }

  #ordinaryValue(name: string): string | undefined {
    return this.variables.withheld.includes(name) ? undefined : this.variables.env[name];
  }

  #mayBeSecret(original: string): boolean {
    const { env, withheld } = this.variables;
    const text = original.replace(CERTIFICATES, '');
    // Some tools stop at a reference to a variable that is not set.
    const needsSecret = [...text.matchAll(REFERENCE)].some(
      ([, name = '']) => withheld.includes(name) || (isSecretName(name) && env[name] === undefined),
    );
    return (
      needsSecret ||
      holdsKey(text) ||
      assignedPasswords(text).length > 0 ||
      PASSWORD_OPTION.test(text) ||
      looksRandom(text) ||
      withheld.some((name) => text === env[name] && text.length >= MIN_SECRET_LENGTH)
    );
  }
}
