import { OPTION_NAMES, RESUMABLE_OPTIONS } from '../config/options.ts';
import type { Action, FlagName } from './flags.ts';

export interface Command {
  /** How `--help` spells its operand, in brackets if it is optional. No command takes more than one. */
  operand?: string;
  flags: readonly FlagName[];
  /** Each command is loaded only when it is called, which keeps start-up short. */
  load(): Promise<{ action: Action }>;
}

export const COMMON_FLAGS: readonly FlagName[] = ['dir', 'lang', 'help'];

const DISPLAY_FLAGS: readonly FlagName[] = ['plain', 'json', 'quiet'];

const RUN_COMMAND: Command = {
  operand: '["GOAL"]',
  flags: ['file', 'plan', ...OPTION_NAMES, ...DISPLAY_FLAGS, 'version'],
  load: () => import('./commands/run.ts'),
};

export const COMMANDS = {
  plan: {
    operand: '["GOAL"]',
    flags: ['file', 'yes', 'output', ...OPTION_NAMES, ...DISPLAY_FLAGS],
    load: () => import('./commands/plan.ts'),
  },
  write: {
    operand: '["TASK"]',
    flags: [
      'file',
      'input',
      'output',
      'require',
      'targetScore',
      'patience',
      'persona',
      'evalPersona',
      'noSandbox',
      'research',
      'arxivUrl',
      ...RESUMABLE_OPTIONS,
      ...DISPLAY_FLAGS,
    ],
    load: () => import('./commands/write.ts'),
  },
  resume: {
    operand: '["ANSWER"]',
    flags: ['run', 'acceptHead', ...RESUMABLE_OPTIONS, ...DISPLAY_FLAGS],
    load: () => import('./commands/resume.ts'),
  },
  runs: { flags: ['json'], load: () => import('./commands/runs.ts') },
  show: { operand: '[ID]', flags: ['run', 'json'], load: () => import('./commands/show.ts') },
  diff: { operand: '[N]', flags: ['run'], load: () => import('./commands/diff.ts') },
  rollback: { operand: 'N', flags: ['run', 'acceptHead'], load: () => import('./commands/rollback.ts') },
  providers: { flags: ['json'], load: () => import('./commands/providers.ts') },
  models: {
    operand: '[BACKEND]',
    flags: ['backend', 'baseUrl', 'apiKeyEnv', 'json'],
    load: () => import('./commands/models.ts'),
  },
  demo: { flags: ['ascii', ...DISPLAY_FLAGS], load: () => import('./commands/demo.ts') },
  export: { flags: ['run', 'format', 'output'], load: () => import('./commands/export.ts') },
  import: { operand: 'FILE', flags: [], load: () => import('./commands/import.ts') },
  lessons: { flags: ['delete', 'json'], load: () => import('./commands/lessons.ts') },
  clean: { flags: ['run', 'olderThan', 'all'], load: () => import('./commands/clean.ts') },
  doctor: { flags: ['json'], load: () => import('./commands/doctor.ts') },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;
export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];

export const commandNamed = (name: CommandName | undefined): Command => (name ? COMMANDS[name] : RUN_COMMAND);
