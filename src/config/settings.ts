import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { LANGUAGES } from '../i18n/index.ts';
import { LIST_ITEMS } from './list-items.ts';
import { flagOf, keyOf, OPTIONS, type OptionName } from './options.ts';
import type { SECTIONS } from './sections.ts';
import { MAX_DURATION_MS } from './values.ts';

/** The backend that `--base-url` stands for when no other is named. */
export const CUSTOM_API = 'api';

const MINUTE = 60_000;
const name = z.string().min(1).optional();
const list = z.array(z.string().min(1)).default([]);
const off = z.boolean().default(false);
const count = z.int().positive();
const wait = z.number().min(0).max(MAX_DURATION_MS);
const duration = wait.positive();
/** A password in an address would end up in the journal. */
const address = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url))
  .optional();
const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/)
  .optional();

const roleSchema = z.strictObject({
  backend: name,
  model: name,
  effort: name,
  persona: name,
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxOutput: count.optional(),
  timeout: duration.optional(),
});
export type RoleSettings = z.output<typeof roleSchema>;

const backendSchema = z.strictObject({
  protocol: z.enum(['openai', 'anthropic', 'google', 'acp', 'command']).optional(),
  baseUrl: address,
  apiKeyEnv: variable,
  command: name,
  args: z.array(z.string()).optional(),
  terminal: z.boolean().optional(),
  writes: z.array(z.string()).optional(),
});
export type BackendDefinition = z.output<typeof backendSchema>;

/** Each dimension's weight. These suit code, where creativity counts for little. */
const CODE_SCORES = { accuracy: 0.35, completeness: 0.3, clarity: 0.1, depth: 0.1, creativity: 0.02, usability: 0.13 };
const scoresSchema = z.record(z.string(), z.number().min(0)).refine((weights) => Object.values(weights).some(Boolean));

const settingsSchema = z.strictObject({
  maxIterations: count.default(5000),
  backend: name,
  workerBackend: name,
  evalBackend: name,
  workerModel: name,
  evalModel: name,
  require: list,
  check: list,
  noCheck: off,
  checkTimeout: duration.default(30 * MINUTE),
  protect: list,
  allow: list,
  allowRead: list,
  allowHost: list,
  passEnv: list,
  allowMcp: list,
  trustProject: off,
  offline: off,
  noSandbox: off,
  maxTime: duration.optional(),
  maxTokens: count.optional(),
  maxCost: z.number().positive().optional(),
  maxWait: wait.default(360 * MINUTE),
  fallback: name,
  idleTimeout: duration.default(10 * MINUTE),
  retryDelay: wait.default(2000),
  commit: off,
  ascii: off,
  targetScore: z.number().positive().max(1).optional(),
  patience: count.default(2),
  persona: name,
  evalPersona: name,
  baseUrl: address,
  apiKeyEnv: variable,
  mode: z.enum(OPTIONS.mode.choices).default('forge'),
  jobs: count.default(4),
  setup: name,
  strategies: count.max(12).default(3),
  subStrategies: count.max(5).default(1),
  hypotheses: z.int().min(0).max(12).default(2),
  redTeam: z.enum(OPTIONS.redTeam.choices).default('balanced'),
  corrections: z.int().min(0).default(2),
  compete: list,
  strongerModel: name,
  stages: count.default(3),
  focus: z.enum(OPTIONS.focus.choices).default('quality'),
  preview: name,
  previewUrl: address,
  previewAllow: z.array(address.unwrap()).default([]),
  browser: name,
  research: off,
  arxivUrl: address.default('https://export.arxiv.org/api/query'),
  lang: z.enum(LANGUAGES).default('en'),
  roles: z.record(z.string(), roleSchema).default({}),
  scores: scoresSchema.default(CODE_SCORES),
  backends: z.record(z.string(), backendSchema).default({}),
} satisfies Record<OptionName | keyof typeof SECTIONS, z.ZodType>);

/** A run's settings, with durations in milliseconds. */
export type Settings = z.output<typeof settingsSchema>;

/** The settings from one source: flags, the environment, a file or a program. */
export type SettingsLayer = Partial<Settings>;

