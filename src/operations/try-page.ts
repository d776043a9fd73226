import { withTemporaryEnvironment } from '../agents/environment.ts';
import { UsageError } from '../errors.ts';
import { findRepository } from '../git/repository.ts';
import { Preview } from '../preview/preview.ts';
import type { RunOptions } from '../run/options.ts';
import { NO_SANDBOX, openSandbox } from '../sandbox/sandbox.ts';
import { openProject } from './project.ts';

/** Opens the preview in a visible browser, and hands what the user did there to `then` once they close it. */
export async function tryPage<T>(
  options: RunOptions & { signal: AbortSignal },
  then: (actions: string[]) => Promise<T>,
): Promise<T> {
  const { dir, env, settings } = await openProject(options);
  if (settings.preview === undefined) throw new UsageError((t) => t.preview.notSet);
  const repository = await findRepository(dir, env);
  const sandbox = settings.noSandbox ? NO_SANDBOX : await openSandbox(env);
  const readOnly = repository ? [repository.gitDir, repository.commonDir] : [];
  return withTemporaryEnvironment(
    { dir, root: repository?.root ?? dir, readOnly, env, settings, sandbox },
    async (environment) => {
      const preview = await Preview.open(settings, environment, true);
      return preview.tryOut(options.signal, then).finally(() => preview.close());
    },
  );
}
