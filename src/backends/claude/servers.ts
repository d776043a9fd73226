import { join } from 'node:path';
import * as z from 'zod';
import { homeOf } from '../../config/paths.ts';
import type { Message } from '../../i18n/index.ts';
import { claudeHome } from '../../sandbox/locations.ts';
import { parseJson } from '../../text/parse-json.ts';
import type { Payer } from '../../values.ts';
import type { AgentEnvironment, RoleSetup } from '../backend.ts';
import { describeLeftOut, usesServers } from '../left-out.ts';
import { mergeNamed, namesSchema, projectSettings, readIfPresent, userSettings } from '../settings-files.ts';
import { projectHooks, readProjectSettings } from './project.ts';

const serversSchema = z
  .record(z.string(), z.looseObject({ command: z.string().optional(), type: z.string().optional() }))
  .default({});
type Servers = z.infer<typeof serversSchema>;

const stateSchema = z
  .object({
    mcpServers: serversSchema,
    projects: z
      .record(z.string(), z.object({ mcpServers: serversSchema, disabledMcpServers: namesSchema }))
      .default({}),
    claudeAiMcpEverConnected: namesSchema.catch([]),
  })
  .catch({ mcpServers: {}, projects: {}, claudeAiMcpEverConnected: [] });
const settingsSchema = z.object({
  permissions: z.object({ allow: namesSchema, defaultMode: z.string().optional() }).prefault({}),
  enabledPlugins: z.record(z.string(), z.unknown()).default({}),
});
const installedSchema = z
  .object({ plugins: z.record(z.string(), z.array(z.object({ installPath: z.string() }))) })
  .catch({ plugins: {} });
const namedSchema = z.record(z.string(), z.unknown()).catch({});

/** For files that claude writes. One that is missing or damaged holds nothing. */
const readState = <T>(path: string, schema: z.ZodType<T>): T => schema.parse(parseJson(readIfPresent(path)));

const prefixOf = (server: string): string => `mcp__${server.replace(/[^\w-]/g, '_')}__`;
const isConnector = (server: string): boolean => prefixOf(server).startsWith('mcp__claude_ai_');

function pluginServers(env: NodeJS.ProcessEnv, enabled: Record<string, unknown>): string[] {
  const { plugins } = readState(join(claudeHome(env), 'plugins/installed_plugins.json'), installedSchema);
  return Object.entries(plugins).flatMap(([id, [plugin]]) => {
    if (!plugin || !enabled[id]) return [];
    const own = readState(join(plugin.installPath, '.mcp.json'), namedSchema);
    const manifest = readState(join(plugin.installPath, '.claude-plugin/plugin.json'), namedSchema);
    const servers = { ...namedSchema.parse(own.mcpServers ?? own), ...namedSchema.parse(manifest.mcpServers) };
    return Object.keys(servers).map((name) => `plugin:${id.split('@')[0]}:${name}`);
  });
}

interface UserServers {
  /** Those of which the user's settings approve no tool, and those of which they approve only some. */
  closed: string[];
  partly: string[];
  connectors: string[];
  approvesAll: boolean;
}

function userServers({ processes: { env }, root, dir, opened }: AgentEnvironment): UserServers {
  const state = readState(join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'), stateSchema);
  const { permissions, enabledPlugins } = userSettings(join(claudeHome(env), 'settings.json'), settingsSchema);
  const local = [root, dir].flatMap((folder) => state.projects[folder] ?? []);
  const settled = [...opened.allowMcp, ...local.flatMap(({ disabledMcpServers }) => disabledMcpServers)].map(prefixOf);
  const isUnsettled = (name: string): boolean => !settled.includes(prefixOf(name));
  const approvesAll = permissions.defaultMode === 'bypassPermissions';
  const isApproved = (name: string): boolean =>
    approvesAll || permissions.allow.some((rule) => [`${rule}__`, rule.replace(/\*$/, '')].includes(prefixOf(name)));
  const hasRule = (name: string): boolean => permissions.allow.some((rule) => rule.startsWith(prefixOf(name)));

  const configured = Object.keys(mergeNamed([state, ...local].map(({ mcpServers }) => mcpServers)));
  const asking = [...configured, ...pluginServers(env, enabledPlugins)].filter(
    (name) => isUnsettled(name) && !isApproved(name),
  );
  return {
    closed: asking.filter((name) => !hasRule(name)),
    partly: asking.filter(hasRule),
    connectors: state.claudeAiMcpEverConnected.filter(isUnsettled),
    approvesAll,
  };
}

/** The shell prefix confines a server that is a command. A remote one is reached by claude itself. */
export function projectServers(environment: AgentEnvironment): {
  all: string[];
  started: Servers;
  unconfined: string[];
} {
  const { opened, sandbox } = environment;
  const disabled = readProjectSettings(environment).flatMap(({ disabledMcpjsonServers }) => disabledMcpjsonServers);
  const files = projectSettings(environment, '.mcp.json', z.object({ mcpServers: serversSchema }));
  const servers = Object.entries(mergeNamed(files.map(({ mcpServers }) => mcpServers))).filter(
    ([name]) => !disabled.includes(name),
  );
  const unconfined = servers.flatMap(([name, { command, type = 'stdio' }]) =>
    (command && type === 'stdio') || !sandbox.enabled || opened.allowMcp.includes(name) ? [] : name,
  );
  const started = servers.filter(([name]) => opened.trustProject && !unconfined.includes(name));
  return { all: servers.map(([name]) => name), started: Object.fromEntries(started), unconfined };
}

/** A server whose tools would all be refused is not started, which also keeps their descriptions from the model. */
export function serverSettings(setup: RoleSetup): object {
  const { closed, connectors } = userServers(setup);
  const { started } = projectServers(setup);
  const opensConnector = setup.opened.allowMcp.some(isConnector);
  const denied = [...closed.filter((name) => !(name in started)), ...(opensConnector ? connectors : [])];
  return {
    deniedMcpServers: denied.map((serverName) => ({ serverName })),
    ...(!opensConnector && { disableClaudeAiConnectors: true }),
  };
}

/** Decides on an MCP tool by its name, or leaves that to the user's rules. */
export type ServerGate = (tool: string) => 'allow' | 'deny' | undefined;

export function serverGate(setup: RoleSetup): ServerGate {
  if (!usesServers(setup)) return () => 'deny';
  const opened = [...setup.opened.allowMcp, ...Object.keys(projectServers(setup).started)].map(prefixOf);
  const { approvesAll } = userServers(setup);
  return (tool) => {
    if (opened.some((prefix) => tool.startsWith(prefix))) return 'allow';
    if (tool.startsWith('mcp__claude_ai_')) return 'deny';
    return approvesAll ? 'allow' : undefined;
  };
}

export function claudeLeftOut(environment: AgentEnvironment, payer?: Payer): Message[] {
  const { closed, partly, connectors } = userServers(environment);
  const [servers, hooks] = [projectServers(environment), projectHooks(environment)];
  return describeLeftOut(environment, {
    unapproved: [...closed, ...partly],
    connectors: payer === 'subscription' ? connectors : [],
    projectServers: servers.all,
    projectHooks: Object.keys(hooks.all),
    unconfinedServers: servers.unconfined,
    unconfinedHooks: Object.keys(hooks.unconfined),
  });
}
