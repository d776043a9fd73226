import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { deferred } from '../../deferred.ts';
import type { Payer } from '../../values.ts';
import { type Backend, type Connection, type Conversation, type RoleSetup, TurnFailure } from '../backend.ts';
import { pickScoped } from '../instructions.ts';
import { toJsonSchema } from '../json-schema.ts';
import { onDemandText, tellingOfMove } from '../on-demand.ts';
import { type RpcPeer, startRpc } from '../rpc.ts';
import { SharedPeer } from '../shared-peer.ts';
import { CodexTurn } from './decode.ts';
import { answerFileTool, canRunCommands } from './file-tools.ts';
import { codexLaunch, isConfined, PROFILE, permissionProfile } from './launch.ts';
import { findLiveSkills, hookConfig, projectHooks, SKILL_FOLDERS, writeStandIn } from './project.ts';
import { codexLeftOut, userConfigSchema } from './servers.ts';
import { type ThreadFacts, threadParams } from './thread.ts';

const THREADS_PER_PROCESS = 25;

/** codex's sandbox mounts over these in each writable folder, and leaves them behind if it is stopped mid-command. */
const PLACEHOLDERS = ['.agents', '.aws', '.codex', '.git'];

const accountSchema = z.object({ account: z.object({ type: z.string() }).nullable(), requiresOpenaiAuth: z.boolean() });
const configSchema = z.object({ config: userConfigSchema });
const threadSchema = z.object({
  thread: z.object({ id: z.string() }),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
});
const modelsSchema = z.object({ data: z.array(z.object({ model: z.string() })), nextCursor: z.string().nullish() });
const PAYERS: Record<string, Payer> = { apiKey: 'key', chatgpt: 'subscription' };

type Greeting = { payer: Payer } & Pick<ThreadFacts, 'user' | 'needsFileTools'>;

async function greet(peer: RpcPeer, setup: RoleSetup): Promise<Greeting> {
  // Our own sandbox is proof that codex can make one.
  const mayNeedFileTools = setup.tools === 'reading' && !setup.sandbox.enabled;
  const clientInfo = { name: 'agentforge', version: '1' };
  await peer.call('initialize', { clientInfo, capabilities: { experimentalApi: mayNeedFileTools } }, z.unknown());
  const apiKey = setup.processes.env.CODEX_API_KEY;
  if (apiKey) await peer.call('account/login/start', { type: 'apiKey', apiKey }, z.unknown());
  const { account, requiresOpenaiAuth } = await peer.call('account/read', {}, accountSchema);
  if (requiresOpenaiAuth && !account) throw new TurnFailure('auth', '');
  return {
    payer: PAYERS[account?.type ?? ''] ?? 'provider',
    user: (await peer.call('config/read', {}, configSchema)).config,
    needsFileTools: mayNeedFileTools && !(await canRunCommands(peer, setup)),
  };
}

function converse(peer: RpcPeer, setup: RoleSetup, threadId: string): Pick<Conversation, 'turn' | 'close'> {
  const thread = {};
  let busy = false;
  return {
    async turn(prompt, report, images = []) {
      const reader = new CodexTurn(thread);
      const reply = deferred<string>();
      peer.listener = (method, params) => {
        reader.decode(method, params).forEach(report);
        if (reader.ending instanceof TurnFailure) reply.reject(reader.ending);
        else if (reader.ending !== undefined) reply.resolve(reader.ending);
      };
      busy = true;
      const pictures = images.map(({ mediaType, base64 }) => ({
        type: 'image',
        url: `data:${mediaType};base64,${base64}`,
      }));
      const outputSchema = setup.schema && toJsonSchema(setup.schema, 'strict');
      await peer.call(
        'turn/start',
        {
          threadId,
          cwd: setup.dir,
          input: [{ type: 'text', text: prompt }, ...pictures],
          effort: setup.effort,
          outputSchema,
        },
        z.unknown(),
      );
      const text = await peer.whileAlive(reply.promise);
      busy = false;
      return text;
    },
    // An interrupt would leave the running command alive, so a turn is ended by ending the process.
    close: async () => (busy || setup.keepsConversation ? peer.stop() : undefined),
  };
}

function connect(setup: RoleSetup): Connection {
  const writable = setup.policy.rules.filter(({ access }) => access === 'write');
  setup.processes.removeIfEmptyAtEnd(writable.flatMap(({ path }) => PLACEHOLDERS.map((name) => join(path, name))));

  const onDemand = onDemandText(setup, SKILL_FOLDERS, pickScoped(setup, 'AGENTS'));
  const standIn = writeStandIn(setup);
  // Settings that cannot be read are refused before anything is paid for.
  projectHooks(setup);
  const sealedFolder = mkdtempSync(join(setup.promptFolder, 'sealed-'));
  const shared = new SharedPeer({
    maxUses: THREADS_PER_PROCESS,
    start: () =>
      startRpc(codexLaunch(setup, sealedFolder), setup, {
        failureOf: ({ message }) => new TurnFailure('flag', `codex: ${message}`),
        answer: (method, params) => (method === 'item/tool/call' ? answerFileTool(setup, params) : undefined),
      }),
    greet: async (peer) => ({ ...(await greet(peer, setup)), profile: permissionProfile(setup, sealedFolder) }),
  });

  const connection: Connection = {
    async open(resume) {
      const { peer, greeting } = await shared.borrow();
      const [liveSkills, hooks] = await Promise.all([findLiveSkills(peer, setup), hookConfig(peer, setup)]);
      const facts = { ...greeting, onDemand, standIn, liveSkills, hooks };
      const params = { ...threadParams(setup, facts), threadId: resume };
      const { thread, activePermissionProfile } = await peer.call(
        resume ? 'thread/resume' : 'thread/start',
        params,
        threadSchema,
      );
      if (isConfined(setup) && activePermissionProfile?.id !== PROFILE)
        throw new TurnFailure('flag', 'codex: default_permissions');
      return { id: thread.id, payer: greeting.payer, ...converse(peer, setup, thread.id) };
    },
    async models() {
      const { peer } = await shared.borrow();
      const page = async (cursor?: string): Promise<string[]> => {
        const { data, nextCursor } = await peer.call('model/list', { cursor }, modelsSchema);
        return [...data.map(({ model }) => model), ...(nextCursor ? await page(nextCursor) : [])];
      };
      return page();
    },
    close: () => shared.close(),
  };
  return tellingOfMove(connection, setup, onDemand);
}

export const codex: Backend = {
  name: 'codex',
  enforcesOffline: true,
  // It announces a command only once that has ended or has run for 150 ms.
  toolLagMs: 500,
  install: 'npm install -g @openai/codex',
  login: 'codex login',
  leftOut: codexLeftOut,
  connect,
};
