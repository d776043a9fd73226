import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { deferred } from '../../deferred.ts';
import type { Payer } from '../../values.ts';
import { type Backend, type Conversation, type RoleSetup, TurnFailure } from '../backend.ts';
import { startCli } from '../cli-process.ts';
import { systemText, writeLaunchFiles } from '../instructions.ts';
import { usesServers } from '../left-out.ts';
import { onDemandText, tellingOfMove } from '../on-demand.ts';
import { PendingRequests } from '../requests.ts';
import { confineScript } from './confine.ts';
import { ClaudeTurn } from './decode.ts';
import { gate, toolUseSchema } from './gate.ts';
import { claudeLaunch, type LaunchFiles } from './launch.ts';
import { ScopedInstructions } from './scoped.ts';
import { claudeLeftOut, projectServers, serverGate } from './servers.ts';

const controlSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({ input: z.unknown().optional() }),
  }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({ request_id: z.string(), response: z.unknown().optional(), error: z.string().optional() }),
  }),
]);

const accountSchema = z.object({
  tokenSource: z.string().optional(),
  apiKeySource: z.string().optional(),
  apiProvider: z.string().optional(),
});
const greetingSchema = z.object({ account: accountSchema, models: z.array(z.object({ value: z.string() })).catch([]) });
const costSchema = z
  .object({ session: z.object({ total_cost_usd: z.number() }) })
  .transform(({ session }) => session.total_cost_usd);

function payerOf({
  tokenSource,
  apiKeySource,
  apiProvider = 'firstParty',
}: z.infer<typeof accountSchema>): Payer | undefined {
  if (apiProvider !== 'firstParty') return 'provider';
  if ((apiKeySource ?? 'none') !== 'none' || tokenSource === 'ANTHROPIC_AUTH_TOKEN' || tokenSource === 'apiKeyHelper')
    return 'key';
  return tokenSource === 'none' ? undefined : 'subscription';
}

/** One process holds one conversation, and stays open between its turns. */
async function openConversation(
  setup: RoleSetup,
  files: LaunchFiles,
  resume?: string,
): Promise<Conversation & { models: string[] }> {
  const id = resume ?? randomUUID();
  const pending = new PendingRequests();
  const [scoped, servers] = [new ScopedInstructions(setup), serverGate(setup)];
  let listener: ((line: unknown) => void) | undefined;

  const cli = await startCli(claudeLaunch(setup, files, { id, resumed: resume !== undefined }), setup, (line) => {
    const control = controlSchema.safeParse(line).data;
    if (!control) return listener?.(line);
    if (control.type === 'control_response') {
      const { request_id, response, error } = control.response;
      return pending.settle(request_id, response, error === undefined ? undefined : new TurnFailure('flag', error));
    }
    const use = toolUseSchema.safeParse(control.request.input).data;
    const response = use?.hook_event_name === 'PostToolUse' ? scoped.after(use) : gate(use, setup, servers);
    cli.send({ type: 'control_response', response: { subtype: 'success', request_id: control.request_id, response } });
  });
  const ask = <T>(subtype: string, schema: z.ZodType<T>, fields: object = {}): Promise<T> =>
    cli.whileAlive(
      pending.send(subtype, schema, (n) =>
        cli.send({ type: 'control_request', request_id: String(n), request: { subtype, ...fields } }),
      ),
    );

  const hooks = { PreToolUse: [{ hookCallbackIds: ['gate'] }], ...scoped.hooks };
  const { account, models } = await ask('initialize', greetingSchema, { hooks });
  const payer = payerOf(account);
  if (!payer) {
    await cli.stop();
    throw new TurnFailure('auth', '');
  }

  const turn: Conversation['turn'] = async (prompt, report, images = []) => {
    const reader = new ClaudeTurn();
    const reply = deferred<string>();
    const costBefore = setup.meterCost ? await ask('get_usage', costSchema) : undefined;
    const reportCost = async (before: number): Promise<void> => {
      const cost = (await ask('get_usage', costSchema)) - before;
      if (reader.ending === undefined) report({ type: 'total', usage: { cost } });
    };
    listener = (line) => {
      for (const event of reader.decode(line)) {
        report(event);
        if (costBefore !== undefined && event.type === 'usage') reportCost(costBefore).catch(reply.reject);
      }
      if (reader.ending instanceof TurnFailure) reply.reject(reader.ending);
      else if (reader.ending !== undefined) reply.resolve(reader.ending);
    };
    const pictures = images.map(({ mediaType, base64 }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data: base64 },
    }));
    // `client_composed` stops claude from expanding a leading slash or an @word.
    cli.send({
      type: 'user',
      client_composed: true,
      message: { role: 'user', content: images.length > 0 ? [...pictures, { type: 'text', text: prompt }] : prompt },
    });
    return cli.whileAlive(reply.promise);
  };
  return { id, payer, turn, close: cli.stop, models: models.map(({ value }) => value) };
}

export const claude: Backend = {
  name: 'claude',
  reportsCost: true,
  enforcesOffline: true,
  // No tool runs until our gate has answered.
  toolLagMs: 0,
  install: 'npm install -g @anthropic-ai/claude-code',
  login: 'claude auth login',
  leftOut: claudeLeftOut,
  connect(setup) {
    let files: LaunchFiles | undefined;
    const skills = onDemandText(setup, ['.claude/skills'], []);
    const open = async (resume?: string): ReturnType<typeof openConversation> => {
      const whereabouts = setup.tools === 'reading' ? `The project is in ${setup.dir}` : '';
      files ??= await writeLaunchFiles(setup, {
        'system.md': [systemText(setup, 'CLAUDE'), skills, whereabouts].filter(Boolean).join('\n\n'),
        'servers.json': JSON.stringify({ mcpServers: usesServers(setup) ? projectServers(setup).started : {} }),
        confine: confineScript(setup),
      });
      return openConversation(setup, files, resume);
    };
    return tellingOfMove({ open, models: async () => (await open()).models }, setup, skills);
  },
};
