import { afterEach, describe, expect, test } from 'vitest';
import { RULES } from '../../src/loop/rules.ts';
import { fold } from '../../src/run/state.ts';
import { note, resumed, type Script, simulate, started } from './simulation.ts';

const RELEASED = { ...RULES };
afterEach(() => void Object.assign(RULES, RELEASED));

const strategies = () => ({ strategies: ['x', 'y', 'z'].map((name) => ({ name, approach: name })) });
const NAVIGATION = ['propose-hypotheses', 'test-hypotheses', 'new-strategies', 'run-candidates', 'select'];
const parts = [{ name: 'a' }, { name: 'b' }, { name: 'c', after: ['a'] }].map((part) => ({ ...part, goal: part.name }));

/** A run that meets every rule: red checks, idle turns, repeated findings, a REDIRECT, a long history, a failed stage. */
const SCRIPT: Script = {
  tree: (iteration) => ([4, 5].includes(iteration) ? undefined : `tree${iteration}`),
  isRed: (iteration) => [1, 2].includes(iteration),
  verdict({ iteration, task }, lane) {
    if (lane) return iteration < 3 ? 'IMPROVE' : 'DONE';
    if (task.criteria.some(({ id }) => id.startsWith('S2'))) return { verdict: 'IMPROVE', progress: true };
    if (iteration === 6) return 'REDIRECT';
    return iteration > 9 ? 'DONE' : { verdict: 'IMPROVE', reason: 'word '.repeat(140), progress: iteration === 7 };
  },
  advice: {
    plan: () => ({ plan: 'Again.', checkpoint: 1 }),
    memory: () => ({ decisions: [], deadEnds: [], openFindings: [] }),
    analyst: () => ({ observations: [], hypotheses: ['one', 'two'] }),
    investigator: () => ({ result: 'confirmed' }),
    strategies,
    critic: () => ({ drop: [{ number: 1 }] }),
    judge: () => ({ winner: 2 }),
    navigator: ({ mode }: any) => ({ step: NAVIGATION[mode.choices] ?? 'critique' }),
    split: () => ({ parts }),
    'split-review': ({ mode }: any) => ({ problems: mode.attempts === 1 ? ['Vague.'] : [] }),
    scout: () => ({ improvements: ['one', 'two', 'three'] }),
  },
};

/** Names each thing that was paid for. Roles that are rightly asked several times in an iteration are left out. */
function purchases(events): string[] {
  const iterations = new Map<string | undefined, number>();
  return events.flatMap((event) => {
    const { type, lane, topic, about, name } = event;
    if (type === 'iteration.started') iterations.set(lane, event.iteration);
    const isPaid = ['turn.ended', 'verdict', 'checks.ended', 'advice', 'lane.ended'].includes(type);
    if (!isPaid || ['navigator', 'split', 'split-review'].includes(topic)) return [];
    return [lane, name ? '' : iterations.get(lane), type, topic, about, name].join(' ');
  });
}

const CHANGES = [
  ...Object.entries(RULES).flatMap(([rule, value]) =>
    [rule === 'historyBudget' ? 1000 : 1, value * 3].map((changed) => ({ rules: { [rule]: changed }, settings: {} })),
  ),
  ...[3, 40].map((maxIterations) => ({ rules: {}, settings: { maxIterations } })),
];

describe.each(['forge', 'refine', 'team', 'deepthink', 'adaptive'])('%s', (mode) => {
  const { events, last, steps } = simulate([started({ mode, maxIterations: 22 })], SCRIPT);

  test('has a journal that meets its own roles', () => {
    const own = { forge: 'replan', refine: 'scout', team: 'split-review', deepthink: 'judge', adaptive: 'judge' }[mode];

    expect(last.outcome).toBe('done');
    expect(steps).toContain(own);
  });

  test('resumes from any event to the same journal, if nothing has changed', () => {
    for (let kept = 1; kept < events.length; kept++)
      expect(purchases(simulate(events.slice(0, kept), SCRIPT).events)).toEqual(purchases(events));
  });

  test.each(CHANGES)('pays for no finished step twice after $rules $settings', ({ rules, settings }) => {
    Object.assign(RULES, rules);
    for (let kept = 1; kept < events.length; kept++) {
      const before = events.slice(0, kept);
      const stopped = fold(before as any);
      // A lane's turn that no checkpoint holds is lost with its copy, and so is not finished.
      if ([...stopped.lanes.values()].some(({ phase }) => phase === 'worked')) continue;
      const after = simulate([...before, resumed(stopped, settings)], SCRIPT);
      const paid = purchases(after.events);

      expect(paid.length, `after event ${kept}`).toBe(new Set(paid).size);
      expect(after.state.main.iteration).toBeGreaterThanOrEqual(stopped.main.iteration);
      if (before.some(({ lane }) => lane)) expect(after.steps).not.toContain('split');
    }
  });
});

test('refine, resumed with a higher limit and a hint, goes on where it was and keeps the hint', () => {
  const script: Script = {
    verdict: ({ iteration, task }) => (iteration === 1 || task.notes.length > 0 ? 'DONE' : 'IMPROVE'),
    advice: { scout: ({ mode }: any) => ({ improvements: mode.stages === 0 ? ['More'] : [] }) },
  };
  const { events, state, last } = simulate([started({ mode: 'refine', maxIterations: 4 })], script);
  const after = simulate([...events, resumed(state, { maxIterations: 20 }), note('A hint')], script);

  expect(last.outcome).toBe('limit');
  expect(after.steps.slice(0, 3)).toEqual(['start-iteration', 'amendment', 'work']);
  expect(after.state.main.task).toMatchObject({ criteria: [{ id: 'C1' }], notes: ['A hint'] });
  expect(after.last.outcome).toBe('done');
});
