import { type Catalogue, en } from './en/index.ts';
import { ko } from './ko/index.ts';

export const LANGUAGES = ['en', 'ko'] as const;
export type Language = (typeof LANGUAGES)[number];
export type { Catalogue };

/** Text that is put into words only once the reader's language is known. */
export type Message = (t: Catalogue) => string;

export const catalogues: Record<Language, Catalogue> = { en, ko };

export function localeLanguage(env: NodeJS.ProcessEnv): Language {
  const locale = env.LC_ALL || env.LC_MESSAGES || env.LANG || Intl.DateTimeFormat().resolvedOptions().locale;
  return /^ko([_.-]|$)/i.test(locale) ? 'ko' : 'en';
}
