import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Backend, Report } from '../../backends/backend.ts';
import { createRepository } from '../../git/repository.ts';
import type { Catalogue } from '../../i18n/index.ts';
import type { RunOptions, RunResult } from '../../run/options.ts';
import { openSandbox } from '../../sandbox/sandbox.ts';
import { forge } from '../forge.ts';
import { SAMPLE_PROJECT, type Scene, story } from './story.ts';

/** Slow enough to follow by eye. */
const TOOL_MS = 350;
const WORD_MS = 35;

async function act({ reads, writes = {}, reply }: Scene, dir: string, report: Report): Promise<string> {
  for (const [path, content] of [...reads.map((read) => [read] as const), ...Object.entries(writes)]) {
    report({ type: 'tool.started', id: path, kind: content === undefined ? 'read' : 'edit', title: path });
    await delay(TOOL_MS);
    if (content !== undefined) await writeFile(join(dir, path), content);
    report({ type: 'tool.ended', id: path, failed: false, output: '' });
  }
  for (const text of reply.split(/(?<= )/)) {
    report({ type: 'text', text });
    await delay(WORD_MS);
  }
  return reply;
}

function scriptedBackend(t: Catalogue): Backend {
  const scenes = story(t);
  return {
    name: t.demo.backend,
    toolLagMs: 0,
    connect: ({ role, dir }) => {
      const turn = (_: string, report: Report) => {
        const remaining = scenes[role] ?? [];
        return act((remaining.length > 1 ? remaining.shift() : remaining[0]) ?? { reads: [], reply: '' }, dir, report);
      };
      return { open: async () => ({ id: role, payer: 'nobody', turn, close: async () => {} }) };
    },
  };
}

/** The real loop, checks and checkpoints on a sample project in a temporary folder, with scripted agents. */
export async function demo(t: Catalogue): Promise<{ dir: string; start(options: RunOptions): Promise<RunResult> }> {
  const root = await mkdtemp(join(tmpdir(), 'agentforge-demo-'));
  const dir = join(root, 'sample');
  await mkdir(dir);
  await Promise.all(Object.entries(SAMPLE_PROJECT).map(([path, content]) => writeFile(join(dir, path), content)));

  // None of the user's settings apply. The only code that runs is the sample's, so it can do without a sandbox.
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: join(root, 'home') };
  await createRepository(dir, env);
  const noSandbox = await openSandbox(env).then(
    () => false,
    () => true,
  );
  const backend = scriptedBackend(t);
  const settings = {
    backend: backend.name,
    maxIterations: 20,
    check: ['node --test'],
    require: [t.demo.requirement],
    noSandbox,
    lang: t.language,
  };

  const start = (options: RunOptions): Promise<RunResult> => {
    const onEvent: RunOptions['onEvent'] = (event) => {
      options.onEvent?.(event);
      if (event.type === 'run.started')
        options.onEvent?.({ type: 'notice', code: 'demo', text: t.demo.label, at: event.at });
    };
    return forge({ ...options, dir, env, settings, backends: [backend], goal: t.demo.goal, onEvent });
  };
  return { dir, start };
}
