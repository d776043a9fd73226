/** Every setting, by its name in the library. Flags, variables and YAML keys are spelled from these names. */

export interface Option {
  kind: 'count' | 'whole' | 'number' | 'duration' | 'amount' | 'text' | 'list' | 'switch' | 'choice';
  short?: string;
  /** How `--help` names the value. */
  value?: string;
  choices?: readonly string[];
  /** What a list holds, where not any text will do. */
  item?: 'host' | 'variable';
  /** A cloned project's own file may not set it. */
  userOnly?: boolean;
}

export const OPTIONS = {
  maxIterations: { kind: 'count', short: 'n', value: 'N' },
  require: { kind: 'list', short: 'r', value: 'TEXT' },

  backend: { kind: 'text', short: 'b', value: 'NAME' },
  workerBackend: { kind: 'text', value: 'NAME' },
  evalBackend: { kind: 'text', value: 'NAME' },
  workerModel: { kind: 'text', value: 'MODEL' },
  evalModel: { kind: 'text', value: 'MODEL' },
  persona: { kind: 'text', value: 'NAME' },
  evalPersona: { kind: 'text', value: 'NAME' },
  baseUrl: { kind: 'text', value: 'URL', userOnly: true },
  apiKeyEnv: { kind: 'text', value: 'NAME', userOnly: true },
  fallback: { kind: 'text', value: 'BACKEND[:MODEL]' },

  check: { kind: 'list', value: 'CMD' },
  noCheck: { kind: 'switch' },
  checkTimeout: { kind: 'duration', value: '30m' },
  protect: { kind: 'list', value: 'GLOB' },
  allow: { kind: 'list', value: 'PATH', userOnly: true },
  allowRead: { kind: 'list', value: 'PATH', userOnly: true },
  allowHost: { kind: 'list', value: 'HOST', item: 'host', userOnly: true },
  passEnv: { kind: 'list', value: 'NAME', item: 'variable', userOnly: true },
  allowMcp: { kind: 'list', value: 'NAME', userOnly: true },
  trustProject: { kind: 'switch', userOnly: true },
  offline: { kind: 'switch' },
  noSandbox: { kind: 'switch', userOnly: true },

  maxTime: { kind: 'duration', value: '2h' },
  maxTokens: { kind: 'count', value: 'N' },
  maxCost: { kind: 'amount', value: 'USD' },
  maxWait: { kind: 'duration', value: '6h' },
  idleTimeout: { kind: 'duration', value: '10m' },
  retryDelay: { kind: 'duration', value: '2s' },

  targetScore: { kind: 'number', value: '0.95' },
  patience: { kind: 'count', value: 'N' },
  mode: { kind: 'choice', value: 'NAME', choices: ['forge', 'refine', 'team', 'deepthink', 'adaptive'] },
  jobs: { kind: 'count', value: 'N' },
  setup: { kind: 'text', value: 'CMD' },
  strategies: { kind: 'count', value: 'N' },
  subStrategies: { kind: 'count', value: 'N' },
  hypotheses: { kind: 'whole', value: 'N' },
  redTeam: { kind: 'choice', value: 'LEVEL', choices: ['off', 'balanced', 'aggressive'] },
  corrections: { kind: 'whole', value: 'N' },
  compete: { kind: 'list', value: 'BACKEND[:MODEL]' },
  strongerModel: { kind: 'text', value: 'BACKEND[:MODEL]' },
  stages: { kind: 'count', value: 'N' },
  focus: { kind: 'choice', value: 'quality|novelty', choices: ['quality', 'novelty'] },

  preview: { kind: 'text', value: 'FILE|CMD' },
  previewUrl: { kind: 'text', value: 'URL' },
  previewAllow: { kind: 'list', value: 'URL', userOnly: true },
  browser: { kind: 'text', value: 'PATH', userOnly: true },
  research: { kind: 'switch', userOnly: true },
  arxivUrl: { kind: 'text', value: 'URL', userOnly: true },

  commit: { kind: 'switch', userOnly: true },
  ascii: { kind: 'switch' },
  lang: { kind: 'choice', value: 'en|ko', choices: ['en', 'ko'] },
} as const satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;
export const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

export const keyOf = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const flagOf = (name: string): string => `--${keyOf(name)}`;
export const variableOf = (name: string): string => `AGENTFORGE_${keyOf(name).replaceAll('-', '_').toUpperCase()}`;

/** What `resume` may change. The rest, which defines the goal and how it is judged, is frozen with the run. */
export const RESUMABLE_OPTIONS: readonly OptionName[] = [
  'maxIterations',
  'backend',
  'workerBackend',
  'evalBackend',
  'workerModel',
  'evalModel',
  'baseUrl',
  'apiKeyEnv',
  'checkTimeout',
  'allow',
  'allowRead',
  'allowHost',
  'passEnv',
  'allowMcp',
  'jobs',
  'maxTime',
  'maxTokens',
  'maxCost',
  'maxWait',
  'fallback',
  'idleTimeout',
  'retryDelay',
  'ascii',
  'lang',
];
