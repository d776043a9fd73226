import type { Message } from '../i18n/index.ts';
import type { AgentEnvironment, RoleSetup } from './backend.ts';

const isOnline = ({ policies }: AgentEnvironment): boolean => policies.write.network;

/** An MCP server can act elsewhere, so no reader has one, and nobody under `--offline`. */
export const usesServers = (setup: RoleSetup): boolean => setup.tools === 'all' && isOnline(setup);

export interface LeftOut {
  /** The user's servers with tools that their own settings would ask about. */
  unapproved: string[];
  /** The account's connectors that are not opened. */
  connectors?: string[];
  projectServers: string[];
  /** Hooks go by the names of their events. */
  projectHooks: string[];
  /** Of the project's, those that this CLI would run outside the sandbox. */
  unconfinedServers?: string[];
  unconfinedHooks?: string[];
  /** The events for which this CLI runs no hook when a program drives it. */
  silentHooks?: string[];
}

/** One notice for each kind of thing that the Worker goes without, with the flag that opens it. */
export function describeLeftOut(environment: AgentEnvironment, leftOut: LeftOut): Message[] {
  const { trustProject } = environment.opened;
  const servers: (keyof LeftOut)[] = [
    'unapproved',
    'connectors',
    trustProject ? 'unconfinedServers' : 'projectServers',
  ];
  const hooks: (keyof LeftOut)[] = trustProject ? ['unconfinedHooks', 'silentHooks'] : ['projectHooks'];
  return [...(isOnline(environment) ? servers : []), ...hooks].flatMap((kind): Message[] => {
    const names = leftOut[kind] ?? [];
    return names.length > 0 ? [(t) => t.agentFiles[kind](names)] : [];
  });
}
