import type { AgentEnvironment } from '../backends/backend.ts';
import { catalogues, type Message } from '../i18n/index.ts';
import type { LoopContext } from '../loop/context.ts';
import { sandboxAdvice } from '../sandbox/advice.ts';

/** A program that tries name after name must not fill the journal. */
const MAX_NOTICES = 50;

export interface Refusals {
  inToolOutput(output: string, failed: boolean): void;
  inFailedCheck(command: string, output: string): void;
}

/** Tells the user, once each, what the sandbox kept from a command and which flag opens it. */
export function reportRefusals(
  { dir, sandbox, confinement, processes: { env } }: AgentEnvironment,
  notify: LoopContext['notify'],
): Refusals {
  const told = new Set<string>();
  const tell = (code: string, message: Message): void => {
    const subject = message(catalogues.en);
    if (told.size < MAX_NOTICES) told.add(subject);
    if (told.has(subject)) notify(code, message, subject);
  };
  const { network, policies } = confinement;
  if (network)
    network.onRefusal = (host) =>
      tell('host-refused', (t) =>
        policies.write.network ? t.sandbox.refusedHost(host) : t.sandbox.refusedOffline(host),
      );

  return {
    inToolOutput(output, failed) {
      // Source code that the Worker reads is full of variables' names, so none is looked for.
      const found = sandbox.enabled
        ? sandboxAdvice({ command: '', failed, output, dir, env: { HOME: env.HOME } }, confinement)
        : [];
      for (const advice of found) tell('sandbox-refused', advice);
    },
    inFailedCheck(command, output) {
      for (const advice of sandbox.enabled
        ? sandboxAdvice({ command, failed: true, output, dir, env }, confinement)
        : [])
        tell('sandbox-broke-check', (t) => t.sandbox.inCheck(command, advice(t)));
    },
  };
}
