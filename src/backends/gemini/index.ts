import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { homeOf } from '../../config/paths.ts';
import { geminiHome } from '../../sandbox/locations.ts';
import type { Payer } from '../../values.ts';
import { connectAcp } from '../acp/connection.ts';
import type { Backend, RoleSetup } from '../backend.ts';
import { familyOf, pickScoped, systemText, writeLaunchFiles } from '../instructions.ts';
import { onDemandText, tellingOfMove } from '../on-demand.ts';
import { readIfPresent } from '../settings-files.ts';
import { confineGemini } from './confine.ts';
import { linkPrivateHome } from './home.ts';
import { type GeminiPlaces, geminiLaunch } from './launch.ts';
import { toolPolicy, userPolicyPaths } from './policy.ts';
import { privateSettings } from './private-settings.ts';
import { SKILL_FOLDERS, unreadInstructions } from './project.ts';
import { geminiLeftOut, serverPolicy } from './servers.ts';
import { readUserSettings } from './settings.ts';

const PAYERS: Record<string, Payer> = { 'oauth-personal': 'subscription', 'gemini-api-key': 'key' };

function payerOf(env: NodeJS.ProcessEnv): Payer {
  const selected = readUserSettings(env).security?.auth?.selectedType;
  return selected ? (PAYERS[selected] ?? 'provider') : env.GOOGLE_GENAI_USE_VERTEXAI ? 'provider' : 'key';
}

function readDotEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = readIfPresent(join(geminiHome(env), '.env'));
  return parseEnv(own || readIfPresent(join(homeOf(env), '.env'))) as NodeJS.ProcessEnv;
}

async function preparePlaces(setup: RoleSetup, onDemand: string): Promise<GeminiPlaces> {
  const { processes, state, keepsConversation } = setup;
  const home = keepsConversation ? join(state, 'gemini') : await mkdtemp(join(state, 'gemini-'));
  if (!keepsConversation) processes.discardAtEnd(home);
  const dotEnv = readDotEnv(processes.env);
  const usesVertex = payerOf(processes.env) === 'provider';
  return {
    home,
    confined: await confineGemini(setup, { home, usesVertex, dotEnv }),
    files: await writeLaunchFiles(setup, {
      'policy.toml': toolPolicy(setup),
      'servers.toml': serverPolicy(setup),
      'system.md': [systemText(setup, 'GEMINI'), onDemand].filter(Boolean).join('\n\n'),
    }),
    userPolicies: userPolicyPaths(processes.env),
    dotEnv,
  };
}

export const gemini: Backend = {
  name: 'gemini',
  enforcesOffline: true,
  toolLagMs: 100,
  install: 'npm install -g @google/gemini-cli',
  login: 'export GEMINI_API_KEY=…',
  leftOut: geminiLeftOut,
  connect(setup) {
    const { env } = setup.processes;
    let places: GeminiPlaces | undefined;
    // As the Worker, gemini finds a folder's GEMINI.md by itself.
    const scoped = pickScoped(setup, 'GEMINI').filter((file) => setup.tools !== 'all' || familyOf(file) !== 'GEMINI');
    const onDemand = onDemandText(setup, SKILL_FOLDERS, scoped);
    const connection = connectAcp(setup, {
      get preamble() {
        return setup.tools === 'all'
          ? [setup.system, unreadInstructions(setup), onDemand].filter(Boolean).join('\n\n')
          : '';
      },
      payer: async () => payerOf(env),
      async launch() {
        places ??= await preparePlaces(setup, onDemand);
        await linkPrivateHome(geminiHome(env), places.home, privateSettings(setup));
        return geminiLaunch(setup, places);
      },
    });
    return tellingOfMove(connection, setup, onDemand);
  },
};
