import { parseArgs } from 'node:util';
import { closest, distance } from 'fastest-levenshtein';
import { flagOf, keyOf, OPTIONS } from '../config/options.ts';
import { parseValue } from '../config/values.ts';
import { UsageError } from '../errors.ts';
import { COMMAND_NAMES, COMMON_FLAGS, type CommandName, commandNamed } from './commands.ts';
import { FLAGS, type FlagName, type Invocation } from './flags.ts';

const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];

/** Words that people try on any tool. As a goal, each would start a paid run by mistake. */
const GUESSED_COMMANDS = [
  'help',
  'version',
  'status',
  'list',
  'log',
  'logs',
  'stop',
  'init',
  'run',
  'start',
  'undo',
  'continue',
  'config',
  'login',
];

/** Splits a command line without judging it, so that even its errors can be told in the language that it asks for. */
export function tokenize(args: string[]) {
  const entries = FLAG_NAMES.map((name) => {
    const { kind, short } = FLAGS[name];
    return [keyOf(name), { type: kind === 'switch' ? 'boolean' : 'string', ...(short && { short }) }] as const;
  });
  return parseArgs({ args, options: Object.fromEntries(entries), strict: false, allowPositionals: true, tokens: true });
}

type Token = ReturnType<typeof tokenize>['tokens'][number];

function refuseMistypedCommand(word: string): void {
  const typed = word.toLowerCase();
  const nearest = closest(typed, COMMAND_NAMES);
  if (GUESSED_COMMANDS.includes(typed)) throw new UsageError((t) => t.usage.unknownCommand(word, '--help'));
  if (/^[a-z]+$/.test(typed) && distance(typed, nearest) <= (nearest.length > 5 ? 2 : 1))
    throw new UsageError((t) => t.usage.unknownCommand(word, nearest));
}

function readFlag(
  token: Extract<Token, { kind: 'option' }>,
  accepted: readonly FlagName[],
  command: string,
): [FlagName, unknown] {
  const { rawName, value, inlineValue } = token;
  const name = FLAG_NAMES.find((candidate) => keyOf(candidate) === token.name);
  if (!name)
    throw new UsageError((t) =>
      t.usage.unknownFlag(rawName.slice(0, 60), closest(rawName.slice(0, 60), accepted.map(flagOf))),
    );
  if (!accepted.includes(name)) throw new UsageError((t) => t.usage.flagNotFor(rawName, command));
  const option = FLAGS[name];
  if (option.kind === 'switch') return [name, value === undefined || parseValue(option, value, rawName)];
  if (value === undefined || (!inlineValue && /^--?[a-z][\w-]*$/i.test(value)))
    throw new UsageError((t) => t.usage.missingValue(rawName, option.value ?? ''));
  return [name, parseValue(option, value, rawName)];
}

export function parseCommandLine(tokens: Token[]): { name: CommandName | undefined; invocation: Invocation } {
  const operands = tokens.flatMap((token) => (token.kind === 'positional' ? token.value : []));
  // After `--`, even the name of a command is a goal.
  const first = tokens.find(({ kind }) => kind !== 'option');
  const word = first?.kind === 'positional' ? first.value : undefined;
  const name = COMMAND_NAMES.find((candidate) => candidate === word);
  if (name) operands.shift();
  else if (word) refuseMistypedCommand(word);

  const { operand, flags: accepted } = commandNamed(name);
  const spelled = ['agentforge', name].filter(Boolean).join(' ');
  const values: Record<'flags' | 'settings', Record<string, unknown>> = { flags: {}, settings: {} };
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const [flag, value] = readFlag(token, [...COMMON_FLAGS, ...accepted], spelled);
    const group = values[flag in OPTIONS ? 'settings' : 'flags'];
    group[flag] = Array.isArray(value) ? [group[flag] ?? [], value].flat() : value;
  }

  const extra = operands[operand ? 1 : 0];
  if (extra !== undefined)
    throw new UsageError((t) => t.usage.extraOperand(extra.slice(0, 60), `${spelled} ${operand ?? ''}`.trim()));
  const isMissing = operand !== undefined && !operand.startsWith('[') && operands.length === 0 && !values.flags.help;
  if (isMissing) throw new UsageError((t) => t.usage.missingOperand(`${spelled} ${operand}`));
  return { name, invocation: { operands, ...values } };
}
