import { join } from 'node:path';
import * as z from 'zod';
import type { Message } from '../../i18n/index.ts';
import { codexHome } from '../../sandbox/locations.ts';
import type { Payer } from '../../values.ts';
import type { AgentEnvironment, RoleSetup } from '../backend.ts';
import { describeLeftOut, usesServers } from '../left-out.ts';
import { mergeNamed, projectSettings, userSettings } from '../settings-files.ts';
import { asCommand } from './confine.ts';
import { projectHooks } from './project.ts';

/** The server through which codex offers all of an account's apps. */
const APPS = 'codex_apps';

const serverSchema = z.looseObject({
  enabled: z.boolean().nullish(),
  command: z.string().nullish(),
  args: z.array(z.string()).nullish(),
  cwd: z.string().nullish(),
  default_tools_approval_mode: z.string().nullish(),
  enabled_tools: z.array(z.string()).nullish(),
  disabled_tools: z.array(z.string()).nullish(),
  tools: z.record(z.string(), z.looseObject({ approval_mode: z.string().nullish() })).nullish(),
});
type Server = z.infer<typeof serverSchema>;

export const userConfigSchema = z.object({
  mcp_servers: z.record(z.string(), serverSchema).nullish(),
  plugins: z.record(z.string(), z.object({ enabled: z.boolean().nullish() })).nullish(),
  apps: z.record(z.string(), z.unknown()).nullish(),
  skills: z.object({ config: z.array(z.unknown()).nullish() }).nullish(),
  approval_policy: z.unknown().optional(),
  sandbox_mode: z.string().nullish(),
  shell_environment_policy: z.object({ exclude: z.array(z.string()).nullish() }).nullish(),
  developer_instructions: z.string().nullish(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

const approvesAll = (user: UserConfig): boolean =>
  user.approval_policy === 'never' && user.sandbox_mode === 'danger-full-access';

const toolsOf = ({ tools }: Server, approved: boolean): string[] =>
  Object.entries(tools ?? {}).flatMap(([name, { approval_mode: mode }]) =>
    mode && (mode === 'approve') === approved ? name : [],
  );

/** What narrows a server to the tools that are approved. With full access, codex would run the others unasked too. */
function narrowing(server: Server): Server | undefined {
  if (server.default_tools_approval_mode === 'approve') {
    const asking = toolsOf(server, false);
    return asking.length > 0 ? { disabled_tools: [...(server.disabled_tools ?? []), ...asking] } : undefined;
  }
  const approved = toolsOf(server, true).filter((name) => server.enabled_tools?.includes(name) ?? true);
  return approved.length > 0 ? { enabled_tools: approved } : { enabled: false };
}

const approving = ({ tools }: Server): Server => ({
  default_tools_approval_mode: 'approve',
  tools: Object.fromEntries(Object.entries(tools ?? {}).map(([name]) => [name, { approval_mode: 'approve' }])),
});

const enabledOf = <T extends { enabled?: boolean | null }>(all: Record<string, T> | null | undefined): [string, T][] =>
  Object.entries(all ?? {}).filter(([, { enabled }]) => enabled !== false);

const projectServers = (environment: AgentEnvironment): [string, Server][] =>
  enabledOf(
    mergeNamed(
      projectSettings(environment, '.codex/config.toml', userConfigSchema.pick({ mcp_servers: true })).map(
        ({ mcp_servers }) => mcp_servers ?? {},
      ),
    ),
  );

/** A plugin can bring servers and apps of its own, so it is opened by its name as a whole. */
const closedPlugins = ({ opened }: AgentEnvironment, user: UserConfig): string[] =>
  enabledOf(user.plugins).flatMap(([name]) => (opened.allowMcp.includes(name) ? [] : name));

const openedApps = ({ opened }: AgentEnvironment, user: UserConfig): string[] =>
  opened.allowMcp.filter((name) => name in (user.apps ?? {}) || /^(connector|asdk_app)_/.test(name));

const disabled = (names: string[]): Record<string, object> =>
  Object.fromEntries(names.map((name) => [name, { enabled: false }]));

/** The part of a thread's settings that decides on MCP servers, plugins and apps. */
export function serverConfig(setup: RoleSetup, user: UserConfig): { features: object } & Record<string, object> {
  const { opened, dir } = setup;
  const usersOwn = enabledOf(user.mcp_servers);
  if (!usesServers(setup))
    return { features: { apps: false, plugins: false }, mcp_servers: disabled(usersOwn.map(([name]) => name)) };

  // A thread may start in a stand-in for the project's folder.
  const placed = ({ command, cwd }: Server): Server => (command && !cwd ? { cwd: dir } : {});
  const confined = ({ command, args }: Server): Server => {
    const program = command ? asCommand(setup, { file: command, args: args ?? [] }) : undefined;
    return program ? { command: program.file, args: program.args } : {};
  };
  const isOpen = (name: string): boolean => opened.allowMcp.includes(name) || approvesAll(user);
  // codex merges two servers of one name, which would hand the user's keys to the project's command.
  const trusted = opened.trustProject ? projectServers(setup).filter(([name]) => !user.mcp_servers?.[name]) : [];
  const servers = [
    ...usersOwn.map(([name, server]) => [
      name,
      { ...placed(server), ...(isOpen(name) ? approving(server) : narrowing(server)) },
    ]),
    ...trusted.map(([name, server]) => [
      name,
      { ...server, ...placed(server), ...confined(server), ...approving(server) },
    ]),
  ];

  const [closed, apps] = [closedPlugins(setup, user), openedApps(setup, user)];
  const opensAllApps = opened.allowMcp.includes(APPS);
  const open = { enabled: true, default_tools_approval_mode: 'approve' };
  return {
    features: {
      ...(!opensAllApps && apps.length === 0 && { apps: false }),
      ...(closed.length === enabledOf(user.plugins).length && { plugins: false }),
    },
    mcp_servers: Object.fromEntries(servers),
    plugins: disabled(closed),
    apps: {
      ...(opensAllApps ? { _default: open } : disabled(['_default', ...Object.keys(user.apps ?? {})])),
      ...Object.fromEntries(apps.map((name) => [name, open])),
    },
  };
}

export function codexLeftOut(environment: AgentEnvironment, payer?: Payer): Message[] {
  const { opened, processes } = environment;
  const user = userSettings(join(codexHome(processes.env), 'config.toml'), userConfigSchema);
  const narrowed = enabledOf(user.mcp_servers).flatMap(([name, server]) =>
    opened.allowMcp.includes(name) || approvesAll(user) || !narrowing(server) ? [] : name,
  );
  const opensApps = opened.allowMcp.includes(APPS) || openedApps(environment, user).length > 0;
  return describeLeftOut(environment, {
    unapproved: [...narrowed, ...closedPlugins(environment, user)],
    connectors: payer === 'subscription' && !opensApps ? [APPS] : [],
    projectServers: projectServers(environment).map(([name]) => name),
    projectHooks: Object.keys(projectHooks(environment)),
  });
}
