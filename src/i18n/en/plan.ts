import { shellWord } from '../format.ts';

export const plan = {
  headings: {
    goal: 'Goal',
    decisions: 'Decisions',
    components: 'Components',
    steps: 'Steps',
    criteria: 'Acceptance criteria',
    checks: 'Checks',
    interactions: 'Interactions',
    sources: 'Sources',
  },
  recommended: 'recommended',
  ownAnswer: 'Type my own answer',
  question: 'Go ahead with this plan?',
  choices: { accept: 'Accept', change: 'Ask for changes', edit: 'Edit it in my editor', cancel: 'Cancel' },
  whatToChange: 'What should change?',
  editing: 'Save and close the editor when you are done.',
  cancelled: 'Planning cancelled. Nothing was changed.',
  howToRun: (path: string) => `To run it: agentforge --plan ${shellWord(path)}`,
  needsTerminal:
    'Planning asks questions, and there is no terminal to ask them on. Pass --yes to take the recommended answers.',
  noCriteria: (source: string) => `${source} has no criteria. List them under the heading "## Acceptance criteria".`,
  badInteraction: (source: string, line: string) =>
    `${source}: "${line}" is not a step. Write click "NAME", hover "NAME", type "NAME" "TEXT", reload or expect "TEXT".`,
  needsPreview:
    'The plan has interactions, but there is no page to play them on. Add --preview, or take them out of the plan.',
};
