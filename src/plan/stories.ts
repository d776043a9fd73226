import * as z from 'zod';
import { UsageError } from '../errors.ts';
import { parseJson } from '../text/parse-json.ts';
import { fenced, type Plan } from './plan-file.ts';

const text = z.string().trim();
const storiesSchema = z.looseObject({
  project: text.nullish(),
  description: text.nullish(),
  userStories: z
    .array(
      z.looseObject({
        id: z.union([text, z.number()]).nullish(),
        title: text.nullish(),
        acceptanceCriteria: z.array(text.min(1)).min(1),
        passes: z.boolean().nullish(),
      }),
    )
    .min(1),
});

const MAX_NAME_CHARS = 100;

/** Reads a `prd.json`. A story that already passes is treated as a ticked task is. */
export function parseStories(json: string, source: string): Plan {
  const value = parseJson(json);
  if (value === undefined) throw new UsageError((t) => t.plan.badJson(source));
  const { data, error } = storiesSchema.safeParse(value);
  if (!data) throw new UsageError((t) => t.plan.badStories(source, error.issues[0]?.path.join('.') || 'userStories'));

  const open = data.userStories.filter(({ passes }) => !passes);
  if (open.length === 0) throw new UsageError((t) => t.plan.allTicked(source));
  // Stories share criteria such as "Typecheck passes", so each needs its story's name.
  const criteria = open.flatMap(({ id, title, acceptanceCriteria }) => {
    const name = [id, title].join(' ').trim().slice(0, MAX_NAME_CHARS);
    return acceptanceCriteria.map((criterion) => (name ? `${name}: ${criterion}` : criterion));
  });
  const userStories = data.userStories.map((story) =>
    story.passes ? story : { ...story, acceptanceCriteria: undefined },
  );
  return {
    goal: data.description || data.project || (criteria[0] ?? ''),
    criteria,
    checks: [],
    interactions: [],
    notes: fenced(JSON.stringify({ ...data, userStories }), 'json'),
    reading: {
      ...{ source, basis: 'stories', criteriaFrom: ['userStories'], ticked: userStories.length - open.length },
      ...{ checksFrom: [], outOfScope: [], background: [], notRun: [] },
    },
  };
}
