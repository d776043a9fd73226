import { createHash } from 'node:crypto';
import type { SettingsLayer } from '../config/settings.ts';
import type { DurableEvent } from '../events.ts';
import { EXACT_FIELDS, holdsUserInput } from './event-fields.ts';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const NOT_SECRET_NAME = /^AGENTFORGE_|_(PATH|FILE|DIR|SOCK|TOKENS)$|KEY(BOARD|MAP|WORD)|TOKENIZER/i;
const MIN_SECRET_LENGTH = 8;

/** Keys that are recognisable wherever they came from, such as a CLI's own login file. */
const KEY_SHAPES =
  /\b(?:sk-[\w-]{20,}|AIza[\w-]{30,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|AKIA[A-Z0-9]{16}|ya29\.[\w-]{30,}|xox[bp]-[\w-]{20,})/g;
/** A key is random. A name such as sk-learn-compatible-model is short words and numbers. */
const isOrdinaryName = (text: string): boolean =>
  /^sk(?:[-_]+(?:[A-Za-z][a-z]{0,19}\d{0,4}|[A-Z]{2,8}\d{0,4}|\d{1,8})(?![A-Za-z\d]))+[-_]*$/.test(text);
const PLACEHOLDER = /\[redacted [$#]\w+\]/g;

const placeholderOf = (key: string): string =>
  `[redacted #${createHash('sha256').update(key).digest('hex').slice(0, 8)}]`;

/** Keeps keys out of everything that is shown or stored. */
export class Secrets {
  /** By placeholder, the longest first. */
  readonly #values: Map<string, string>;

  /** `named` variables hold keys whatever they are called. */
  constructor(env: NodeJS.ProcessEnv, named: (string | undefined)[] = []) {
    const holdsSecret = (name: string): boolean =>
      named.includes(name) || (SECRET_NAME.test(name) && !NOT_SECRET_NAME.test(name));
    const entries = Object.entries(env).flatMap(([name, value = '']): [string, string][] =>
      holdsSecret(name) && value.trim().length >= MIN_SECRET_LENGTH ? [[`[redacted $${name}]`, value.trim()]] : [],
    );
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
      return text.replace(KEY_SHAPES, (key) => (isOrdinaryName(key) ? key : hide(key, placeholderOf(key))));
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
