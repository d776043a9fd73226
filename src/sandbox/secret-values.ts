/** Keys that are recognisable wherever they came from, such as a CLI's own login file. */
const KEY_SHAPES = new RegExp(
  `\\b(?:${[
    /sk-[\w-]{20,}/,
    /[sr]k_(?:live|test)_[A-Za-z\d]{20,}/,
    /AIza[\w-]{30,}/,
    /ya29\.[\w-]{30,}/,
    /gh[pousr]_\w{30,}/,
    /github_pat_\w{30,}/,
    /glpat-[\w-]{20,}/,
    /A[KS]IA[A-Z0-9]{16}/,
    /xox[abpr]-[\w-]{20,}/,
    /(?:npm|hf|gsk)_[A-Za-z\d]{30,}/,
    /pypi-AgE[\w-]{30,}/,
    /AGE-SECRET-KEY-1\w{30,}/,
    /(?<!-)eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
    /hooks\.slack\.com\/services\/[\w/]{20,}/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

/** A key is random. A name such as sk-learn-compatible-model is short words and numbers. */
const isOrdinaryName = (text: string): boolean =>
  /^sk(?:[-_]+(?:[A-Za-z][a-z]{0,19}\d{0,4}|[A-Z]{2,8}\d{0,4}|\d{1,8})(?![A-Za-z\d]))+[-_]*$/.test(text);

export const replaceKeys = (text: string, change: (key: string) => string): string =>
  text.replace(KEY_SHAPES, (key) => (isOrdinaryName(key) ? key : change(key)));

const PRIVATE_KEY_OR_HEADER = /-----BEGIN [A-Z ]*PRIVATE KEY|\bauthorization["']?\s*[:=]\s*\S|\bbearer\s+\S{8}/i;

/** Whether text holds a well-known kind of key, a private key or a header that logs in. */
export const holdsKey = (text: string): boolean =>
  PRIVATE_KEY_OR_HEADER.test(text) || replaceKeys(text, () => '') !== text;

/** The second form is a password with a bare slash in it, which `host:4873/@scope` is not. */
const URL_LOGIN =
  /:\/\/([^\s/?"'<>,]{1,2000}|[^\s/?:@"[\]]{0,200}:(?!\d+[/?,|"'])(?:(?!:\/\/)[^\s@"]){1,2000})@([\w.:,%[\]-]*)/g;
/** `user:password@tcp(host)/db`, `user:password@proxy:3128` and Oracle's `user/password@host`. */
const BARE_LOGIN =
  /^(?:jdbc:oracle:\w+:\w+\/|(?!mailto:|npm:)[\w.-]+:)([^\s/]+)@(?!sha\d+:)(?:tcp\(|\/\/)?([\w.:[\]-]+)/;
/** As in connection strings, queries and a JVM's options. */
const ASSIGNED_SECRET =
  /(?:passw(?:or)?d|\bpwd|\bpass|secret|token|(?:api|access|account|secret)[-_]?key|[?&](?:sig|key))(?:\s*=\s*["']?|"\s*:\s*")([^\s;&"']+)/gi;
const NAMED_HOST =
  /:\/\/(?:[^\s/]*@)?([\w.:,[\]-]+)|\b(?:host(?:addr)?|server|data source)\s*=\s*(?:tcp:)?([^\s;&]+)/gi;
const THIS_MACHINE = /^(([\w.-]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?|\(local\)|\.|\/.*|)(:\d+|\\\w+)?$/i;
const MIN_TOKEN_LENGTH = 16;

/** A database may name several hosts, and SQL Server puts a comma before the port. */
const isThisMachine = (hosts: string): boolean =>
  hosts.split(/,(?!\d+$)/).every((host) => THIS_MACHINE.test(host.replace(/,\d+$/, '')));

/** Whether text names hosts, all of which are this machine. */
export function namesOnlyThisMachine(text: string): boolean {
  const named = [...text.matchAll(NAMED_HOST)].map(([, inUrl, assigned]) => inUrl ?? assigned ?? '');
  const hosts = [...named, ...(BARE_LOGIN.exec(text)?.slice(2) ?? [])];
  return hosts.length > 0 && hosts.every(isThisMachine);
}

/** Changes the password, or the token in place of a user's name, of each URL that leads to another machine. */
export const replaceRemotePasswords = (text: string, change: (password: string) => string): string =>
  text.replace(URL_LOGIN, (url, login: string, host: string) => {
    if (isThisMachine(host)) return url;
    const [user = '', ...rest] = login.split(':');
    const password = rest.join(':');
    // Some hosts take the token first, and a fixed word or nothing after it.
    const isToken = user.length >= MIN_TOKEN_LENGTH && /^(x-oauth-basic|x)?$/.test(password);
    if (isToken) return `://${change(user)}${login.slice(user.length)}@${host}`;
    return password ? `://${user}:${change(password)}@${host}` : url;
  });

/** The passwords that are given outside a URL's login, whatever the host. */
export const assignedPasswords = (text: string): string[] => [
  ...[...text.matchAll(ASSIGNED_SECRET)].map(([, password = '']) => password),
  ...(BARE_LOGIN.exec(text)?.slice(1, 2) ?? []),
];

/** The passwords in URLs and connection strings that do not lead to this machine. */
export function remotePasswords(text: string): string[] {
  const passwords = namesOnlyThisMachine(text) ? [] : assignedPasswords(text);
  replaceRemotePasswords(text, (password) => {
    passwords.push(password);
    return password;
  });
  return passwords;
}

/** Takes the login out of each URL. ssh needs its user's name, which is no secret. */
export const withoutLogins = (text: string): string =>
  text.replace(URL_LOGIN, (url, login: string, host: string, at: number) =>
    text.endsWith('ssh', at) && !login.includes(':') ? url : `://${host}`,
  );
