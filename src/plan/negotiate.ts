import type { AgentPool } from '../agents/pool.ts';
import type { Catalogue } from '../i18n/index.ts';
import { type Draft, type PlannerBrief, planner, plannerPrompt, type Question } from '../roles/planner.ts';
import { numbered } from '../text/numbered.ts';
import type { Source } from '../values.ts';
import { formatPlan, formatSource, type Plan } from './plan-file.ts';

export type Review =
  { action: 'accept' | 'cancel' } | { action: 'change'; request: string } | { action: 'edit'; plan: Plan };

/** The user's side of planning. */
export interface Dialogue {
  /** `undefined` leaves the question to the Planner's own assumption. */
  answer(question: Question): Promise<string | undefined>;
  review(draft: Plan): Promise<Review>;
}

export const RECOMMENDED: Dialogue = {
  answer: async ({ choices }) => choices[0],
  review: async () => ({ action: 'accept' }),
};

interface Negotiation {
  goal: string;
  brief: PlannerBrief;
  agents: AgentPool;
  dialogue: Dialogue;
  /** Grows as the Planner's searches come back. */
  sources: Source[];
  /** Without a preview, interactions could not be played, and so are not promised. */
  hasPreview: boolean;
  /** Runs the checks that the Planner has invented, and returns those that could ever pass. */
  tryChecks(commands: string[]): Promise<string[]>;
  t: Catalogue;
}

function toPlan(
  goal: string,
  { steps, components, criteria, checks, interactions }: Draft,
  decisions: string[],
  found: Source[],
  t: Catalogue,
): Plan {
  const sources = [...new Set(found.map(formatSource))];
  const sections = Object.entries({ decisions, components, steps, sources }).flatMap(([name, items]) =>
    items.length > 0 ? `## ${t.plan.headings[name as 'steps']}\n\n${numbered(items)}` : [],
  );
  return { goal, criteria, checks, interactions, notes: sections.join('\n\n') };
}

/** Drafts, asks and revises until the user accepts a plan. `undefined` if they cancel. */
export async function negotiate({
  goal,
  brief,
  agents,
  dialogue,
  sources,
  hasPreview,
  tryChecks,
  t,
}: Negotiation): Promise<Plan | undefined> {
  const decisions: string[] = [];
  const requests: string[] = [];
  const usersOwn = new Set(brief.checks);
  let plan: Plan | undefined;
  for (;;) {
    const notes = [...decisions, ...requests];
    const draft = await agents.consult(
      planner,
      plannerPrompt({ ...brief, task: { ...brief.task, notes }, draft: plan && formatPlan(plan, t) }),
    );
    let surprised = false;
    for (const question of draft.questions) {
      const answer = await dialogue.answer(question);
      if (answer !== undefined) decisions.push(`${question.question} ${answer}`);
      // The draft already assumes each recommended answer, so those cost no further call.
      surprised ||= answer !== question.choices[0];
    }
    plan = toPlan(goal, hasPreview ? draft : { ...draft, interactions: [] }, decisions, sources, t);
    if (surprised) continue;

    const isInvented = (command: string): boolean => !usersOwn.has(command);
    const sound = await tryChecks(plan.checks.filter(isInvented));
    plan.checks = plan.checks.filter((command) => !isInvented(command) || sound.includes(command));
    let review = await dialogue.review(plan);
    for (; review.action === 'edit'; review = await dialogue.review(plan)) {
      plan = review.plan;
      for (const command of plan.checks) if (!sound.includes(command)) usersOwn.add(command);
    }
    if (review.action !== 'change')
      return review.action === 'accept' ? { ...plan, invented: plan.checks.filter(isInvented) } : undefined;
    requests.push(review.request);
  }
}
