import fc from 'fast-check';
import { expect, test } from 'vitest';
import { catalogues } from '../../src/i18n/index.ts';
import { parsePlan } from '../../src/plan/parse-plan.ts';
import { formatPlan } from '../../src/plan/plan-file.ts';
import { describeReading } from '../../src/plan/reading.ts';
import { holds } from '../support/properties.ts';

const read = (text: string) => parsePlan(text, 'plan.md');

test.each<[string, string, string[]]>([
  [
    'headings',
    '### R1. Loans expire\n### R2. Fines are shown\n- in euros',
    ['R1. Loans expire', 'R2. Fines are shown\n- in euros'],
  ],
  [
    'a heading with its explanation',
    '### A loan lasts two weeks\nHolidays count.',
    ['A loan lasts two weeks\nHolidays count.'],
  ],
  [
    'a scenario under a heading',
    '### Renewal\nGiven a loan\nWhen I renew\nThen it lasts',
    ['Renewal\nGiven a loan\nWhen I renew\nThen it lasts'],
  ],
  [
    'scenarios in one list',
    '- Given a\n- When b\n- Then c\n- And d\n- When e\n- Then f',
    ['Given a\nWhen b\nThen c\nAnd d', 'When e\nThen f'],
  ],
  [
    'scenarios in paragraphs',
    '**Given** a\n\n**Then** b\n\n**Given** c\n**Then** d',
    ['**Given** a\n**Then** b', '**Given** c\n**Then** d'],
  ],
  ['whole scenarios on a line each', '1. WHEN a THEN b\n2. WHEN c THEN d', ['WHEN a THEN b', 'WHEN c THEN d']],
  [
    'a requirement with its scenarios',
    '### Requirement: Holds\nIt SHALL queue.\n#### Scenario: Two\n- **THEN** first wins',
    ['Requirement: Holds\nIt SHALL queue.\nScenario: Two\n- **THEN** first wins'],
  ],
  [
    'lists below user stories',
    '### Requirement 1\n**User Story:** I must borrow\n#### Acceptance Criteria\n1. A\n2. B',
    ['A', 'B'],
  ],
  ['a table', '| ID | Rule |\n|-|-|\n| AC1 | a \\| b |\n| AC2 | `c | d` |', ['AC1: a | b', '| AC2 | `c | d` |']],
  ['a table of cases', '| Days | Fine |\n|-|-|\n| three | 1 euro |', ['Days: three; Fine: 1 euro']],
  ['a wrapped issue number', '- It fixes\n#123 for good\n- B', ['It fixes\n#123 for good', 'B']],
  [
    'wrapped prose',
    'A loan is renewed\nonly once.\nFines are shown.',
    ['A loan is renewed\nonly once.', 'Fines are shown.'],
  ],
  [
    'a fence',
    '- It prints:\n\n````md\n## Checks\n```\n- x\n````\n- B',
    ['It prints:\n````md\n## Checks\n```\n- x\n````', 'B'],
  ],
  [
    'rules, comments and tags',
    '<!-- BEGIN\n- hint\n-->\n<details>\n- A\n</details>\n\n---\n- [ ]\n- B\n<!-- END -->',
    ['A', 'B'],
  ],
  ['a rule straight under a line', 'Loans expire\n---\nFines are shown', ['Loans expire', 'Fines are shown']],
  ['an introduction', 'All of these must hold:\n- A\n- B', ['A', 'B']],
  [
    'an introduction that changes its list',
    'It must not:\n- log names\n- send mail',
    ['It must not:\nlog names\nsend mail'],
  ],
  ['a demand beside a list', '- A\n\nIt must also be quick.', ['A', 'It must also be quick.']],
  ['a list above the tasks', '- A\n### Task 1: Store loans\n- [ ] Edit db.js', ['A']],
  ['text from a web page', '- A\n-\u00a0[\u00a0]\u00a0B', ['A', 'B']],
  [
    'items that only sound excluded',
    '- Future and past dates fail\n- Excluded: hidden files\n- Out of scope names are flagged',
    ['Future and past dates fail', 'Excluded: hidden files', 'Out of scope names are flagged'],
  ],
  ['groups by priority', '### Must have\n- A\n- B\n### P1: Later\n- C', ['A', 'B', 'C']],
  ['bullets from a word processor', '• A\n• B', ['A', 'B']],
  ['entities beside requirements', '### Functional\n- A\n### Key Entities\n- Loan', ['A']],
])('criteria written as %s', (_, body, criteria) => {
  expect(read(`# Loans\n## Requirements\n${body}`).criteria).toEqual(criteria);
});

