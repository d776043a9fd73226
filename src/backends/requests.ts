import * as z from 'zod';
import { type Deferred, deferred } from '../deferred.ts';
import { TurnFailure } from './backend.ts';

/** Requests that have been sent and not yet answered. */
export class PendingRequests {
  readonly #pending = new Map<string, Deferred<unknown>>();
  #count = 0;

  async send<T>(name: string, schema: z.ZodType<T>, write: (id: number) => void): Promise<T> {
    const answer = deferred<unknown>();
    this.#pending.set(String(++this.#count), answer);
    write(this.#count);
    const { data, error } = schema.safeParse(await answer.promise);
    if (error) throw new TurnFailure('flag', `${name}: ${z.prettifyError(error)}`);
    return data;
  }

  settle(id: string | number, result: unknown, error?: Error): void {
    const answer = this.#pending.get(String(id));
    this.#pending.delete(String(id));
    if (error) answer?.reject(error);
    else answer?.resolve(result);
  }
}
