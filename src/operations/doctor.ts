import { basename, join, relative } from 'node:path';
import { openEnvironment, withTemporaryEnvironment } from '../agents/environment.ts';
import { verifyBackends } from '../agents/verify.ts';
import type { AgentEnvironment } from '../backends/backend.ts';
import { findProgram, versionOf } from '../backends/cli-process.ts';
import { CODING_CLIS, findBackend, knownBackends } from '../backends/registry.ts';
import { findChecks } from '../checks/find.ts';
import { configFiles } from '../config/layers.ts';
import { loadSettings } from '../config/load.ts';
import { resolveProjectDir } from '../config/paths.ts';
import { type Settings, validateSettings } from '../config/settings.ts';
import { explain, UsageError } from '../errors.ts';
import { plumbing } from '../git/git.ts';
import { findRepository } from '../git/repository.ts';
import type { Message } from '../i18n/index.ts';
import { evaluatorFor } from '../roles/evaluator.ts';
import { worker } from '../roles/worker.ts';
import type { ProjectOptions } from '../run/options.ts';
import { runToEnd } from '../sandbox/capture.ts';
import { DEFAULT_HOSTS } from '../sandbox/network/hosts.ts';
import { isWithin, type PathAccess } from '../sandbox/policy.ts';
import { NO_SANDBOX, openSandbox } from '../sandbox/sandbox.ts';

export interface Diagnosis {
  subject: string;
  ok: boolean;
  /** What was found or, for a problem, its fix. */
  detail: Message;
}

const OLDEST_GIT = [2, 30] as const;

async function examine(subject: string, probe: () => Promise<Message>): Promise<Diagnosis> {
  try {
    return { subject, ok: true, detail: await probe() };
  } catch (error) {
    return { subject, ok: false, detail: (t) => explain(error, t) };
  }
}

async function probeGit(dir: string, env: NodeJS.ProcessEnv): Promise<Message> {
  const [version = '', major, minor] = /(\d+)\.(\d+)\S*/.exec(await plumbing(dir, env)(['version'])) ?? [];
  if ((Number(major) - OLDEST_GIT[0] || Number(minor) - OLDEST_GIT[1]) < 0)
    throw new UsageError((t) => t.doctor.oldGit(version, OLDEST_GIT.join('.')));
  const repository = await findRepository(dir, env);
  return (t) => (repository ? t.doctor.repository(version, repository.root) : t.doctor.noRepository(version));
}

/** Tries a write that the sandbox has to refuse. */
async function probeSandbox({ sandbox, processes, policies, dir, promptFolder }: AgentEnvironment): Promise<Message> {
  const attempt = sandbox.confine(
    { file: '/bin/sh', args: ['-c', 'echo > "$0/probe" || echo refused', promptFolder] },
    policies.write,
  );
  const { output } = await runToEnd(processes, { ...attempt, cwd: dir }, { timeoutMs: 10_000 });
  const tool = sandbox.linux?.bwrap ?? 'sandbox-exec';
  if (!/^refused$/m.test(output)) throw new UsageError((t) => t.setup.sandboxBroken(tool, output.trim()));
  return (t) => t.doctor.sandboxWorks(tool);
}

/** What the Worker's commands and the checks would get here. */
function describePolicy({ sandbox, confinement, processes: { env } }: AgentEnvironment): Diagnosis[] {
  const { network, policies, withheldOf } = confinement;
  const { rules, home } = policies.write;
  const short = (path: string): string => (isWithin(home, path) ? join('~', relative(home, path)) : path);
  const pathsWith = (...kinds: PathAccess[]): string[] =>
    rules.flatMap(({ path, access }) => (kinds.includes(access) ? short(path) : []));
  const shown = pathsWith('private', 'read').filter((path) => path.startsWith('~/.') && !path.includes('agentforge'));
  const own = network?.hosts.filter((host) => !DEFAULT_HOSTS.includes(host)) ?? [];
  const details: Record<string, Message> = {
    writes: (t) => t.sandbox.policy.writes(pathsWith('write')),
    reads: (t) => t.sandbox.policy.reads(shown),
    secrets: (t) => t.sandbox.policy.variables(withheldOf(env)),
    network: ({ sandbox: { policy } }) => {
      if (!policies.write.network) return policy.noHosts;
      return network ? policy.hosts(DEFAULT_HOSTS.length, own) : policy.allHosts;
    },
  };
  return sandbox.enabled ? Object.entries(details).map(([subject, detail]) => ({ subject, ok: true, detail })) : [];
}

