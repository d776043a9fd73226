const SECRET_WORD =
  /^(PASS|PW|PWD|PAT|JWT|DSN|CREDS?|BEARER|MNEMONIC|COOKIES?|WEBHOOKS?|O?AUTH|AUTHORIZATION|TOKENS|(PG|DB|SSH|KEY|STORE)PASS)$|(KEYS?|TOKEN)$|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL/;
const ORDINARY_WORD = /^(MONKEY|DONKEY|TURKEY|HOCKEY|JOCKEY|WHISKEY|HOTKEY|VALKEY)S?$|^SECRETAR/;
/** Secrets that no single word gives away: request headers, and the sessions of password managers. */
const SECRET_PHRASE = /(CUSTOM|EXTRA|OTLP(_[A-Z]+)?)_?HEADERS?$|^(BW|OP)_SESSION/;

const ORDINARY_VARIABLE = /^(PWD|GIT_CONFIG_KEY_\d+|AGENTFORGE_\w+_ENV)$/;
/** Such a variable says where a secret is kept or how it is used, and does not hold it. */
const DESCRIBING_END =
  /_(PATH|FILE|DIR|HOME|SOCK|HOST|PORT|URL|URI|ENDPOINT|DOMAIN|TYPE|MODE|METHOD|PROVIDER|NAME|TTL|TIMEOUT|LENGTH|SIZE)$/i;

/** `_authToken`, `auth-token` and `AUTH_TOKEN2` have the same words. */
const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toUpperCase()
    .match(/[A-Z]+/g) ?? [];

const secretWordsOf = (name: string): string[] =>
  wordsOf(name).filter((word) => SECRET_WORD.test(word) && !ORDINARY_WORD.test(word));

/** Whether the name of a variable or a setting speaks of a secret. */
export const isSecretName = (name: string): boolean =>
  secretWordsOf(name).length > 0 || SECRET_PHRASE.test(wordsOf(name).join('_'));

/** Whether only the word DSN makes the name a secret's, in which case it may hold a local database's address. */
export const isDataSourceName = (name: string): boolean => secretWordsOf(name).join() === 'DSN';

/** Whether a variable is a secret by its name. The value only clears switches and counts. */
export function isNamedSecret(name: string, value: string): boolean {
  if (!isSecretName(name) || ORDINARY_VARIABLE.test(name)) return false;
  if (/^(true|false|0|1)$/i.test(value)) return false;
  if (/TOKENS/i.test(name) && /^[\d,_]*$/.test(value)) return false;
  // A webhook's address is its password.
  return !DESCRIBING_END.test(name) || /WEBHOOK|DSN/i.test(name);
}
