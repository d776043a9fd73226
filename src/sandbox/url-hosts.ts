import { withoutLogins } from './secret-values.ts';

/** The hosts of the web addresses in a text, in lower case, with a port where it is not the scheme's own. */
export function urlHosts(text: string): string[] {
  const origins = withoutLogins(text).match(/https?:\/\/[\w.:[\]-]+(?![\w.:[\]${%-])/gi) ?? [];
  return origins.filter((origin) => URL.canParse(origin)).map((origin) => new URL(origin).host);
}
