import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { homeOf } from '../../config/paths.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import type { Payer } from '../../values.ts';
import { connectAcp } from '../acp/connection.ts';
import type { Backend, RoleSetup } from '../backend.ts';
import { familyOf, pickInstructions, renderInstructions, systemText, writeLaunchFiles } from '../instructions.ts';
import { readIfPresent, serversInJson } from '../project-servers.ts';
import { confineGemini } from './confine.ts';
import { linkPrivateHome } from './home.ts';
import { type GeminiPlaces, geminiLaunch, toolPolicy } from './launch.ts';

const PAYERS: Record<string, Payer> = { 'oauth-personal': 'subscription', 'gemini-api-key': 'key' };

async function payerOf(env: NodeJS.ProcessEnv): Promise<Payer> {
  // The file may hold comments, so it is searched and not parsed.
  const selected = /"selectedType"\s*:\s*"([^"]+)"/.exec(
    await readIfPresent(join(geminiHome(env), 'settings.json')),
  )?.[1];
  return selected ? (PAYERS[selected] ?? 'provider') : env.GOOGLE_GENAI_USE_VERTEXAI ? 'provider' : 'key';
}

async function readDotEnv(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const own = await readIfPresent(join(geminiHome(env), '.env'));
  return parseEnv(own || (await readIfPresent(join(homeOf(env), '.env')))) as NodeJS.ProcessEnv;
}

async function preparePlaces(setup: RoleSetup): Promise<GeminiPlaces> {
  const { processes, state, promptFolder, keepsConversation } = setup;
  const home = keepsConversation ? join(state, 'gemini') : await mkdtemp(join(promptFolder, 'gemini-'));
  const dotEnv = await readDotEnv(processes.env);
  const usesVertex = (await payerOf(processes.env)) === 'provider';
  return {
    home,
    confined: await confineGemini(setup, { home, usesVertex, dotEnv }),
    files: await writeLaunchFiles(setup, {
      'policy.toml': toolPolicy(setup),
      'system.md': systemText(setup, 'GEMINI'),
    }),
    dotEnv,
  };
}

/** As the Worker, gemini reads GEMINI.md by itself. */
const unreadInstructions = ({ instructions }: RoleSetup): string =>
  renderInstructions(pickInstructions(instructions, 'GEMINI').filter((file) => familyOf(file) !== 'GEMINI'));

export const gemini: Backend = {
  name: 'gemini',
  enforcesOffline: true,
  toolLagMs: 100,
  install: 'npm install -g @google/gemini-cli',
  login: 'export GEMINI_API_KEY=…',
  projectServers: (dir) => serversInJson(join(dir, '.gemini', 'settings.json')),
  connect(setup) {
    const { env } = setup.processes;
    let places: GeminiPlaces | undefined;
    return connectAcp(setup, {
      preamble: setup.tools === 'all' ? [setup.system, unreadInstructions(setup)].filter(Boolean).join('\n\n') : '',
      payer: () => payerOf(env),
      async launch() {
        places ??= await preparePlaces(setup);
        await linkPrivateHome(geminiHome(env), places.home);
        return geminiLaunch(setup, places);
      },
    });
  },
};