/** Starts a backend in each role that it can play, with the very flags of a run. */
async function probeBackend(name: string, settings: Settings, environment: AgentEnvironment): Promise<Message> {
  const known = knownBackends(settings, environment.processes.env);
  const backend = findBackend(name, known);
  const version = CODING_CLIS.includes(backend)
    ? await findProgram(name, environment.processes).then(
        (path) => versionOf(path, environment.processes),
        () => undefined,
      )
    : undefined;
  try {
    const evalModel = name === settings.evalBackend ? settings.evalModel : undefined;
    const roles = [...(backend.promptOnly ? [] : [worker]), evaluatorFor(settings)];
    const { assignments, ready } = await verifyBackends(
      roles,
      validateSettings({ workerBackend: name, evalModel }),
      known,
      environment,
    );
    await assignments.close();
    return (t) => t.doctor.cliReady(version ?? name, t.run.payer[ready[0]?.payer ?? 'key']);
  } catch (error) {
    throw new UsageError((t) => [version, explain(error, t)].filter(Boolean).join(' · '));
  }
}

/** Looks at everything that a run depends on, without a model call. `ready` says whether a run could start. */
export async function doctor({
  dir: given = '.',
  env = process.env,
}: ProjectOptions = {}): Promise<{ ready: boolean; diagnoses: Diagnosis[] }> {
  const dir = resolveProjectDir(given);
  let settings = validateSettings({});
  const config = await examine('config', async () => {
    settings = await loadSettings({}, dir, env);
    const files = Object.values(configFiles(dir, env)).flatMap((path) => path ?? []);
    return (t) => (files.length > 0 ? files.join(', ') : t.doctor.noConfig);
  });
  const git = await examine('git', () => probeGit(dir, env));
  const root = (git.ok && (await findRepository(dir, env))?.root) || dir;
  const checks = settings.check.length > 0 || settings.noCheck ? settings.check : findChecks({ dir, root, env });

  return withTemporaryEnvironment(
    { dir, root, env, settings: { ...settings, allow: [], allowRead: [] }, sandbox: NO_SANDBOX },
    async (unconfined) => {
      let environment = unconfined;
      const sandbox = await examine('sandbox', async () => {
        if (settings.noSandbox) return (t) => t.notice.noSandbox;
        const name = basename(unconfined.state);
        environment = await openEnvironment({
          ...unconfined,
          name,
          readOnly: [],
          settings,
          sandbox: await openSandbox(env),
        });
        return probeSandbox(environment);
      });
      const named = [settings.workerBackend, settings.evalBackend].flatMap((name) => name?.toLowerCase() ?? []);
      const names = [...new Set([...CODING_CLIS.map(({ name }) => name), ...named])];
      const backends = await Promise.all(
        names.map((name) => examine(name, () => probeBackend(name, settings, environment))),
      );
      const found: Diagnosis = { subject: 'checks', ok: true, detail: (t) => checks.join(', ') || t.doctor.noChecks };
      const required = [config, git, sandbox, ...backends.filter(({ subject }) => named.includes(subject))];
      return {
        ready: required.every(({ ok }) => ok) && backends.some(({ ok }) => ok),
        diagnoses: [...backends, git, sandbox, ...describePolicy(environment), config, found],
      };
    },
  );
}
