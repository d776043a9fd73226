import { OPTIONS, type Option, type OptionName } from '../config/options.ts';
import type { SettingsLayer } from '../config/settings.ts';
import type { Catalogue } from '../i18n/index.ts';

/** Flags that say what a command acts on and how it prints. Unlike settings, they have no variable or config key. */
const COMMAND_FLAGS = {
  dir: { kind: 'text', short: 'd', value: 'DIR' },
  file: { kind: 'text', short: 'f', value: 'FILE' },
  run: { kind: 'text', value: 'ID' },
  acceptHead: { kind: 'switch' },
  olderThan: { kind: 'duration', value: '7d' },
  all: { kind: 'switch' },
  plan: { kind: 'text', value: 'FILE' },
  output: { kind: 'text', short: 'o', value: 'FILE' },
  yes: { kind: 'switch', short: 'y' },
  plain: { kind: 'switch' },
  format: { kind: 'choice', value: 'md|json|html', choices: ['md', 'json', 'html'] },
  delete: { kind: 'text', value: 'N|all' },
  input: { kind: 'text', short: 'i', value: 'FILE' },
  json: { kind: 'switch' },
  quiet: { kind: 'switch', short: 'q' },
  help: { kind: 'switch', short: 'h' },
  version: { kind: 'switch' },
} as const satisfies Record<string, Option>;

type CommandFlagName = keyof typeof COMMAND_FLAGS;
type ValueOf<Kind> = Kind extends 'switch' ? boolean : Kind extends 'text' | 'choice' ? string : number;

export type FlagName = CommandFlagName | OptionName;
export const FLAGS: Record<FlagName, Option> = { ...COMMAND_FLAGS, ...OPTIONS };

export type CommandFlags = { [Name in CommandFlagName]?: ValueOf<(typeof COMMAND_FLAGS)[Name]['kind']> };

/** A command line, read and checked. */
export interface Invocation {
  operands: string[];
  flags: CommandFlags;
  settings: SettingsLayer;
}

/** Does a command's work and returns the exit code. */
export type Action = (invocation: Invocation, t: Catalogue) => Promise<number>;
