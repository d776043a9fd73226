import { shellWord } from '../format.ts';

const from = (sections: string): string => (sections ? ` from ${sections}` : '');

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
    notes: 'Notes',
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
  allTicked: (source: string) =>
    `${source} has nothing left to do: every task or story is marked as done. Unmark those to work on, or list criteria under "## Acceptance criteria".`,
  badJson: (source: string) => `${source} is not valid JSON. Correct it, or write the plan in Markdown.`,
  badStories: (source: string, field: string) =>
    `${source}: "${field}" is missing, empty or of the wrong type. A JSON plan needs "userStories", each with a list of texts as "acceptanceCriteria". Correct it, or write the plan in Markdown.`,
  yaml: (source: string) =>
    `${source} is YAML, which is not read as a plan. Write it in Markdown, with a list under "## Acceptance criteria".`,
  read: {
    counts: (source: string, criteria: number, criteriaFrom: string, checks: number, checksFrom: string) =>
      `Read ${source}: ${criteria} ${criteria === 1 ? 'criterion' : 'criteria'}${from(criteriaFrom)}, and ${checks || 'no'} ${checks === 1 ? 'check' : 'checks'}${from(checksFrom)}.`,
    instead: {
      verification: 'It lists no criteria, so its verification section is judged.',
      tasks: 'It lists no criteria, so its open tasks are judged.',
    },
    tickedTasks: (count: number) => `Marked as done, and not judged: ${count}.`,
    tickedCriteria: (count: number) => `Ticked, and judged all the same: ${count}.`,
    notRun: (texts: string) => `Not run: ${texts}. To run a command, put it alone in backticks or in an sh block.`,
    outOfScope: (sections: string) => `Passed on as out of scope: ${sections}.`,
    background: (sections: string) => `Passed on as background: ${sections}.`,
  },
  badInteraction: (source: string, line: string) =>
    `${source}: "${line}" is not a step. Write click "NAME", hover "NAME", type "NAME" "TEXT", reload or expect "TEXT".`,
  needsPreview:
    'The plan has interactions, but there is no page to play them on. Add --preview, or take them out of the plan.',
};
