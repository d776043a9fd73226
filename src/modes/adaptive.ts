import { advise } from '../loop/consult.ts';
import { askStrategist, briefing } from '../loop/replan.ts';
import { numbered } from '../plan/plan-file.ts';
import { type NavigatorStep, navigator } from '../roles/mode-advisers.ts';
import { Deliberation } from './deliberation.ts';
import type { Mode } from './mode.ts';

const MAX_STEPS = 6;

interface Step {
  possible: boolean;
  take(guidance: string): Promise<unknown> | unknown;
  /** The Worker goes on after it. */
  final?: boolean;
}

/** The plain loop, until a dead end. Then a Navigator chooses how much to spend on getting out of it. */
export const adaptive: Mode = (loop, runLanes) => {
  const { world } = loop;
  let { strongerModel } = world.settings;

  loop.replan = async (_, why) => {
    const deliberation = new Deliberation(loop, runLanes);
    const critique = (): Promise<void> => askStrategist(loop, [why, deliberation.known].filter(Boolean).join('\n'));
    const steps = (): Record<NavigatorStep, Step> => ({
      correct: {
        possible: true,
        final: true,
        take: (guidance) => loop.tell({ instruction: [guidance, deliberation.known].join('\n').trim() }),
      },
      critique: { possible: true, final: true, take: critique },
      'stronger-model': {
        possible: strongerModel !== undefined,
        final: true,
        async take(guidance) {
          await world.agents.recast(loop.craft.maker, strongerModel ?? '');
          strongerModel = undefined;
          loop.tell({ strategy: guidance || why });
        },
      },
      'propose-hypotheses': { possible: true, take: () => deliberation.proposeHypotheses() },
      'test-hypotheses': { possible: deliberation.hypotheses.length > 0, take: () => deliberation.testHypotheses() },
      'new-strategies': {
        possible: true,
        take: () => deliberation.proposeStrategies().then(() => deliberation.dropWeakApproaches()),
      },
      'run-candidates': {
        possible: deliberation.approaches.length > 0 && deliberation.candidates.length === 0,
        take: () => deliberation.runCandidates(),
      },
      select: { possible: deliberation.candidates.length > 0, final: true, take: () => deliberation.select() },
    });

    for (let count = 0; count < MAX_STEPS; count++) {
      const open = new Map(Object.entries(steps()).filter(([, { possible }]) => possible));
      const prompt = () =>
        briefing(loop, {
          why_you_are_asked: why,
          known: deliberation.known,
          untested_hypotheses: numbered(deliberation.hypotheses),
          approaches: numbered(deliberation.approaches.map(({ strategy }) => strategy)),
          candidates: numbered(
            deliberation.candidates.map(
              ({ outcome, passed, reason }) => `${outcome}, checks ${passed ? 'pass' : 'fail'}: ${reason}`,
            ),
          ),
          steps: [...open.keys()].join(', '),
        });
      const choice = await advise(world, navigator, {
        key: `${loop.iteration}.${count}`,
        prompt,
        describe: ({ step, guidance }) => `${step}: ${guidance}`,
      });
      const step = choice && open.get(choice.step);
      if (!step) break;
      await step.take(choice.guidance);
      if (step.final) return;
    }
    // Candidates that were paid for are not thrown away.
    await (deliberation.candidates.length > 0 ? deliberation.select() : critique());
  };
  return loop.run();
};
