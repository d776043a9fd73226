import { formatList, shellWord } from '../format.ts';

export const allowMcpFlags = (names: string[]): string =>
  names.map((name) => `--allow-mcp ${shellWord(name)}`).join(' ');

export const agentFiles = {
  badSettings: (path: string, reason: string) =>
    `Cannot read the settings in ${path}: ${reason}\nCorrect the file and start a new run.`,
  damagedCopy: (path: string, reason: string) =>
    `Cannot read ${path}, this run's copy of the project's rules: ${reason}\nStart a new run.`,
  unapproved: (names: string[]) =>
    `The Worker goes without the MCP tools that your own settings would ask about. To open a server: ${allowMcpFlags(names)}`,
  connectors: (names: string[]) =>
    `The Worker goes without your account's connectors. To open them: ${allowMcpFlags(names)}`,
  projectServers: (names: string[]) =>
    `The project's own MCP servers are left out: ${formatList(names)}. A run with --trust-project starts them, confined.`,
  projectHooks: (events: string[]) =>
    `The project's own hooks are left out: ${formatList(events)}. A run with --trust-project runs them, confined.`,
  unconfinedServers: (names: string[]) =>
    `The project's remote MCP servers are left out, since this CLI reaches them from outside the sandbox. To open one all the same: ${allowMcpFlags(names)}`,
  silentHooks: (events: string[]) =>
    `This CLI does not run these hooks of the project's when a program drives it: ${formatList(events)}. Use --check for what has to run after the Worker's edits.`,
  unconfinedHooks: (events: string[]) =>
    `The project's hooks that are not commands are left out, since this CLI runs them outside the sandbox: ${formatList(events)}. Rewrite one as a command hook to have it run.`,
};
