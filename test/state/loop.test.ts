import { describe, expect, test } from 'vitest';
import { fold, next } from '../../src/run/state.ts';
import { note, resumed, simulate, started } from './simulation.ts';

const ITERATION = ['start-iteration', 'work', 'checkpoint', 'check'];
const upTo = (events, type: string, count = 1) =>
  events.slice(0, events.indexOf(events.filter((event) => event.type === type)[count - 1]) + 1);

test('an iteration is a turn, a checkpoint, the checks and a verdict, after a baseline', () => {
  const { steps, last } = simulate([started()]);

  expect(steps).toEqual(['checkpoint', 'check', ...ITERATION, 'evaluate']);
  expect(last).toEqual({ kind: 'end', outcome: 'done', reason: 'Reason 1' });
});

test('next changes nothing, and a fold gives the state that the run had', () => {
  const { events, state } = simulate([started()], {
    verdict: ({ iteration }) => (iteration < 4 ? 'REDIRECT' : 'DONE'),
  });
  for (let kept = 1; kept <= events.length; kept++) {
    const folded = fold(events.slice(0, kept) as any);
    const before = structuredClone(folded);
    next(folded);
    expect(folded).toEqual(before);
  }

  expect(fold(events as any)).toEqual(state);
});

test('red checks go back to the Worker, and the Evaluator looks in every third time', () => {
  const { events } = simulate([started({ maxIterations: 7 })], { isRed: () => true, verdict: () => 'IMPROVE' });

  expect(events.filter(({ type }) => type === 'verdict').map(({ iteration }) => iteration)).toEqual([3, 6]);
});

test('a REDIRECT brings a plan, going back, and a new conversation', () => {
  const { events, steps } = simulate([started()], {
    verdict: ({ iteration }) => (iteration === 1 ? 'REDIRECT' : 'DONE'),
    advice: { plan: () => ({ plan: 'Start again.', checkpoint: 0 }) },
  });

  expect(steps.slice(6, 10)).toEqual(['evaluate', 'replan', 'go-back', 'start-iteration']);
  expect(fold(upTo(events, 'restored')).main.worker).toMatchObject({
    strategy: 'Start again.',
    conversation: undefined,
  });
});

test('an idle Worker stalls the run after two changes of course, and only a word from the user revives it', () => {
  const script = { tree: () => undefined, verdict: ({ task }) => (task.notes.length > 0 ? 'DONE' : 'IMPROVE') };
  const { events, state, last } = simulate([started()], script);

  expect(last.outcome).toBe('stalled');
  expect(state.main.iteration).toBe(6);
  expect(simulate([...events, resumed(state)], script).steps).toEqual([]);
  expect(simulate([...events, resumed(state), note('Look in lib/')], script).last.outcome).toBe('done');
});

test.each([
  ['Worker', { reply: () => 'BLOCKED: Which one?' }],
  ['Evaluator', { verdict: () => ({ verdict: 'BLOCKED', reason: 'Which one?' }) }],
])("the %s's question stays open until it is answered", (_, script) => {
  const { events, last } = simulate([started()], script);
  const answered = fold([...events, { type: 'answer', at: 0, question: 'Which one?', answer: 'This' }] as any);

  expect(last).toEqual({ kind: 'ask', question: 'Which one?' });
  expect(next(answered)).toEqual({ kind: 'start-iteration' });
  expect(answered.main.task.notes).toEqual(['Asked "Which one?", the user answered: This']);
});

test('a note that comes during a turn stays unread until the next one', () => {
  const { events } = simulate([started()]);
  const [before, turn] = [upTo(events, 'iteration.started'), events.find(({ type }) => type === 'turn.ended')];
  const { steps, state } = simulate([...before, note('Use tabs'), turn], {
    verdict: ({ iteration }) => (iteration === 1 ? 'IMPROVE' : 'DONE'),
  });

  expect(steps.slice(3, 6)).toEqual(['start-iteration', 'amendment', 'work']);
  expect(state.main.task.notes).toEqual(['Use tabs']);
});

describe('an unfinished iteration', () => {
  const checked = upTo(simulate([started()]).events, 'checks.ended', 2);
  const state = fold(checked);

  test('keeps its check results while the tree is the same', () =>
    expect(simulate([...checked, resumed(state, {}, { tree: state.main.tree })]).steps).toEqual(['evaluate']));

  test('is checked again if the tree has changed', () =>
    expect(simulate([...checked, resumed(state, {}, { tree: 'edited' })]).steps).toEqual(['check', 'evaluate']));
});

test("the user's own draft is judged before anything is written, and each later round has a plan", () => {
  const { events } = simulate([started({ maxIterations: 1 }, { writing: { fromDraft: true } })], {
    verdict: () => 'IMPROVE',
  });

  expect(events.map(({ type }) => type)).not.toContain('turn.ended');
  expect(next(fold([...events, resumed(fold(events as any), { maxIterations: 2 })] as any)).kind).toBe('replan');
});
