import { join } from 'node:path';
import { readAgentFiles } from '../agents/agent-files.ts';
import { withTemporaryEnvironment } from '../agents/environment.ts';
import { AgentPool } from '../agents/pool.ts';
import { readProjectInstructions } from '../agents/project-instructions.ts';
import { sandboxFor, verifyBackends } from '../agents/verify.ts';
import type { AgentEnvironment } from '../backends/backend.ts';
import { knownBackends } from '../backends/registry.ts';
import { findChecks } from '../checks/find.ts';
import type { Settings } from '../config/settings.ts';
import type { Emit, ForgeEvent } from '../events.ts';
import { findRepository } from '../git/repository.ts';
import { catalogues } from '../i18n/index.ts';
import { secretsOf } from '../journal/secrets.ts';
import { WholeWords } from '../journal/whole-words.ts';
import { type Dialogue, negotiate } from '../plan/negotiate.ts';
import type { Plan } from '../plan/plan-file.ts';
import { tryChecks } from '../plan/try-checks.ts';
import { planner } from '../roles/planner.ts';
import { Budget, type SpentTurn, spentOn } from '../run/budget.ts';
import type { RunOptions } from '../run/options.ts';
import { openSandbox } from '../sandbox/sandbox.ts';
import { clip } from '../text/clip.ts';
import type { Source } from '../values.ts';
import { criteriaOf, openProject } from './project.ts';
import { listProjectFiles } from './project-files.ts';

const FILE_LIST_BUDGET = 16_000;

export interface PlanOptions extends RunOptions {
  goal: string;
  context?: string;
  dialogue: Dialogue;
}

/** A plan with the turns that drafting it took, which count toward the run that follows. */
export type PaidPlan = Plan & { turns: SpentTurn[] };

interface Planning {
  environment: AgentEnvironment;
  settings: Settings;
  signal: AbortSignal;
  emit: Emit;
}

/** A Planner with no tools needs no sandbox, and its commands do. Where there is none, the run will say so. */
async function tryInvented(commands: string[], { environment, settings, signal, emit }: Planning): Promise<string[]> {
  const { root, processes } = environment;
  if (commands.length === 0 || settings.noCheck) return commands;
  const isReady = environment.sandbox.enabled || settings.noSandbox;
  const sandbox = isReady ? environment.sandbox : await openSandbox(processes.env).catch(() => undefined);
  if (!sandbox) return commands;
  const project = { ...environment, sandbox, readOnly: [join(root, '.git')] };
  return tryChecks(commands, { project, settings, signal }, (message) =>
    emit({ type: 'notice', code: 'plan-check', text: message(catalogues[settings.lang]) }),
  );
}

/** Has the read-only Planner draft a plan with the user. It changes nothing in the project, and makes no repository. */
export async function plan(options: PlanOptions): Promise<PaidPlan | undefined> {
  const { goal, context, dialogue, onEvent } = options;
  const { dir, env, settings, personas } = await openProject(options);
  const task = { criteria: criteriaOf([goal, ...settings.require]), context, notes: [] };
  const root = (await findRepository(dir, env))?.root ?? dir;
  const checks = settings.check.length > 0 || settings.noCheck ? settings.check : findChecks({ dir, root, env });

  const [secrets, words] = [secretsOf(env, settings), new WholeWords()];
  const sources: Source[] = [];
  const turns: SpentTurn[] = [];
  const spent = new AbortController();
  const signal = AbortSignal.any([spent.signal, options.signal ?? spent.signal]);
  // It runs only during a turn, since the user's time to answer is not the run's.
  let budget: Budget | undefined;
  const emit: Emit = (event) => {
    if (event.type === 'turn.started')
      budget = new Budget(settings, spentOn(turns), (stop) => spent.abort(stop), 'planning');
    budget?.observe(event);
    if (event.type === 'turn.ended' || event.type === 'turn.failed') {
      turns.push(event);
      budget?.close();
    }
    if (event.type === 'sources') sources.push(...event.sources);
    for (const whole of words.pass({ ...event, at: Date.now() } as ForgeEvent)) onEvent?.(secrets.conceal(whole));
  };
  const backends = [...(options.backends ?? []), ...knownBackends(settings, env)];
  const sandbox = await sandboxFor([planner], settings, backends, env);
  return withTemporaryEnvironment(
    { dir, root, env, settings, personas, sandbox, instructions: readProjectInstructions(root, dir) },
    async (opened) => {
      const environment = { ...opened, agentFiles: await readAgentFiles({ root, dir, env }) };
      const { assignments, ready } = await verifyBackends([planner], settings, backends, environment);
      ready.forEach(emit);
      const agents = new AgentPool(assignments, { settings, emit, signal });
      const files = agents.isPromptOnly(planner.name)
        ? clip((await listProjectFiles(dir)).join('\n'), FILE_LIST_BUDGET)
        : undefined;
      const agreed = await negotiate({
        goal: goal.trim(),
        brief: { task, checks, files },
        agents,
        dialogue,
        sources,
        tryChecks: (commands) => tryInvented(commands, { settings, signal, environment, emit }),
        hasPreview: settings.preview !== undefined,
        t: catalogues[settings.lang],
      }).finally(() => {
        budget?.close();
        return assignments.close();
      });
      return agreed && { ...agreed, turns };
    },
  );
}
