import pLimit from 'p-limit';
import type { Command } from '../../sandbox/processes.ts';
import type { Backend, Connection, RoleSetup } from '../backend.ts';
import { systemText } from '../instructions.ts';
import { confineWithCommands } from '../whole-program.ts';
import { connectAcp } from './connection.ts';

export interface AcpProgram extends Command, Pick<Backend, 'name' | 'install' | 'login'> {
  /** The folders that it keeps its own state in. */
  writes(env: NodeJS.ProcessEnv): string[];
  /** Its settings, where those are hidden. */
  reads?(env: NodeJS.ProcessEnv): string[];
  /** Runs before each start. */
  prepare?(setup: RoleSetup): Promise<void>;
  env?(setup: RoleSetup): NodeJS.ProcessEnv;
}

/** Any agent that speaks the Agent Client Protocol, inside our sandbox. */
export function acpBackend({ name, install, login, file, args, writes, reads, prepare, env }: AcpProgram): Backend {
  // Every role shares the program's state, which two first starts at once can corrupt.
  const oneAtATime = pLimit(1);
  const connect = (setup: RoleSetup): Connection => {
    const confined = confineWithCommands(setup, writes(setup.processes.env), reads?.(setup.processes.env));
    const connection = connectAcp(setup, {
      preamble: systemText(setup, 'AGENTS'),
      model: setup.model,
      payer: async () => 'provider',
      async launch() {
        await prepare?.(setup);
        return { file, args, policy: confined.policy, env: { ...confined.env, ...env?.(setup) } };
      },
    });
    return { ...connection, open: (resume) => oneAtATime(() => connection.open(resume)) };
  };
  return { name, install, login, connect, toolLagMs: 1000 };
}
