import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheHome, configHome, dataHome, stateHome } from '../config/paths.ts';
import { runToEnd } from '../sandbox/capture.ts';
import { acpBackend } from './acp/index.ts';
import { findProgram } from './cli-process.ts';

const FIRST_START_MS = 30_000;
const READING = { '*': 'deny', read: 'allow', glob: 'allow', grep: 'allow', external_directory: 'allow' };
const WORKING = { question: 'deny', external_directory: 'allow' };

export const opencode = acpBackend({
  name: 'opencode',
  install: 'npm install -g opencode-ai',
  login: 'opencode auth login',
  file: 'opencode',
  args: ['acp'],
  writes: (env) => [dataHome, stateHome, cacheHome].map((home) => join(home(env), 'opencode')),
  reads: (env) => [join(configHome(env), 'opencode')],
  // On its very first start it writes into its config folder, which the sandbox keeps read-only. So that start is made here, with no agent.
  async prepare({ processes, promptFolder }) {
    if (existsSync(join(configHome(processes.env), 'opencode', '.gitignore'))) return;
    const launch = {
      file: await findProgram('opencode', processes),
      args: ['debug', 'config'],
      cwd: promptFolder,
      env: { OPENCODE_DISABLE_PROJECT_CONFIG: '1' },
    };
    await runToEnd(processes, launch, { timeoutMs: FIRST_START_MS });
  },
  env: ({ tools, research }) => ({
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_PERMISSION: JSON.stringify(
      tools === 'all' ? WORKING : { ...READING, websearch: research ? 'allow' : 'deny' },
    ),
  }),
});
