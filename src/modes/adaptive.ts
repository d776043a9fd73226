import { tell } from '../loop/apply.ts';
import { next } from '../loop/next.ts';
import { RULES } from '../loop/rules.ts';
import { consult } from '../loop/steps.ts';
import { adviceIn } from '../roles/json-reply.ts';
import { type NavigatorStep, navigator } from '../roles/mode-advisers.ts';
import { numbered } from '../text/numbered.ts';
import {
  applyDeliberation,
  candidatePlans,
  candidatesOf,
  type Deliberation,
  deliberate,
  knownText,
  newDeliberation,
  type Stage,
  select,
} from './deliberation.ts';
import type { Mode, ModeView, Step } from './mode.ts';

/** Of the dead end at hand. */
interface Navigation extends Deliberation {
  choices: number;
  /** The Navigator's latest choice; `none` if it failed, or chose what it was not offered. */
  choice?: NavigatorStep | 'none';
}

type View = ModeView<Navigation>;

const STAGES_OF: Partial<Record<NavigatorStep, Stage[]>> = {
  'propose-hypotheses': ['analyse'],
  'test-hypotheses': ['investigate'],
  'new-strategies': ['propose', 'prune'],
  'run-candidates': ['run'],
};

const initial = (): Navigation => ({ ...newDeliberation([]), choices: 0, choice: undefined, winner: undefined });

function openChoices({ mode, main, settings }: View): NavigatorStep[] {
  const hasCandidates = main.lanes.ended.length > 0;
  const isOpen: Record<NavigatorStep, boolean> = {
    correct: true,
    critique: true,
    'stronger-model': settings.strongerModel !== undefined && main.worker.assignment === undefined,
    'propose-hypotheses': true,
    'test-hypotheses': mode.hypotheses.length > 0,
    'new-strategies': true,
    'run-candidates': mode.approaches.length > 0 && !hasCandidates,
    select: hasCandidates,
  };
  return (Object.keys(isOpen) as NavigatorStep[]).filter((choice) => isOpen[choice]);
}

function askNavigator(run: View, why: string): Step {
  const { mode, main } = run;
  const results = candidatesOf(main).map(
    ({ outcome, passed, reason }) => `${outcome}, checks ${passed ? 'pass' : 'fail'}: ${reason}`,
  );
  return consult({
    adviser: navigator,
    shown: 'run',
    sections: {
      why_you_are_asked: why,
      known: knownText(mode),
      untested_hypotheses: numbered(mode.hypotheses),
      approaches: numbered(mode.approaches.map(({ strategy }) => strategy)),
      candidates: numbered(results),
      steps: openChoices(run).join(', '),
    },
    describe: ({ step, guidance }) => `${step}: ${guidance}`,
  });
}

function navigate(run: View, why: string): Step {
  const { mode, main } = run;
  const { choice, choices, winner } = mode;
  const isOver = choice === 'select' || choice === 'none' || choices >= RULES.navigatorSteps || winner !== undefined;
  if (!isOver && choice !== 'critique') return askNavigator(run, why);
  // Candidates that were paid for are not thrown away.
  if (main.lanes.ended.length > 0 && choice !== 'critique') return select(run) ?? { kind: 'start-iteration' };
  return { kind: 'replan', why: [why, knownText(mode)].filter(Boolean).join('\n') };
}

function applyChoice(run: View, { step, guidance }: { step?: NavigatorStep; guidance: string }): void {
  const { mode, main, settings } = run;
  const choice = openChoices(run).find((open) => open === step);
  Object.assign(mode, {
    choice: choice ?? 'none',
    choices: mode.choices + 1,
    todo: (choice && STAGES_OF[choice]) ?? [],
  });
  if (choice === 'correct') tell(main, { instruction: [guidance, knownText(mode)].join('\n').trim() });
  else if (choice === 'stronger-model') {
    main.worker.assignment = settings.strongerModel;
    tell(main, { strategy: guidance || main.current.needsPlan });
  } else return;
  main.current.needsPlan = undefined;
}

/** The plain loop, until a dead end. Then a Navigator chooses how much to spend on getting out of it. */
export const adaptive: Mode<Navigation> = {
  initial,
  apply(run, event) {
    if (event.type === 'iteration.started') Object.assign(run.mode, initial());
    else if (event.type !== 'advice' || event.topic !== navigator.topic) applyDeliberation(run, event);
    else applyChoice(run, adviceIn(event, navigator) ?? { guidance: '' });
  },
  next(run) {
    const step = next(run.main, run.settings);
    return step.kind === 'replan' ? (deliberate(run) ?? navigate(run, step.why)) : step;
  },
  lanePlans: candidatePlans,
};
