import { explain, RunStop, UsageError } from '../errors.ts';
import type { JsonAdviser } from '../roles/json-reply.ts';
import type { LoopContext } from './context.ts';

export interface Request<Reply> {
  /** Tells this request from the role's others in the same lane. */
  key: string | number;
  prompt(): string | Promise<string>;
  /** The reply in words, for the screen and the report. */
  describe(reply: Reply): string;
}

/** Asks an advisory role, as one step. If the role fails, the user is told and the run goes on without its advice. */
export async function advise<Reply>(
  world: LoopContext,
  role: JsonAdviser<Reply>,
  { key, prompt, describe }: Request<Reply>,
): Promise<Reply | undefined> {
  const { step, agents, notify, signal } = world;
  const { value } = await step('advice', `${role.name}.${key}`, async () => {
    try {
      const value = await agents.consult(role, await prompt());
      return { role: role.name, value, text: describe(value) };
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof RunStop || error instanceof UsageError)) throw error;
      notify('adviser-failed', (t) => t.notice.adviserFailed(role.name, explain(error, t)));
      return { role: role.name, text: '' };
    }
  });
  return role.schema.safeParse(value).data;
}