test.each([
  '## Requirements *(mandatory)*',
  '## ✅ 3. **Acceptance Criteria**:',
  '## 2️⃣ 완료조건 (Definition of Done)',
  '## ADDED Requirements',
  '**Acceptance Scenarios**:',
  'Acceptance criteria:',
  'Success criteria\n---',
])('%j introduces criteria', (heading) => expect(read(`# Loans\n\n${heading}\n- A`).criteria).toEqual(['A']));

test.each([
  '### Out of scope\n- Printing',
  '**Non-goals**\n- Printing',
  'Out of scope:\n- Printing',
  '- Out of scope:\n  - Printing',
  '## Requirements (future)\n- Printing',
  '## 범위 밖\n### 요구사항\n- Printing',
])('%j is passed on, and not judged', (excluded) => {
  const { criteria, notes, reading } = read(`## Criteria\n- A\n${excluded}`);

  expect(criteria).toEqual(['A']);
  expect(notes).toContain(excluded);
  expect(reading?.outOfScope).toHaveLength(1);
});

test.each<[string, string[]]>([
  ['## Tasks\n- [ ] A\n## Verification\n- B', ['B']],
  ['## 검증\n- `npm test`\n- 목록이 보인다', ['목록이 보인다']],
  ['## Work\n- [ ] A\n  - [x] B\n- [x] C\n  - [ ] D\n```\n- [ ] E\n```', ['A\n- [x] B', 'D']],
  ['## 1. Storage\n- [ ] A\n## 2. Verification\n- [ ] B', ['A', 'B']],
  ['## Task 1: Store loans\nEdit db.js\n## Task 2: Try it\n- [ ] B', ['Task 1: Store loans', 'B']],
  ['## Prerequisites\n- [ ] I searched\n## Work\n- [ ] A\n## Validation Checklist\n- [ ] B', ['A', 'B']],
  ['## To do\n1. A\n2. B', ['A', 'B']],
  ['## REMOVED Requirements\n### Requirement: Fax\n## Tasks\n- [ ] A', ['A']],
])('without a criteria section, %j gives %j', (body, criteria) => {
  expect(read(`# Loans\n${body}`).criteria).toEqual(criteria);
});

test('a task list that is all ticked is refused', () => {
  expect(() => read('## Tasks\n- [x] A')).toThrow('plan.md has nothing left to do');
});

test.each([
  ['# Renew loans\n\nRelated to: #7\n\n**Status**: Draft\n## Criteria\n- A', 'Renew loans'],
  ['# Exclusions\n## Criteria\n- A', 'Exclusions'],
  ['## Goal\nRenew\n\nContext:\nOnline\n## Criteria\n- A', 'Renew\n\nContext:\nOnline'],
  ['Fix: loans never expire\n## Criteria\n- A', 'Fix: loans never expire'],
  ['---\nid: 7\n---\n## Description\nRenew loans\n## Criteria\n- A', 'Renew loans'],
  ['# Requirements Document\n## Introduction\nRenew loans\n## Criteria\n- A', 'Renew loans'],
  ['## 1. Storage\n- [ ] A\n## 2. Pages\n- [ ] B', 'plan.md'],
])('the goal of %j is %j', (text, goal) => expect(read(text).goal).toBe(goal));

