import * as z from 'zod';
import type { RoleSetup } from '../backend.ts';
import { usesServers } from '../left-out.ts';
import { mergeHooks } from '../settings-files.ts';
import { liveSkills } from './project.ts';
import { projectServers, userServers } from './servers.ts';
import { readProjectSettings, readUserSettings } from './settings.ts';

const programSchema = z.object({ command: z.string(), args: z.array(z.string()).default([]) });

/** Started by our `bash`, a project's server gets no more than a command does. */
function throughShell([name, server]: [string, object]): [string, object] {
  const program = programSchema.safeParse(server).data;
  const args = program && ['-c', 'exec "$0" "$@"', program.command, ...program.args];
  return [name, args ? { ...server, command: 'bash', args } : server];
}

/** The user's settings, less the servers that are closed, and with what is taken from the project's frozen ones. */
export function privateSettings(setup: RoleSetup): object {
  const user = readUserSettings(setup.processes.env);
  if (setup.tools !== 'all') return { ...user, mcpServers: {} };
  const project = readProjectSettings(setup);
  const { trustProject } = setup.opened;
  const trusted = Object.fromEntries(Object.entries(trustProject ? projectServers(setup) : {}).map(throughShell));
  const closed = userServers(setup).closed.filter((name) => !(name in trusted));
  const kept = Object.entries({ ...user.mcpServers, ...trusted }).filter(
    ([name]) => usesServers(setup) && !closed.includes(name),
  );
  return {
    ...user,
    mcpServers: Object.fromEntries(kept),
    // An extension's servers can be kept out only by name.
    mcp: { ...user.mcp, excluded: [...[user, ...project].flatMap(({ mcp }) => mcp.excluded), ...closed] },
    skills: { ...user.skills, disabled: [...user.skills.disabled, ...liveSkills(setup)] },
    hooks: mergeHooks([user, ...(trustProject ? project : [])].map(({ hooks }) => hooks)),
  };
}
