import type { CheckResult } from '../values.ts';
import template from './prompts/situation.txt?raw';
import { render } from './render.ts';
import type { Task } from './role.ts';

/** Where a run stands, as every advisory role is told it. */
export interface Situation {
  task: Task;
  history?: string;
  failures?: CheckResult[];
  review?: string;
}

/** `extras` are what one role needs besides, by the name of the tag that they go in. */
export function situationPrompt(situation: Situation, extras: Record<string, string | undefined> = {}): string {
  const sections = Object.entries(extras).flatMap(([name, text]) => (text ? { name, text } : []));
  return render(template, { history: undefined, failures: [], review: undefined, ...situation, sections });
}
