import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { type Script, startModel } from '../fixtures/model/server.ts';
import { parseEvents, viewOf } from './events.ts';
import { type Files, LAUNCHER, type Machine } from './machine.ts';
import { type MachineOptions, scratchMachine } from './scratch.ts';
import { startInTerminal } from './terminal.ts';

/** Runs the built CLI in a machine's project. */
export const cliOn =
  ({ dir, env }: Machine) =>
  (args: string[], more = {}) => {
    const child = execa(process.execPath, [LAUNCHER, ...args], {
      cwd: dir,
      env,
      extendEnv: false,
      reject: false,
      input: '',
      ...more,
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  };

/** A committed project, the scripted model, and the built CLI to run on them. `files: null` leaves the folder bare. */
export async function setUp(script: Script = {}, files: Files | null = {}, options: MachineOptions = {}) {
  const model = await startModel(script);
  onTestFinished(model.close);
  const machine = scratchMachine({ modelUrl: model.url, ...options });
  if (files) machine.commit(files);

  const cli = cliOn(machine);
  const run = async (args: string[], more = {}) => {
    const { exitCode, stdout, stderr } = await cli(['--json', ...args], more);
    const events = parseEvents(stdout);
    return { exitCode, stderr, ...viewOf(events) };
  };
  const terminal = (args: string[], options?: Parameters<typeof startInTerminal>[2]) => {
    const started = startInTerminal(machine, args, options);
    onTestFinished(started.close);
    return started;
  };
  return { ...machine, model, cli, run, terminal };
}
