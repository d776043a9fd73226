import { readStoredSettings, type Settings } from '../config/settings.ts';
import type { DurableEvent, EventOf } from '../events.ts';
import type { History } from '../journal/file.ts';
import { apply as applyToLoop } from '../loop/apply.ts';
import { type LoopState, newLoop } from '../loop/state.ts';
import { MODES } from '../modes/index.ts';
import type { Step } from '../modes/mode.ts';
import type { Head } from '../values.ts';
import { addToTotals, noTotals, type RunTotals } from './totals.ts';

/** All that is known of a run. It is a fold of the journal's events, live and on resume alike. */
export interface RunState {
  start: EventOf<'run.started'>;
  settings: Settings;
  /** Where HEAD has to stay. A run of 0.1.0 did not record it. */
  head: Head | undefined;
  main: LoopState;
  /** The parallel lanes that have begun and not ended. */
  lanes: Map<string, LoopState>;
  /** The mode's own part. */
  mode: unknown;
  totals: RunTotals;
  /** Set while the run is at an end. */
  ended?: EventOf<'run.ended'>;
}

export function initialState(start: EventOf<'run.started'>): RunState {
  const { criteria, context, checks, plannedChecks = [], writing, head } = start;
  const settings = readStoredSettings(start.settings);
  const main = newLoop({
    task: { criteria, context, notes: [] },
    // The user's own draft is scored before anything is written.
    worker: { brief: writing?.fromDraft ? undefined : {} },
    checks: [...settings.check, ...checks.filter((command) => !plannedChecks.includes(command))],
    plannedChecks,
    findsChecks: !settings.noCheck && settings.check.length === 0,
    isText: writing !== undefined,
    hasPreview: settings.preview !== undefined,
  });
  const mode = MODES[settings.mode].initial(settings);
  return { start, settings, head, main, lanes: new Map(), mode, totals: noTotals() };
}

/** A lane begins from the main loop as it then stands, with the plan that its mode has for it. */
function newLane(state: RunState, name: string): LoopState {
  const { main, settings } = state;
  const plan = MODES[settings.mode].lanePlans?.(state).find((candidate) => candidate.name === name);
  const inherited = (wanted: string): string[] =>
    [...main.suite.checks.values()].flatMap(({ command, origin }) => (origin === wanted ? command : []));
  return newLoop({
    task: plan?.task ?? main.task,
    worker: { brief: {}, strategy: plan?.strategy, assignment: plan?.worker },
    checks: plan?.checks ? [] : inherited('given'),
    plannedChecks: settings.noCheck ? [] : (plan?.checks ?? inherited('planned')),
    findsChecks: !plan?.checks && main.suite.finds,
    maxIterations: plan?.iterations ?? Number.POSITIVE_INFINITY,
    unread: main.unread,
  });
}

export function apply(state: RunState, event: DurableEvent): RunState {
  const { main, lanes } = state;
  if (event.type === 'run.started') state.start = event;
  if (event.type === 'run.ended') state.ended = event;
  if (event.type === 'run.resumed') {
    [state.settings, state.head, state.ended] = [
      readStoredSettings(event.settings),
      event.head ?? state.head,
      undefined,
    ];
    // A lane's copy is made anew from its last checkpoint, so a turn that had none is lost with the old copy.
    for (const lane of lanes.values()) if (lane.phase === 'worked') lane.phase = 'started';
  }
  const { settings } = state;
  addToTotals(state.totals, event, settings);

  if (event.lane !== undefined) {
    const lane = lanes.get(event.lane) ?? newLane(state, event.lane);
    lanes.set(event.lane, lane);
    applyToLoop(lane, event, settings);
    return state;
  }
  if (event.type === 'lane.ended') lanes.delete(event.name);
  for (const loop of [main, ...(event.type === 'message' ? lanes.values() : [])]) applyToLoop(loop, event, settings);
  MODES[settings.mode].apply(state, event);
  return state;
}

export const fold = (history: History): RunState => history.reduce(apply, initialState(history[0]));

/** What the run does now. It depends on nothing but the state. */
export const next = (state: RunState): Step => MODES[state.settings.mode].next(state);
