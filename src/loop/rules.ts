/** The numbers that decide what a run does next. No journal depends on them, so any can change between releases. */
export const RULES = {
  /** While checks stay red, the Evaluator still looks in this often. */
  lookInEvery: 3,
  /** Iterations with no new tree, and repeats of one output or finding, that make a stall. */
  idleLimit: 2,
  repeatLimit: 3,
  fruitlessRedirectLimit: 2,
  /** The characters of history past which the Memory condenses it. */
  historyBudget: 12_000,
  /** adaptive: the Navigator's steps at one dead end. */
  navigatorSteps: 6,
  /** team */
  splitAttempts: 3,
  maxParts: 12,
  /** refine: one stage's improvements, and the iterations to build them and then to fix their bugs. */
  maxImprovements: 3,
  buildIterations: 5,
  bugFixingIterations: 3,
};
