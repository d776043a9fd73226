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

const linkSchema = z.object({ type: z.literal('link'), source: z.string() });

function extensionServers(env: NodeJS.ProcessEnv): string[] {
  const folder = join(geminiHome(env), 'extensions');
  const readJson = (...path: string[]): unknown => parseJson(readIfPresent(join(...path)));
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const link = linkSchema.safeParse(readJson(folder, name, '.gemini-extension-install.json')).data;
    return Object.keys(
      extensionSchema.parse(readJson(link?.source ?? join(folder, name), 'gemini-extension.json')).mcpServers,
    );
  });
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

/** Nobody is there to be asked, and a rule about a server's tool can only take all of that tool away. */
const meansRefusal = ({ decision, argsPattern, mcpName }: Rule): boolean =>
  decision === 'ask_user' || (argsPattern !== undefined && (decision === 'allow' || mcpName !== undefined));

/**
 * The Worker's mode would approve every tool. These rules rank among the user's own, so that theirs decide. Each names
 * one server: over ACP, gemini heeds a server's name as it lists the tools, and not when one is called.
 */
export function serverPolicy(setup: RoleSetup): string {
  const { opened, processes } = setup;
  const denial = (mcpName: string, priority: number): Rule => ({ toolName: '*', mcpName, decision: 'deny', priority });
  if (!usesServers(setup)) return renderPolicy([denial('*', TOP_PRIORITY)]);
  const open = [...opened.allowMcp, ...Object.keys(opened.trustProject ? projectServers(setup) : {})];
  const refusals = userRules(processes.env).filter(meansRefusal);
  return renderPolicy(
    [...Object.keys(readUserSettings(processes.env).mcpServers), ...extensionServers(processes.env)]
      .filter((name) => !open.includes(name))
      .flatMap((name) => [
        denial(name, 0),
        ...refusals
          .filter((rule) => reach(rule, name))
          .map(({ toolName, priority }) => ({ ...denial(name, Math.min(priority + 1, TOP_PRIORITY)), toolName })),
      ]),
  );
}

/** Over ACP, gemini runs no hook for these. */
const SILENT_EVENTS = ['BeforeTool', 'AfterTool', 'SessionStart', 'SessionEnd'];

export function geminiLeftOut(environment: AgentEnvironment): Message[] {
  const { closed, partly } = userServers(environment);
  const projectHooks = Object.keys(mergeHooks(readProjectSettings(environment).map(({ hooks }) => hooks)));
  return describeLeftOut(environment, {
    unapproved: [...closed, ...partly],
    projectServers: Object.keys(projectServers(environment)),
    projectHooks,
    silentHooks: SILENT_EVENTS.filter((event) => projectHooks.includes(event)),
  });
}
