import { expect, test, vi } from 'vitest';
import { RunControl } from '../../src/run/control.ts';

function attached(control: RunControl, question?: string) {
  const run = { emit: vi.fn(), openQuestion: () => question, stop: vi.fn() };
  return { ...run, detach: control.attach(run) };
}

test('what is sent before a run begins reaches it in order, and no later run', () => {
  const control = new RunControl();
  control.note('First');
  control.answer('Second');
  control.stop();
  const first = attached(control);
  first.detach();

  expect(first.emit.mock.calls.map(([{ notes }]) => notes)).toEqual([['First'], ['Second']]);
  expect(first.stop).toHaveBeenCalledOnce();
  expect(attached(control).emit).not.toHaveBeenCalled();
});

test('an answer from elsewhere ends the wait on ask, and is recorded once', async () => {
  const control = new RunControl();
  const { emit } = attached(control, 'Which?');
  const ask = (_: string, signal: AbortSignal) =>
    new Promise<string>((resolve) => signal.addEventListener('abort', () => resolve('Too late')));
  const waiting = control.waitForAnswer('Which?', ask, new AbortController().signal);
  control.answer('This');

  expect(await waiting).toBe(true);
  expect(emit.mock.calls).toEqual([[{ type: 'answer', question: 'Which?', answer: 'This' }]]);
});