test('what was read is announced in either language', () => {
  const say = describeReading(
    read(
      '# Loans\n## Why\nx\n## Tasks\n**Files:**\n- [ ] A\n- [x] B\n## Non-goals\n- C\n## Checks\n- `make`\n- Ask Kim.',
    ),
  );

  expect(say?.(catalogues.en)).toBe(
    'Read plan.md: 1 criterion from "Tasks", and 1 check from "Checks". It lists no criteria, so its open tasks are judged. ' +
      'Marked as done, and not judged: 1. Not run: "Ask Kim.". To run a command, put it alone in backticks or in an sh block. ' +
      'Passed on as out of scope: "Non-goals". Passed on as background: "Why".',
  );
  expect(say?.(catalogues.ko)).toContain('"Tasks"에서 기준 1개, "Checks"에서 검사 1개');
  expect(describeReading({ goal: 'A', criteria: ['A'], checks: [], notes: '' })).toBeUndefined();
});

test("a prd.json gives its open stories' criteria, and keeps the rest", () => {
  const userStories = [
    { id: 'S1', title: null, acceptanceCriteria: ['Old'], passes: true },
    { id: 'S2', title: 'Renew', acceptanceCriteria: ['Once', 'Online'], hint: 'Use the queue' },
  ];
  const plan = parsePlan(JSON.stringify({ description: 'Loans', userStories }), 'prd.json');

  expect(plan).toMatchObject({ goal: 'Loans', criteria: ['S2 Renew: Once', 'S2 Renew: Online'] });
  expect(plan.notes).toContain('Use the queue');
});

test.each([
  ['prd.json', '{"userStories": [', 'prd.json is not valid JSON'],
  ['prd.txt', '{"tasks": []}', '"userStories" is missing'],
  ['prd.json', '{"userStories": [{"title": "A"}]}', '"userStories.0.acceptanceCriteria" is missing'],
  ['tasks.yaml', 'tasks:\n- title: A', 'tasks.yaml is YAML'],
])('%s holding %j is refused', (source, text, message) => expect(() => parsePlan(text, source)).toThrow(message));

/** Each `@` becomes a word that occurs nowhere else in the file. */
const LINES = [
  ...['# @', '## @', '### R1. @', '#### Scenario: @', '## Goal', '## Criteria', '### Requirements (@)', '## Checks'],
  ...[
    '## Tasks',
    '## Verification',
    '## Out of scope',
    '## Overview',
    '**@**',
    'Notes:',
    '**Criteria**',
    '## Task 1: @',
  ],
  ...[
    '@',
    '@:',
    'It must @:',
    '#1 @',
    '- @',
    '  - @',
    '1. @',
    '- [ ] @',
    '- [x] @',
    '  - [ ] @',
    '• @',
    '    @',
    '> @',
  ],
  ...['Given @', 'Then @', '| @ | @ |\n|-|-|', '| @ | @ | @ |', '- `ls @` @', 'ls @ # @', '$ ls @', '[@]: @'],
  ...['```', '```sh', '```sh @', '  ```', '---', '===', '<!-- @', '@ -->', '', '', ''],
];
const files = fc.array(fc.constantFrom(...LINES), { maxLength: 30, size: 'max' }).map((lines) => {
  let count = 0;
  return ['# Loans', '## Criteria', '- A', '', ...lines].join('\n').replaceAll('@', () => `w${count++}w`);
});

test('no line of a file is lost to the roles', () => {
  holds(
    fc.property(files, (text) => {
      const { goal, criteria, checks, notes } = read(text);
      const passedOn = [goal, ...criteria, ...checks, notes].join('\n');
      for (const word of text.match(/w\d+w/g) ?? []) expect(passedOn).toContain(word);
    }),
  );
});

test('a plan that was read and saved reads the same again', () => {
  holds(
    fc.property(files, (text) => {
      const plan = read(text);
      const { goal, criteria, checks } = plan;
      expect(read(formatPlan(plan, catalogues.en))).toMatchObject({ goal, criteria, checks });
    }),
  );
});
