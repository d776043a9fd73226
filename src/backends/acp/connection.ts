import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import type { Payer } from '../../values.ts';
import { type Connection, type Conversation, type RoleSetup, TurnFailure } from '../backend.ts';
import type { CliLaunch } from '../cli-process.ts';
import { type RpcPeer, startRpc } from '../rpc.ts';
import { SharedPeer } from '../shared-peer.ts';
import { AcpTurn, failureOf } from './decode.ts';

/** gemini keeps about 6 MB for every session that it has had. */
const SESSIONS_PER_PROCESS = 20;

const sessionSchema = z.object({
  sessionId: z.string(),
  // Agents offer their models in one of two ways.
  models: z.object({ availableModels: z.array(z.object({ modelId: z.string() })) }).nullish(),
  configOptions: z
    .array(z.object({ id: z.string(), options: z.array(z.object({ value: z.string() })).catch([]) }))
    .nullish(),
});
const takesImagesSchema = z
  .object({ agentCapabilities: z.object({ promptCapabilities: z.object({ image: z.literal(true) }) }) })
  .transform(() => true)
  .catch(false);
const permissionSchema = z.object({
  toolCall: z.object({ kind: z.string().nullish() }),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});
const promptResultSchema = z.object({
  stopReason: z.string(),
  usage: z
    .object({ inputTokens: z.number(), outputTokens: z.number(), cachedReadTokens: z.number().nullish() })
    .nullish(),
});

/** What sets one Agent Client Protocol agent apart from another. */
export interface AcpAgent {
  launch(): Promise<CliLaunch>;
  payer(): Promise<Payer>;
  /** Goes before a conversation's first prompt, since the protocol has no system prompt. */
  preamble: string;
  /** Chosen for each session, where the launch has not done it. */
  model?: string;
}

function answerPermission({ tools }: RoleSetup, params: unknown): object {
  const { toolCall, options = [] } = permissionSchema.safeParse(params).data ?? {};
  const allowed = tools === 'all' || toolCall?.kind === 'read' || toolCall?.kind === 'search';
  const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

const newSession = (peer: RpcPeer, { dir }: RoleSetup) =>
  peer.call('session/new', { cwd: dir, mcpServers: [] }, sessionSchema);

async function openSession(
  peer: RpcPeer,
  setup: RoleSetup,
  model: string | undefined,
  resume?: string,
): Promise<string> {
  const loaded = resume
    ? await peer.call(
        'session/load',
        { cwd: setup.dir, mcpServers: [], sessionId: resume },
        sessionSchema.partial().nullable(),
      )
    : undefined;
  const { sessionId, configOptions } = resume ? { ...loaded, sessionId: resume } : await newSession(peer, setup);
  if (model === undefined) return sessionId;
  const choosing = configOptions?.some(({ id }) => id === 'model')
    ? peer.call('session/set_config_option', { sessionId, configId: 'model', value: model }, z.unknown())
    : peer.call('session/set_model', { sessionId, modelId: model }, z.unknown());
  await choosing.catch((error: unknown) => Promise.reject(new TurnFailure('model', messageOf(error))));
  return sessionId;
}

export function connectAcp(setup: RoleSetup, agent: AcpAgent): Connection {
  const { keepsConversation } = setup;
  const answer = (method: string, params: unknown) =>
    method === 'session/request_permission' ? answerPermission(setup, params) : undefined;
  const shared = new SharedPeer({
    maxUses: SESSIONS_PER_PROCESS,
    start: async () => startRpc(await agent.launch(), setup, { failureOf, answer }),
    async greet(peer) {
      const takesImages = await peer.call(
        'initialize',
        { protocolVersion: 1, clientCapabilities: {} },
        takesImagesSchema,
      );
      // Only opening a session shows whether there is a login.
      if (!keepsConversation) await openSession(peer, setup, agent.model);
      return { payer: await agent.payer(), takesImages };
    },
  });

  async function open(resume?: string): Promise<Conversation> {
    const { peer, greeting } = await shared.borrow();
    const { payer, takesImages } = greeting;
    // A session lists the project's files as it opens, so a role that judges opens its session when it is asked.
    let sessionId = keepsConversation ? await openSession(peer, setup, agent.model, resume) : undefined;
    let preamble = resume ? '' : agent.preamble;
    let busy = false;

    const turn: Conversation['turn'] = async (prompt, report, images = []) => {
      busy = true;
      sessionId ??= await openSession(peer, setup, agent.model);
      const reader = new AcpTurn();
      peer.listener = (_, params) => reader.decode(params).forEach(report);
      const pictures = takesImages
        ? images.map(({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }))
        : [];
      const text = [preamble, prompt].filter(Boolean).join('\n\n');
      const { stopReason, usage } = await peer.call(
        'session/prompt',
        { sessionId, prompt: [{ type: 'text', text }, ...pictures] },
        promptResultSchema,
      );
      busy = false;
      preamble = '';
      if (usage)
        report({
          type: 'total',
          usage: { input: usage.inputTokens, cached: usage.cachedReadTokens ?? 0, output: usage.outputTokens },
        });
      if (stopReason === 'max_tokens') throw new TurnFailure(reader.finalMessage ? 'cut-off' : 'overflow', stopReason);
      return reader.finalMessage;
    };
    return {
      id: sessionId ?? '',
      payer,
      turn,
      close: async () => (busy || keepsConversation ? peer.stop() : undefined),
    };
  }

  async function models(): Promise<string[]> {
    const session = await newSession((await shared.borrow()).peer, setup);
    const options = session.configOptions?.find(({ id }) => id === 'model')?.options.map(({ value }) => value);
    return options ?? session.models?.availableModels.map(({ modelId }) => modelId) ?? [];
  }

  return { open, models, close: () => shared.close() };
}
