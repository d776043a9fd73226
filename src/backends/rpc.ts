import * as z from 'zod';
import type { RoleSetup, TurnFailure } from './backend.ts';
import { type CliLaunch, type CliProcess, startCli } from './cli-process.ts';
import { PendingRequests } from './requests.ts';

const errorSchema = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });
export type RpcError = z.infer<typeof errorSchema>;

// codex leaves out the `jsonrpc` field, which JSON-RPC libraries insist on.
const messageSchema = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: errorSchema.optional(),
});

const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };

export interface RpcDialect {
  failureOf(error: RpcError): TurnFailure;
  /** Answers a request from the CLI; `undefined` refuses it. */
  answer?(method: string, params: unknown): object | undefined;
}

export interface RpcPeer extends CliProcess {
  call<T>(method: string, params: object, schema: z.ZodType<T>): Promise<T>;
  /** Receives notifications. Each turn sets its own. */
  listener?: (method: string, params: unknown) => void;
}

export async function startRpc(launch: CliLaunch, setup: RoleSetup, dialect: RpcDialect): Promise<RpcPeer> {
  const pending = new PendingRequests();
  const cli = await startCli(launch, setup, (line) => {
    const { id, method, params, result, error } = messageSchema.safeParse(line).data ?? {};
    if (method === undefined) return pending.settle(id ?? '', result, error && dialect.failureOf(error));
    if (id === undefined) return peer.listener?.(method, params);
    const answer = dialect.answer?.(method, params);
    cli.send({ jsonrpc: '2.0', id, ...(answer ? { result: answer } : { error: METHOD_NOT_FOUND }) });
  });
  const call: RpcPeer['call'] = (method, params, schema) =>
    cli.whileAlive(pending.send(method, schema, (id) => cli.send({ jsonrpc: '2.0', id, method, params })));
  const peer: RpcPeer = Object.assign(cli, { call });
  return peer;
}
