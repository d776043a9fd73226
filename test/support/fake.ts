import { execSync } from 'node:child_process';
import { type Backend, forge, resume } from '../../src/index.ts';
import { scores } from '../fixtures/model/moves.ts';
import { viewOf } from './events.ts';
import { type Files, writeFiles } from './machine.ts';
import { scratchMachine } from './scratch.ts';

export interface FakeTurn {
  prompt: string;
  /** How many turns this role has had before. */
  turn: number;
  dir: string;
  write(files: Files): void;
  sh(command: string): void;
  report(event: object): void;
}

/** A reply, or a function that acts and returns one. An object is sent as JSON. */
type Answer = string | object | ((turn: FakeTurn) => unknown);
export type FakeScript = Record<string, Answer | Answer[]>;

export const DONE = { verdict: 'DONE', reason: 'Met.', summary: 'It works.' };
export const improve = (problem: string, more = {}) => ({
  verdict: 'IMPROVE',
  findings: [{ id: 'F1', criterion: 'C1', problem }],
  ...more,
});
export const scored = (score: number, reply: object = DONE) => ({ ...reply, ...scores(score) });
export const writes = (files: Files) => (turn: FakeTurn) => turn.write(files);
export const runs = (command: string) => (turn: FakeTurn) => turn.sh(command);
/** Makes a tree that no earlier turn made. */
export const keepsEditing = ({ write, turn }: FakeTurn) => write({ 'work.txt': `version ${turn}\n` });

/** An in-process backend, for testing the loop's own logic. A role's last answer repeats. */
export function fakeBackend(script: FakeScript, name = 'fake') {
  const calls: { role: string; prompt: string; conversation: string; setup: any }[] = [];
  let conversations = 0;
  const backend: Backend = {
    name,
    reportsCost: true,
    enforcesOffline: true,
    connect: (setup) => ({
      async open(id = `conversation-${++conversations}`) {
        const { role, dir, processes } = setup;
        const turn = async (prompt: string, report) => {
          const turn = calls.filter((call) => call.role === role).length;
          calls.push({ role, prompt, conversation: id, setup });
          const answers = [script[role] ?? ''].flat();
          const answer = answers[turn] ?? answers.at(-1);
          const sh = (command: string) => void execSync(command, { cwd: dir, env: processes.env, stdio: 'pipe' });
          const reply =
            typeof answer === 'function'
              ? await answer({ prompt, turn, dir, sh, report, write: (files) => writeFiles(dir, files) })
              : answer;
          return typeof reply === 'object' ? JSON.stringify(reply) : (reply ?? 'Finished.');
        };
        return { id, payer: 'key', turn, close: async () => {} };
      },
    }),
  };
  const callsTo = (role: string) => calls.filter((call) => call.role === role);
  return { backend, callsTo, prompts: (role: string) => callsTo(role).map(({ prompt }) => prompt) };
}

/** Real git, real checks and the real sandbox around a fake backend. `files: null` leaves the folder bare. */
export function setUpFake(script: FakeScript, files: Files | null = {}, defaults = {}) {
  const machine = scratchMachine({ clis: [] });
  if (files) machine.commit(files);
  const fake = fakeBackend({ evaluator: DONE, ...script });

  const call = async (operation, settings, { onEvent, ...options }: any) => {
    const events: any[] = [];
    const listen = (event) => {
      events.push(event);
      onEvent?.(event);
    };
    await operation({
      dir: machine.dir,
      env: machine.env,
      backends: [fake.backend],
      onEvent: listen,
      settings,
      ...options,
    });
    return viewOf(events);
  };
  return {
    ...machine,
    ...fake,
    project: { dir: machine.dir, env: machine.env },
    run: (settings = {}, options = {}) =>
      call(forge, { backend: 'fake', retryDelay: 1, ...defaults, ...settings }, { goal: 'Make it work', ...options }),
    resume: (settings = {}, options = {}) => call(resume, settings, options),
  };
}

/** `setUpFake` with the sandbox off, for the fast set, which runs without bubblewrap. */
export const setUpUnconfined = (script: FakeScript, files?: Files | null) =>
  setUpFake(script, files, { noSandbox: true });
