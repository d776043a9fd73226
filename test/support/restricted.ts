import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { CHECKOUT, LAUNCHER, writeFiles } from './machine.ts';

interface Place {
  dir: string;
  env: NodeJS.ProcessEnv;
}

/** Runs a shell script in which permissions bind even root, with more `mounts` of bwrap's. `agentforge` is the built CLI. */
export const restricted = ({ dir, env }: Place, script: string, mounts: string[] = []) =>
  execFileSync(
    'bwrap',
    [
      '--dev-bind',
      '/',
      '/',
      '--cap-drop',
      'ALL',
      ...mounts,
      'sh',
      '-ec',
      `agentforge() { node "$LAUNCHER" "$@"; }\n${script}`,
    ],
    { cwd: dir, env: { ...env, LAUNCHER, LIBRARY: join(CHECKOUT, 'dist/index.js') }, encoding: 'utf8' },
  ).trim();

/** A shell command for a run with one lane, whose Worker runs `work` there. It prints the run's events as JSON lines. */
export function runWithLane({ root }: { root: string }, work: string) {
  writeFiles(root, {
    'lane.mjs': `import { execSync } from 'node:child_process';
      const { forge } = await import(process.env.LIBRARY);
      const reply = ({ role, dir }) => {
        if (role === 'strategist') return JSON.stringify({ strategies: [{ name: 'a', approach: 'Go.', variants: [] }] });
        if (role === 'worker' && dir !== process.cwd())
          execSync(${JSON.stringify(work)}, { cwd: dir, env: { ...process.env, RUN_PID: process.pid } });
        return 'DONE';
      };
      const open = (setup) => async () => ({ id: '', payer: 'key', close: async () => {}, turn: async () => reply(setup) });
      await forge({
        goal: 'Do it',
        backends: [{ name: 'fake', connect: (setup) => ({ open: open(setup) }) }],
        settings: { backend: 'fake', noSandbox: true, mode: 'deepthink', hypotheses: 0, redTeam: 'off' },
        onEvent: (event) => console.log(JSON.stringify(event)),
      });`,
  });
  return `node ${root}/lane.mjs`;
}
