import type { Message } from '../i18n/index.ts';
import type { AgentEnvironment, RoleSetup } from './backend.ts';
import type { Hooks } from './settings-files.ts';

const isOnline = ({ policies }: AgentEnvironment): boolean => policies.write.network;

/** An MCP server can act elsewhere, so no reader has one, and nobody under `--offline`. */
export const usesServers = (setup: RoleSetup): boolean => setup.tools === 'all' && isOnline(setup);

export interface LeftOut {
  /** The user's servers with tools that their own settings would ask about. */
  unapproved: string[];
  /** The account's connectors that are not opened. */
  connectors?: string[];
  projectServers: string[];
  projectHooks: Hooks;
  /** Of the project's, those that this CLI would run outside the sandbox. */
  unconfinedServers?: string[];
  unconfinedHooks?: Hooks;
}

/** One notice for each kind of thing that the Worker goes without, with the flag that opens it. */
export function describeLeftOut(environment: AgentEnvironment, leftOut: LeftOut): Message[] {
  const {
    unapproved,
    connectors = [],
    projectServers,
    projectHooks,
    unconfinedServers = [],
    unconfinedHooks = {},
  } = leftOut;
  const tell = (
    key: 'unapproved' | 'connectors' | 'projectServers' | 'projectHooks' | 'unconfinedServers' | 'unconfinedHooks',
    names: string[],
  ): Message[] => (names.length > 0 ? [(t) => t.agentFiles[key](names)] : []);
  const { trustProject } = environment.opened;
  const hooks = trustProject
    ? tell('unconfinedHooks', Object.keys(unconfinedHooks))
    : tell('projectHooks', Object.keys(projectHooks));
  if (!isOnline(environment)) return hooks;
  return [
    ...tell('unapproved', unapproved),
    ...tell('connectors', connectors),
    ...(trustProject ? tell('unconfinedServers', unconfinedServers) : tell('projectServers', projectServers)),
    ...hooks,
  ];
}
