import { RoleAssignments } from '../agents/assignments.ts';
import { withTemporaryEnvironment } from '../agents/environment.ts';
import { describeFailure } from '../agents/remedy.ts';
import { reach } from '../backends/api/models.ts';
import { type Endpoint, keyFor } from '../backends/api/presets.ts';
import { TurnFailure } from '../backends/backend.ts';
import { endpoints, knownBackends } from '../backends/registry.ts';
import { loadSettings } from '../config/load.ts';
import { resolveProjectDir } from '../config/paths.ts';
import { UsageError } from '../errors.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import type { RunOptions } from '../run/options.ts';
import { NO_SANDBOX } from '../sandbox/sandbox.ts';

export interface ProviderState {
  name: string;
  baseUrl: string;
  keyVariable: string | undefined;
  ready: boolean;
  needs: 'key' | 'server';
}

/** A hosted provider is ready if its key is set. Only a server that takes no key is asked whether it is there. */
async function stateOf(endpoint: Endpoint, env: NodeJS.ProcessEnv): Promise<ProviderState> {
  const { name, baseUrl, needsKey, keyVariables } = endpoint;
  const key = keyFor(endpoint, env);
  const ready = needsKey
    ? key !== undefined
    : await reach(endpoint, key).then(
        () => true,
        () => false,
      );
  return { name, baseUrl, keyVariable: keyVariables[0], ready, needs: needsKey ? 'key' : 'server' };
}

export async function listProviders(
  { dir = '.', env = process.env }: RunOptions,
  only?: string,
): Promise<ProviderState[]> {
  const known = endpoints(await loadSettings({}, resolveProjectDir(dir), env), env);
  return Promise.all(
    known.filter(({ name }) => only === undefined || name === only).map((endpoint) => stateOf(endpoint, env)),
  );
}

/** The models of the backend that the settings name. */
export async function listModels({
  dir: given = '.',
  env = process.env,
  settings: layer = {},
}: RunOptions): Promise<string[]> {
  const dir = resolveProjectDir(given);
  const settings = await loadSettings(layer, dir, env);
  if (settings.workerBackend === undefined)
    throw new UsageError((t) => t.usage.missingOperand('agentforge models BACKEND'));
  // No prompt is sent, so there is nothing to confine.
  return withTemporaryEnvironment({ dir, env, settings, sandbox: NO_SANDBOX }, async (environment) => {
    const assignments = new RoleAssignments(
      { ...settings, evalBackend: settings.workerBackend, maxCost: undefined },
      knownBackends(settings, env),
      environment,
    );
    const [session] = assignments.take(evaluatorFor(settings));
    try {
      return await session.models();
    } catch (error) {
      throw error instanceof TurnFailure ? new UsageError(describeFailure(error, session.backend)) : error;
    }
  });
}
