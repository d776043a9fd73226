import { messageOf } from '../../errors.ts';
import type { FailureKind } from '../../values.ts';
import { kindOfStatus, TurnFailure } from '../backend.ts';

/** A redirect could carry a key to an address that the user never named. */
export const fetchHere: typeof fetch = (url, init) => fetch(url, { ...init, redirect: 'error' });

const KINDS_BY_WORDING: [RegExp, FailureKind][] = [
  [/API key (not valid|expired)|invalid.{0,12}api.key/i, 'auth'],
  [/insufficient[_ ](quota|balance|credits)|credit balance/i, 'billing'],
  [/context.(length|window|size)|prompt is too long|exceeds the maximum number of tokens/i, 'overflow'],
  [/model.{0,80}(not found|does not exist)|invalid model/i, 'model'],
];

export interface HttpFault {
  message: string;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

export function failureOf({ message, statusCode, responseBody = '', responseHeaders }: HttpFault): TurnFailure {
  const worded = KINDS_BY_WORDING.find(([pattern]) => pattern.test(`${message} ${responseBody}`))?.[1];
  const kind = worded ?? (statusCode === 400 || statusCode === 422 ? 'flag' : kindOfStatus(statusCode));
  const retryAfter = Number(responseHeaders?.['retry-after']);
  const text = [statusCode !== 200 && statusCode, message].filter(Boolean).join(' ');
  return kind === 'rate' && retryAfter > 0
    ? new TurnFailure('limit', text, Date.now() + retryAfter * 1000)
    : new TurnFailure(kind, text);
}

/** What `fetch` itself says is only "fetch failed". */
export const causeOf = (error: unknown): string =>
  messageOf(error instanceof Error && error.cause ? error.cause : error) || messageOf(error);
