import { type Catalogue, catalogues, type Message } from './i18n/index.ts';
import type { Conclusion, Outcome } from './values.ts';

class TranslatableError extends Error {
  constructor(readonly say: Message) {
    super(say(catalogues.en));
  }
}

/** Wrong usage or set-up, which the user can put right. */
export class UsageError extends TranslatableError {
  override name = 'UsageError';
}

/** Ends a run with a named outcome. */
export class RunStop extends TranslatableError {
  override name = 'RunStop';

  constructor(
    readonly outcome: Exclude<Outcome, 'done'>,
    say: Message,
  ) {
    super(say);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function explain(error: unknown, t: Catalogue): string {
  if (error instanceof TranslatableError) return error.say(t);
  const detail = messageOf(error);
  return /ENOSPC|EDQUOT|EFBIG|No space left on device|Out of diskspace|unable to write (new.index|loose object)/.test(
    detail,
  )
    ? t.run.diskFull(detail)
    : t.run.unexpected(detail);
}

/** How an error ends a run or a lane. */
export const conclusionOf = (error: unknown, t: Catalogue): Conclusion => ({
  outcome: error instanceof RunStop ? error.outcome : 'failed',
  reason: explain(error, t),
});
