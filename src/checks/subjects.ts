import type { Waiver } from '../values.ts';
import { SEPARATOR } from './runners/names.ts';

/** What the Evaluator can waive, as it is listed and as its reply names it. */

const MAX_NAMED = 40;
const ALL = `${SEPARATOR}*`;

/** Each test by name or, past what a reply can list, by file where one has several. */
export function subjectsFor(names: string[]): string[] {
  if (names.length <= MAX_NAMED) return names;
  const fileOf = (name: string): string => name.split(SEPARATOR)[0] ?? '';
  const counts = new Map<string, number>();
  for (const file of names.map(fileOf)) counts.set(file, (counts.get(file) ?? 0) + 1);
  return [...new Set(names.map((name) => ((counts.get(fileOf(name)) ?? 0) > 1 ? fileOf(name) + ALL : name)))];
}

export const covers = (subject: string, name: string): boolean =>
  subject === name || (subject.endsWith(ALL) && `${name}${SEPARATOR}`.startsWith(subject.slice(0, -1)));

/** The waivers that name one of `subjects`, spelled as we spell it. A test's own title will do for its whole name. */
export function validWaivers(waivers: Waiver[], subjects: string[], dir: string): Waiver[] {
  const bare = (subject: string): string =>
    subject
      .trim()
      .replace(/^`|`$/g, '')
      .replace(`${dir}/`, '')
      .replace(/^\.\//, '')
      .replace(/::| › /g, SEPARATOR);
  const reasons = new Map(waivers.map(({ subject, why }) => [bare(subject), why]));
  return [...new Set(subjects)].flatMap((subject) => {
    const parts = bare(subject).split(SEPARATOR);
    const name = parts.map((_, index) => parts.slice(index).join(SEPARATOR)).find((end) => reasons.has(end));
    return name === undefined ? [] : { subject, why: reasons.get(name) ?? '' };
  });
}