function refuseContradictions({
  check,
  noCheck,
  offline,
  allowHost,
  noSandbox,
  research,
  preview,
  previewUrl,
  previewAllow,
}: Settings): void {
  const conflicts: [boolean, string, string][] = [
    [noCheck && check.length > 0, '--check', '--no-check'],
    [offline && noSandbox, '--offline', '--no-sandbox'],
    [offline && allowHost.length > 0, '--offline', '--allow-host'],
    [offline && research, '--offline', '--research'],
    // A server with no network cannot be reached by the browser either.
    [offline && previewUrl !== undefined, '--offline', '--preview-url'],
    [offline && previewAllow.length > 0, '--offline', '--preview-allow'],
  ];
  for (const [clash, first, second] of conflicts)
    if (clash) throw new UsageError((t) => t.settings.conflict(first, second));

  if (previewUrl === undefined) {
    if (preview !== undefined && !/\.html?$/i.test(preview)) throw new UsageError((t) => t.preview.needsUrl(preview));
    return;
  }
  if (preview === undefined) throw new UsageError((t) => t.usage.missingOperand('--preview CMD --preview-url URL'));
  if (!/^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(previewUrl).hostname))
    throw new UsageError((t) => t.preview.notLocal(previewUrl));
}

export function validateSettings(candidate: unknown): Settings {
  const { data: settings, error } = settingsSchema.safeParse(candidate, { reportInput: true });
  if (!settings) {
    const [issue] = error.issues;
    if (issue?.code === 'unrecognized_keys')
      throw new UsageError((t) => t.settings.unknownOption(issue.keys.join(', ')));
    const path = issue?.path.join('.') ?? '';
    // What was given in place of an address or a variable's name may well be a key.
    const value = /url|env/i.test(path) ? '' : JSON.stringify(issue?.input);
    throw new UsageError((t) => t.settings.outOfRange(path in OPTIONS ? flagOf(path) : keyOf(path), value));
  }
  refuseContradictions(settings);
  // A program's settings have not been through `parseValue`.
  return {
    ...settings,
    allowHost: settings.allowHost.map((host) => LIST_ITEMS.host(host, flagOf('allowHost'))),
    passEnv: settings.passEnv.map((name) => LIST_ITEMS.variable(name, flagOf('passEnv'))),
  };
}

/** A stored run's settings, for reading it. A value that is no longer valid, such as a concealed one, gives way to its default. */
export const readStoredSettings = (stored: Record<string, unknown>): Settings =>
  Object.fromEntries(
    Object.entries(settingsSchema.shape).map(([name, schema]) => [
      name,
      schema.safeParse(stored[name]).data ?? schema.parse(undefined),
    ]),
  ) as Settings;

const ROLE_KEYS = [
  ['workerBackend', 'workerModel'],
  ['evalBackend', 'evalModel'],
] as const;

/** Lays one source over those below it, dropping what the upper one makes meaningless. */
export function overlay(below: SettingsLayer, layer: SettingsLayer): SettingsLayer {
  const lower = {
    ...below,
    workerBackend: below.workerBackend ?? below.backend,
    evalBackend: below.evalBackend ?? below.backend,
  };
  const upper: SettingsLayer = Object.fromEntries(Object.entries(layer).filter(([, value]) => value !== undefined));
  const merged = { ...lower, ...upper, backend: undefined };
  for (const [backend, model] of ROLE_KEYS) {
    merged[backend] = upper[backend] ?? upper.backend ?? lower[backend];
    // One vendor's model name means nothing to another's CLI.
    const before = lower[backend] ?? lower.workerBackend;
    if (before && (merged[backend] ?? merged.workerBackend) !== before) merged[model] = upper[model];
  }
  for (const [role, own] of Object.entries(lower.roles ?? {})) {
    const over = upper.roles?.[role];
    merged.roles = { ...merged.roles, [role]: { ...own, ...(over?.backend && { model: undefined }), ...over } };
  }
  // An address and a key are named for one backend, and a key for one address. Neither may drift to another.
  const switched = ROLE_KEYS.some(
    ([backend]) => merged[backend] !== lower[backend] && (lower[backend] ?? !lower.baseUrl),
  );
  if (switched) merged.baseUrl = upper.baseUrl;
  if (switched || merged.baseUrl !== lower.baseUrl) merged.apiKeyEnv = upper.apiKeyEnv;
  if (/\.html?$/i.test(upper.preview ?? '')) merged.previewUrl = upper.previewUrl;
  if (upper.offline) merged.allowHost = upper.allowHost;
  if (upper.check?.length) merged.noCheck = upper.noCheck;
  if (upper.noCheck) merged.check = upper.check;
  return merged;
}
