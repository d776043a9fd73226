import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Message } from '../../i18n/index.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import { parseJson } from '../../text/parse-json.ts';
import type { AgentEnvironment, RoleSetup } from '../backend.ts';
import { describeLeftOut, usesServers } from '../left-out.ts';
import { mergeHooks, mergeNamed, readIfPresent } from '../settings-files.ts';
import { type Rule, renderPolicy, TOP_PRIORITY, userRules } from './policy.ts';
import { type GeminiSettings, readProjectSettings, readUserSettings, serversSchema } from './settings.ts';

const extensionSchema = z.object({ mcpServers: serversSchema }).catch({ mcpServers: {} });

function extensionServers(env: NodeJS.ProcessEnv): string[] {
  const folder = join(geminiHome(env), 'extensions');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) =>
    Object.keys(
      extensionSchema.parse(parseJson(readIfPresent(join(folder, name, 'gemini-extension.json')))).mcpServers,
    ),
  );
}

/** How many of a server's tools a rule is about. */
function reach({ toolName, mcpName }: Pick<Rule, 'toolName' | 'mcpName'>, server: string): 'all' | 'some' | undefined {
  if (mcpName !== undefined && mcpName !== '*' && mcpName !== server) return undefined;
  const names = [toolName].flat();
  if (names.some((name) => ['*', 'mcp_*', `mcp_${server}_*`].includes(name))) return 'all';
  return mcpName !== undefined || names.some((name) => name.startsWith(`mcp_${server}_`)) ? 'some' : undefined;
}

/** Of the user's servers, those with no approved tool, and those with only some. */
export function userServers(environment: AgentEnvironment): Record<'closed' | 'partly', string[]> {
  const { env } = environment.processes;
  const { mcpServers, mcp, tools } = readUserSettings(env);
  const rules = userRules(env);
  const allowing = [
    ...rules.filter(({ decision }) => decision === 'allow'),
    ...(tools.allowed ?? []).map((toolName) => ({ toolName })),
  ];
  const isListed = (name: string): boolean => mcp.allowed?.includes(name) ?? false;
  const isApproved = (name: string): boolean =>
    mcpServers[name]?.trust === true || isListed(name) || allowing.some((rule) => reach(rule, name) === 'all');
  const hasRule = (name: string): boolean => allowing.some((rule) => reach(rule, name));
  const asking = [...new Set([...Object.keys(mcpServers), ...extensionServers(env)])]
    .filter((name) => !mcp.excluded.includes(name) && (!mcp.allowed?.length || isListed(name)))
    .filter((name) => !environment.opened.allowMcp.includes(name) && !isApproved(name));
  return { closed: asking.filter((name) => !hasRule(name)), partly: asking.filter(hasRule) };
}

export const projectServers = (environment: AgentEnvironment): GeminiSettings['mcpServers'] =>
  mergeNamed(readProjectSettings(environment).map(({ mcpServers }) => mcpServers));

/** The Worker's mode would approve every tool. These rules rank among the user's own, so that theirs decide. */
export function serverPolicy(setup: RoleSetup): string {
  const { opened, processes } = setup;
  const everyTool = { toolName: '*', mcpName: '*', decision: 'deny' };
  if (!usesServers(setup)) return renderPolicy([{ ...everyTool, priority: TOP_PRIORITY }]);
  const open = [...opened.allowMcp, ...Object.keys(opened.trustProject ? projectServers(setup) : {})];
  const others = [
    ...Object.keys(readUserSettings(processes.env).mcpServers),
    ...extensionServers(processes.env),
  ].filter((name) => !open.includes(name));
  // Nobody is there to be asked.
  const refusals = userRules(processes.env)
    .filter(({ decision }) => decision === 'ask_user')
    .flatMap((rule) =>
      others
        .filter((name) => reach(rule, name))
        .map((mcpName) => ({
          ...rule,
          mcpName,
          decision: 'deny',
          priority: Math.min(rule.priority + 1, TOP_PRIORITY),
        })),
    );
  return renderPolicy([
    { ...everyTool, priority: 0 },
    ...open.map((mcpName) => ({ toolName: '*', mcpName, decision: 'allow', priority: 1 })),
    ...refusals,
  ]);
}

export function geminiLeftOut(environment: AgentEnvironment): Message[] {
  const { closed, partly } = userServers(environment);
  return describeLeftOut(environment, {
    unapproved: [...closed, ...partly],
    projectServers: Object.keys(projectServers(environment)),
    projectHooks: mergeHooks(readProjectSettings(environment).map(({ hooks }) => hooks)),
  });
}
