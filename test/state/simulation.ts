import { validateSettings } from '../../src/config/settings.ts';
import { durableEventSchema } from '../../src/events.ts';
import { next as nextInLane } from '../../src/loop/next.ts';
import { apply, fold, next, type RunState } from '../../src/run/state.ts';

/** Answers each step with the events that it would end in, with no process, git or file. */

export interface Script {
  /** `undefined` for a turn that changes nothing. */
  tree?(iteration: number): string | undefined;
  reply?(iteration: number): string | undefined;
  isRed?(iteration: number): boolean;
  verdict?(loop: any, lane?: string): string | object;
  advice?: Record<string, (state: RunState, step: any) => object | undefined>;
}

const usage = { input: 1, cached: 0, output: 1 };
const digestOf = (tree: string) =>
  [...tree].reduce((sum, char) => (sum * 131n + BigInt(char.charCodeAt(0))) % 2n ** 60n, 7n);
const valid = (event: object) => durableEventSchema.parse({ at: 0, ...event });

export const started = (settings: object = {}, more: object = {}) =>
  valid({
    type: 'run.started',
    format: 2,
    run: 'run',
    dir: '/project',
    goal: 'Go',
    criteria: [{ id: 'C1', text: 'Go' }],
    checks: ['test'],
    interactions: [],
    instructions: [],
    personas: {},
    uncommitted: [],
    settings: validateSettings(settings),
    ...more,
  });

export const resumed = ({ settings }: RunState, changed: object = {}, more: object = {}) =>
  valid({
    type: 'run.resumed',
    format: 2,
    run: 'run',
    settings: { ...settings, ...changed },
    edited: [],
    iterations: 0,
    usage,
    ...more,
  });

export const note = (text: string) => valid({ type: 'message', notes: [text], checks: [] });

function eventsFor(step: any, state: RunState, script: Script, lane?: string): object[] {
  const loop = lane ? state.lanes.get(lane) : state.main;
  const { iteration, tree } = loop;
  const advice = (role: string, topic: string, about?: string) => {
    const value = script.advice?.[topic]?.(state, step);
    return { type: 'advice', role, topic, about, value, text: value ? `${about} [confirmed] ` : '' };
  };
  switch (step.kind) {
    case 'record':
      return [step.event];
    case 'start-iteration':
      return [{ type: 'iteration.started', iteration: iteration + 1, tree, edited: [] }];
    case 'work': {
      const reply = script.reply?.(iteration) ?? 'Finished.';
      return [{ type: 'turn.ended', role: 'worker', backend: 'b', usage, ms: 1, conversation: `c${iteration}`, reply }];
    }
    case 'checkpoint': {
      const now = iteration === 0 ? 'start' : ((script.tree ? script.tree(iteration) : `${lane}${iteration}`) ?? tree);
      const digest = (iteration === 0 ? 0n : digestOf(tree) ^ digestOf(now)).toString(16);
      return [
        {
          type: 'checkpoint',
          iteration,
          tree: now,
          changed: iteration && now !== tree ? ['a'] : [],
          digest,
          restored: [],
        },
      ];
    }
    case 'check': {
      const status = script.isRed?.(iteration) ? 'failed' : 'passed';
      const results = [{ command: 'test', origin: 'given', status, output: `in ${iteration} cases`, ms: 1 }];
      return [{ type: 'checks.ended', iteration, results, tree, created: [] }];
    }
    case 'evaluate': {
      const said = script.verdict?.(loop, lane) ?? 'DONE';
      const empty = { criteria: [], findings: [], waivers: [], scores: {}, summary: '', reason: `Reason ${iteration}` };
      return [{ type: 'verdict', iteration, ...empty, ...(typeof said === 'string' ? { verdict: said } : said) }];
    }
    case 'replan':
      return [advice('strategist', 'plan')];
    case 'consult':
      return step.consultations.map(({ adviser, about }) => advice(adviser.name, adviser.topic, about));
    case 'go-back':
      return [{ type: 'restored', checkpoint: step.checkpoint, tree: `back${iteration}`, edited: [] }];
    case 'land':
      return [
        {
          type: 'landed',
          name: step.lane.name,
          tree: step.lane.tree,
          changed: ['a'],
          edited: [],
          conflicts: [],
          unmerged: '',
        },
      ];
  }
}

/** Goes on from a journal until the run ends or asks. `steps` names what it did. */
export function simulate(history: any[], script: Script = {}) {
  const [events, state, steps] = [[...history], fold(history as any), [] as string[]];
  const emit = (event: object, lane?: string) => {
    events.push(valid({ ...event, lane }));
    apply(state, events.at(-1));
  };
  const take = (step: any, lane?: string) => {
    if (events.length > 3000) throw new Error(`It never ends: ${steps.slice(-20)}`);
    steps.push(
      [lane, step.consultations?.[0].adviser.topic ?? step.event?.type ?? step.kind].filter(Boolean).join(' '),
    );
    for (const event of eventsFor(step, state, script, lane)) emit(event, lane);
  };
  const runLane = ({ name, title }) => {
    emit({ type: 'lane.started', title }, name);
    const loop = state.lanes.get(name);
    let step: any = nextInLane(loop, state.settings);
    for (; step.kind !== 'end'; step = nextInLane(loop, state.settings)) take(step, name);
    const facts = {
      iterations: loop.iteration,
      base: loop.base,
      tree: loop.tree,
      paths: ['a'],
      checksPassed: 1,
      met: 1,
    };
    emit({ type: 'lane.ended', name, title, outcome: step.outcome, reason: '', passed: true, ...facts });
  };
  for (;;) {
    const step: any = next(state);
    if (step.kind === 'end' || step.kind === 'ask') return { events, state, steps, last: step };
    if (step.kind === 'run-lanes') step.plans.forEach(runLane);
    else take(step);
  }
}
