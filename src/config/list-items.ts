import { isIPv4, isIPv6 } from 'node:net';
import { domainToASCII } from 'node:url';
import { UsageError } from '../errors.ts';

const HOST_NAME = /^(?!-)[a-z\d_-]{1,63}(\.(?!-)[a-z\d_-]{1,63})*$/;
const MAX_PORT = 65_535;

function normalName(name: string): string | undefined {
  if (name === '*' || isIPv4(name)) return name;
  if (name.startsWith('[')) return URL.canParse(`http://${name}`) ? new URL(`http://${name}`).hostname : undefined;
  const [, wildcard = '', domain = ''] = /^(\*\.)?([^\s/\\?#@%]*?)\.?$/.exec(name) ?? [];
  const ascii = domainToASCII(domain);
  // `10.1` would otherwise be taken for the address 10.0.0.1.
  return HOST_NAME.test(ascii) && !isIPv4(ascii) ? wildcard + ascii : undefined;
}

/** A name, `*.domain`, `*` or an address, with or without a port: in lower case, and IPv6 in brackets. */
function parseHost(typed: string, source: string): string {
  const [, name = '', port] = /^(\[[\da-f:.]+\]|[^:[]+)(?::(\d+))?$/i.exec(isIPv6(typed) ? `[${typed}]` : typed) ?? [];
  const host = normalName(name);
  if (host && port === undefined) return host;
  if (host && Number(port) >= 1 && Number(port) <= MAX_PORT) return `${host}:${Number(port)}`;

  // The rest of a URL is never shown, since it may hold a password.
  const url = /^[^/]+\/(?!\d+$)/.test(typed) ? typed.replace(/^(?!.*:\/\/)/, 'https://') : '';
  const urlHost = URL.canParse(url) ? new URL(url).host.toLowerCase() : '';
  if (urlHost) throw new UsageError((t) => t.settings.urlForHost(source, urlHost));
  throw new UsageError((t) => t.settings.badHost(source, JSON.stringify(typed.replace(/^.*@/s, '…@'))));
}

/** What was typed in place of a name may well be the secret itself, so no error repeats it. */
function parseVariableName(typed: string, source: string): string {
  // npm reads variables such as npm_config_//host/:_authToken.
  if (/^([A-Za-z_]\w*|npm_config_[^\s=]+)$/i.test(typed)) return typed;
  const name = /^([A-Z_][A-Z\d_]*)=(?!=*$)/.exec(typed)?.[1];
  throw new UsageError((t) => (name ? t.settings.valueForName(source, name) : t.settings.badVariableName(source)));
}

/** Each checks one item of a list and gives its usual spelling. `source` names the place in errors. */
export const LIST_ITEMS = { host: parseHost, variable: parseVariableName };
