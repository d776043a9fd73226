import { createHash, randomUUID } from 'node:crypto';
import type { SettingsLayer } from '../config/settings.ts';
import type { DurableEvent } from '../events.ts';
import { isNamedSecret } from '../sandbox/secret-names.ts';
import { holdsKey, remotePasswords, replaceKeys, replaceRemotePasswords } from '../sandbox/secret-values.ts';
import { EXACT_FIELDS, holdsUserInput } from './event-fields.ts';

const MIN_SECRET_LENGTH = 8;
/** In code and in examples, such a password only stands for the real one. */
const STAND_IN = /^[$<{*]|^%[s(]|^(password|pass|secret)$/i;
const PLACEHOLDER = /\[redacted [$#]\w+\]/g;

const placeholderOf = (key: string): string =>
  `[redacted #${createHash('sha256').update(key).digest('hex').slice(0, 8)}]`;

/** A password is short enough to be guessed from its bare hash. */
const PASSWORD_SALT = randomUUID();

/** All of a variable's value, the password inside it, or nothing. */
function secretIn(name: string, value: string): string {
  if (isNamedSecret(name, value) || (value.includes('PRIVATE KEY') && holdsKey(value))) return value;
  // The password of postgres://postgres:postgres@db is a common word, to be concealed in that URL alone.
  return (
    remotePasswords(value).find((password) => !STAND_IN.test(password) && value.split(password).length === 2) ?? ''
  );
}

/** Keeps keys out of everything that is shown or stored. */
export class Secrets {
  /** By placeholder, the longest first. */
  readonly #values: Map<string, string>;

  /** `named` variables hold keys whatever they are called. */
  constructor(env: NodeJS.ProcessEnv, named: (string | undefined)[] = []) {
    const entries = Object.entries(env).flatMap(([name, value = '']): [string, string][] => {
      const secret = named.includes(name) ? value.trim() : secretIn(name, value.trim());
      return secret.length >= MIN_SECRET_LENGTH ? [[`[redacted $${name.replace(/\W/g, '_')}]`, secret]] : [];
    });
    this.#values = new Map(entries.sort(([, a], [, b]) => b.length - a.length));
  }

  /** `concealed` collects what each placeholder in the result stands for. */
  conceal<T>(value: T, concealed?: Map<string, string>): T {
    const hide = (secret: string, placeholder: string): string => {
      concealed?.set(placeholder, secret);
      return placeholder;
    };
    return mapText(value, (plain) => {
      // A placeholder that the user typed stands for itself.
      let text = concealed ? plain.replace(PLACEHOLDER, (typed) => hide(typed, typed)) : plain;
      for (const [placeholder, secret] of this.#values) text = text.replaceAll(secret, () => hide(secret, placeholder));
      text = replaceKeys(text, (key) => hide(key, placeholderOf(key)));
      return replaceRemotePasswords(text, (password) =>
        STAND_IN.test(password) ? password : hide(password, placeholderOf(PASSWORD_SALT + password)),
      );
    });
  }

  /** Puts back what `concealed` holds, or else the variables' values: in the user's words, paths and commands alone. */
  reveal<Event extends DurableEvent>(event: Event, concealed: Map<string, string>): Event {
    if (!JSON.stringify(event).includes('[redacted ')) return event;
    const restore = (text: string): string =>
      text.replace(PLACEHOLDER, (found) => concealed.get(found) ?? this.#values.get(found) ?? found);
    // What a check printed stays concealed, since it goes into prompts.
    return mapText(event, (text, field) => (holdsUserInput(event) || EXACT_FIELDS.has(field) ? restore(text) : text));
  }
}

/** The secrets of a run, which include the variables that its settings name for keys. */
export const secretsOf = (env: NodeJS.ProcessEnv, { apiKeyEnv, backends = {} }: SettingsLayer): Secrets =>
  new Secrets(env, [apiKeyEnv, ...Object.values(backends).map((backend) => backend.apiKeyEnv)]);

/** Fields that hold our own vocabulary or ids, which a password such as `checkpoint` must not mangle. */
const STRUCTURAL = new Set([
  'type',
  'topic',
  'lane',
  'tree',
  'base',
  'screenshots',
  'action',
  'digest',
  'run',
  'role',
  'kind',
  'status',
  'outcome',
  'verdict',
  'conversation',
  'head',
  'cause',
  'origin',
  'overruled',
  'note',
  'before',
  'on',
  'payer',
]);

function mapText<T>(value: T, change: (text: string, field: string) => string, field = ''): T {
  if (typeof value === 'string') return change(value, field) as T;
  if (Array.isArray(value)) return value.map((item) => mapText(item, change, field)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = { ...value };
  for (const name in copy) if (!STRUCTURAL.has(name)) copy[name] = mapText(copy[name], change, name);
  return copy;
}
