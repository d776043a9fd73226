import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { type Script, startModel } from '../fixtures/model/server.ts';
import { createMachine, type Files, LAUNCHER } from './machine.ts';
import { startInTerminal } from './terminal.ts';

type MachineOptions = Parameters<typeof createMachine>[0];

export function scratchMachine(options?: MachineOptions) {
  const machine = createMachine(options);
  onTestFinished(async () => {
    // No test may leave a process behind, however it ended.
    await vi.waitUntil(() => machine.survivors().length === 0, { timeout: 10_000 });
    machine.remove();
  });
  return machine;
}

export const parseEvents = (stdout: string) =>
  stdout.split('\n').flatMap((line) => (line === '' ? [] : JSON.parse(line)));

/** A committed project, the scripted model, and the built CLI to run on them. `files: null` leaves the folder bare. */
export async function setUp(script: Script = {}, files: Files | null = {}, options: MachineOptions = {}) {
  const model = await startModel(script);
  onTestFinished(model.close);
  const machine = scratchMachine({ modelUrl: model.url, ...options });
  if (files) machine.commit(files);

  const cli = (args: string[], more = {}) => {
    const child = execa(process.execPath, [LAUNCHER, ...args], {
      cwd: machine.dir,
      env: machine.env,
      extendEnv: false,
      reject: false,
      input: '',
      ...more,
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  };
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

export function viewOf(events: any[]) {
  const of = (type: string) => events.filter((event) => event.type === type);
  return {
    events,
    of,
    ended: events.at(-1),
    verdicts: of('verdict').map(({ verdict }) => verdict),
    notices: of('notice')
      .map(({ text }) => text)
      .join('\n'),
  };
}
