import { expect, test } from 'vitest';
import { upgrade } from '../../src/journal/upgrade.ts';

const START = { type: 'run.started', format: 1 };
const stopped = (...notes: string[]) => ({ type: 'run.ended', at: 5, unread: { notes, checks: [] } });

test.each([
  ['strategist.3', 'plan'],
  ['strategist.3-2', 'strategies'],
  ['planner.1', 'split'],
  ['evaluator.1', 'split-review'],
  ['writer.2', 'draft'],
  ['navigator.4.0', 'navigator'],
])('the step %s of format 1 is advice on %s', (key, topic) =>
  expect(upgrade([START, { type: 'advice', key }])[1]).toEqual({ type: 'advice', topic }),
);

test("a checkpoint that was no step is an unfinished turn's, in format 1 alone", () => {
  const checkpoint = { type: 'checkpoint' };
  const events = upgrade([
    START,
    checkpoint,
    { ...checkpoint, key: '1' },
    { type: 'run.resumed', format: 2 },
    checkpoint,
  ]);

  expect(events.filter(({ type }) => type === 'checkpoint').map(({ unfinished }) => unfinished)).toEqual([
    true,
    undefined,
    undefined,
  ]);
});

test('notes that format 1 left unread arrive once, unless a turn took them later', () => {
  const messages = (...events) => upgrade([START, ...events]).filter(({ type }) => type === 'message');

  expect(messages(stopped('a'), { type: 'run.resumed' }, stopped('a', 'b'))).toMatchObject([{ notes: ['a', 'b'] }]);
  expect(messages(stopped('a'), { type: 'run.resumed' }, { type: 'amendment' })).toEqual([]);
});

test('upgrading twice changes nothing more', () => {
  const once = upgrade([START, { type: 'checkpoint', key: '0' }, stopped('a'), { type: 'run.resumed', format: 2 }]);

  expect(once).toHaveLength(5);
  expect(upgrade(once)).toEqual(once);
});
