import { expect, test } from 'vitest';
import { render } from '../../src/roles/render.ts';

const values = { task: { criteria: [{ id: 'C1' }] }, absent: undefined };

test.each([
  '{{tsak}}',
  '{{task.critera}}',
  '{{#revew}}x{{/revew}}',
  '{{^revew}}x{{/revew}}',
  '{{#task.criteria}}{{di}}{{/task.criteria}}',
])('the unknown name in %s fails', (template) =>
  expect(() => render(template, values)).toThrow('which it was not given'),
);

test('a name that is given as undefined is known, inside a section too', () =>
  expect(
    render('{{#task.criteria}}{{id}}{{#absent}}x{{/absent}}{{/task.criteria}}{{task.criteria.length}}', values),
  ).toBe('C11'));
