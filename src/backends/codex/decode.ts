import * as z from 'zod';
import type { FailureKind, Usage } from '../../values.ts';
import { kindOfStatus, type TurnEvent, TurnFailure } from '../backend.ts';

const errorSchema = z.object({
  message: z.string(),
  additionalDetails: z.string().nullish(),
  codexErrorInfo: z
    .union([z.string(), z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }))])
    .nullish()
    .catch(null),
});

const itemSchema = z.object({
  type: z.string(),
  id: z.string(),
  status: z.string().nullish(),
  text: z.string().nullish(),
  command: z.string().nullish(),
  aggregatedOutput: z.string().nullish(),
  changes: z
    .array(z.object({ path: z.string(), kind: z.object({ move_path: z.string().nullish() }).catch({}) }))
    .nullish(),
  tool: z.string().nullish(),
  query: z.string().nullish(),
});

const tokensSchema = z.object({ inputTokens: z.number(), cachedInputTokens: z.number(), outputTokens: z.number() });
const windowSchema = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();

const notification = <Method extends string, Shape extends z.ZodRawShape>(method: Method, shape: Shape) =>
  z.object({ method: z.literal(method), params: z.object(shape) });

const notificationSchema = z.discriminatedUnion('method', [
  notification('item/agentMessage/delta', { delta: z.string() }),
  notification('item/started', { item: itemSchema }),
  notification('item/completed', { item: itemSchema }),
  notification('turn/started', { turn: z.object({ id: z.string() }) }),
  notification('thread/tokenUsage/updated', {
    turnId: z.string(),
    tokenUsage: z.object({ total: tokensSchema, last: tokensSchema }),
  }),
  notification('account/rateLimits/updated', {
    rateLimits: z.object({ primary: windowSchema, secondary: windowSchema }),
  }),
  notification('error', { error: errorSchema, willRetry: z.boolean() }),
  notification('turn/completed', { turn: z.object({ status: z.string(), error: errorSchema.nullish() }) }),
]);

const ERROR_KINDS: Record<string, FailureKind> = {
  contextWindowExceeded: 'overflow',
  usageLimitExceeded: 'limit',
  rateLimitExceeded: 'rate',
  modelNotFound: 'model',
  unauthorized: 'auth',
  apiKeySpendLimitExceeded: 'billing',
  projectSpendLimitExceeded: 'billing',
  organizationSpendLimitExceeded: 'billing',
};

function toolOf({ command, changes, tool, query }: z.infer<typeof itemSchema>) {
  if (command) return { kind: 'run', title: command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2') } as const;
  if (changes)
    return {
      kind: 'edit',
      title: changes.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat()).join(', '),
    } as const;
  const title = tool ?? query;
  return title ? ({ kind: 'other', title } as const) : undefined;
}

/** Reads one turn's notifications. */
export class CodexTurn {
  /** The final message or the failure, once the turn is over. */
  ending: string | TurnFailure | undefined;
  #id: string | undefined;
  #lastMessage = '';
  #resetsAt: number | undefined;

  /** Usage is reported as the thread's total, and may be repeated, so the thread remembers what it has counted. */
  constructor(private readonly thread: { countedInput?: number }) {}

  decode(method: string, params: unknown): TurnEvent[] {
    const message = notificationSchema.safeParse({ method, params }).data;
    switch (message?.method) {
      case 'item/agentMessage/delta':
        return [{ type: 'text', text: message.params.delta }];
      case 'item/started': {
        const tool = toolOf(message.params.item);
        return [tool ? { type: 'tool.started', id: message.params.item.id, ...tool } : { type: 'alive' }];
      }
      case 'item/completed': {
        const { item } = message.params;
        if (item.type === 'agentMessage') this.#lastMessage = item.text ?? '';
        return toolOf(item)
          ? [{ type: 'tool.ended', id: item.id, failed: item.status === 'failed', output: item.aggregatedOutput ?? '' }]
          : [];
      }
      case 'turn/started':
        this.#id = message.params.turn.id;
        return [];
      case 'thread/tokenUsage/updated': {
        // A resumed thread repeats the usage of its last turn, at a moment of its own choosing.
        if (message.params.turnId !== this.#id) return [];
        const { total, last } = message.params.tokenUsage;
        if (total.inputTokens === this.thread.countedInput) return [];
        this.thread.countedInput = total.inputTokens;
        const usage: Usage = { input: last.inputTokens, cached: last.cachedInputTokens, output: last.outputTokens };
        return [{ type: 'usage', usage }];
      }
      case 'account/rateLimits/updated': {
        const resets = Object.values(message.params.rateLimits).map((window) =>
          window && window.usedPercent >= 100 ? (window.resetsAt ?? 0) : 0,
        );
        this.#resetsAt = Math.max(0, ...resets) * 1000 || undefined;
        return [];
      }
      case 'error':
        return message.params.willRetry ? [{ type: 'retrying', failure: this.#failure(message.params.error) }] : [];
      case 'turn/completed': {
        const { status, error } = message.params.turn;
        this.ending = status === 'completed' ? this.#lastMessage : this.#failure(error ?? { message: status });
        return [];
      }
      default:
        return method.startsWith('item/') ? [{ type: 'alive' }] : [];
    }
  }

  #failure({ message, additionalDetails, codexErrorInfo: info }: z.infer<typeof errorSchema>): TurnFailure {
    const kind =
      typeof info === 'string'
        ? (ERROR_KINDS[info] ?? 'transient')
        : kindOfStatus(Object.values(info ?? {})[0]?.httpStatusCode);
    // An empty account shares its code with a plan's limit, but no wait will lift it.
    if (message.startsWith('Quota exceeded')) return new TurnFailure('billing', message);
    return new TurnFailure(kind, additionalDetails ?? message, kind === 'limit' ? this.#resetsAt : undefined);
  }
}
