import fc from 'fast-check';
import { expect, test } from 'vitest';
import { catalogues } from '../../src/i18n/index.ts';
import { parsePlan } from '../../src/plan/parse-plan.ts';
import { formatPlan } from '../../src/plan/plan-file.ts';
import { anyText, holds } from '../support/properties.ts';

const EXPECTED = {
  goal: 'Add dark mode',
  criteria: ['토글 버튼이 있다', 'It survives a reload'],
  checks: ['npm test'],
};

test.each([
  '## Goal\nAdd dark mode\n## Acceptance criteria\n1. 토글 버튼이 있다\n2. It survives a reload\n## Checks\n```sh\n# all of them\nnpm test\n```',
  '# Add dark mode\r\n\r\n### CRITERIA:\r\n\r\n- [ ] 토글 버튼이 있다  \r\n\r\n- [x] It survives a reload\r\n\r\n### checks\r\n* `npm test` (the unit tests)\r\n',
  '# 계획\n## 목표\nAdd dark mode\n## 완료\u00a0기준\n  C1: 토글 버튼이 있다\n  C2: It survives a reload\n## 검사\n$ npm test',
  '# Add dark mode\n## Criteria\n### Looks\n1. 토글 버튼이 있다\n### Storage\n2. It survives a reload\n## Checks\n### Unit\nnpm test\n### Notes\nBe careful.',
  'Add dark mode\n\n## 2. **Criteria**\n토글 버튼이 있다\nIt survives a reload\n##Checks\nnpm test',
])('%j reads as the same plan', (text) => expect(parsePlan(text, 'plan.md')).toMatchObject(EXPECTED));

test('other sections are kept for the roles to read', () => {
  expect(parsePlan('# Goal\nA\n## Steps\n1. B\n## Criteria\n- C\n  and D\n## Risks\nE', 'plan.md')).toMatchObject({
    notes: '## Steps\n1. B\n## Risks\nE',
    criteria: ['C\nand D'],
  });
});

test('steps are read with any quotes or none, and a line that is no step is named', () => {
  const withSteps = (...lines: string[]) =>
    parsePlan(`## Criteria\n- A\n## interactions\n${lines.map((line) => `- ${line}`).join('\n')}`, 'plan.md')
      .interactions;

  expect(withSteps('Click 다크 모드', 'type “Name” `Kim`', 'RELOAD', 'expect text "Dark"')).toMatchObject([
    { target: '다크 모드' },
    { target: 'Name', text: 'Kim' },
    { action: 'reload' },
    { text: 'Dark' },
  ]);
  expect(() => withSteps('run alert(1)')).toThrow('"run alert(1)" is not a step');
});

test('a plan without criteria is refused with the heading to add', () => {
  expect(() => parsePlan('# Add dark mode\n- a toggle', 'plan.md')).toThrow(
    'plan.md has no criteria. List them under the heading "## Acceptance criteria"',
  );
});

test('a saved plan reads back, in either language', () => {
  const line = anyText.map((text) => `x${text.replace(/\s/g, '')}`);
  const markdown = fc.constantFrom(
    ...['## Checks', '```', '\\#', '---', '===', '', 'Criteria:', '**Out of scope**', '<!-- a', '-->', '- a', '  b'],
    ...['[x] a', 'C1: a', 'Given a', 'Then b', 'Out of scope: a', '| a |\n|-|', '$ a', 'a # b', '`a`', 'cd a'],
  );
  const text = fc
    .array(fc.oneof(line, markdown), { minLength: 1, maxLength: 4 })
    .map((lines) => lines.join('\n').trim() || 'x');
  const plans = fc.record({
    goal: text,
    criteria: fc.array(text, { minLength: 1 }),
    checks: fc.array(text),
    interactions: fc.array(
      fc.oneof(
        anyText.map((text) => ({ action: 'type', target: `#${text}`, text })),
        line.map((text) => ({ action: 'expect', target: '', text })),
      ),
    ),
    notes: fc.constant('## Steps\n\n1. Begin'),
  });

  holds(
    fc.property(
      plans,
      fc.constantFrom(catalogues.en, catalogues.ko),
      (plan, t) => void expect(parsePlan(formatPlan(plan, t), 'plan.md')).toMatchObject(plan),
    ),
  );
});

test('the hundredth criterion keeps its fence', () => {
  const criteria = Array.from({ length: 101 }, (_, index) => `Case ${index}\n\n\`\`\`\n- a\n\`\`\``);
  const saved = formatPlan({ goal: 'A', criteria, checks: [], notes: '' }, catalogues.en);

  expect(parsePlan(saved, 'plan.md').criteria).toEqual(criteria);
});
