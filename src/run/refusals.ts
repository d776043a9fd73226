import { catalogues, type Message } from '../i18n/index.ts';
import type { LoopContext } from '../loop/context.ts';
import { type Outcome, sandboxAdvice } from '../sandbox/advice.ts';
import type { ConfinedFolder } from '../sandbox/command.ts';

/** A program that tries name after name must not fill the journal. */
const MAX_NOTICES = 50;

export interface Refusals {
  /** Listens for the hosts that a sandbox refuses. */
  watch(folder: ConfinedFolder): void;
  inToolOutput(folder: ConfinedFolder, output: string, failed: boolean): void;
  inFailedCheck(folder: ConfinedFolder, command: string, output: string): void;
}

/** Tells the user, once each, what the sandbox kept from a command and which flag opens it. */
export function reportRefusals(notify: LoopContext['notify']): Refusals {
  const told = new Set<string>();
  const tell = (code: string, message: Message): void => {
    const subject = message(catalogues.en);
    if (told.size < MAX_NOTICES) told.add(subject);
    if (told.has(subject)) notify(code, message, subject);
  };
  const adviceOn = ({ dir, sandbox, confinement }: ConfinedFolder, outcome: Omit<Outcome, 'dir'>): Message[] =>
    sandbox.enabled ? sandboxAdvice({ ...outcome, dir }, confinement) : [];

  return {
    watch({ confinement: { network, policies } }) {
      if (network)
        network.onRefusal = (host) =>
          tell('host-refused', (t) =>
            policies.write.network ? t.sandbox.refusedHost(host) : t.sandbox.refusedOffline(host),
          );
    },
    inToolOutput(folder, output, failed) {
      // Source code that the Worker reads is full of variables' names, so none is looked for.
      const env = { HOME: folder.processes.env.HOME };
      for (const advice of adviceOn(folder, { command: '', failed, output, env })) tell('sandbox-refused', advice);
    },
    inFailedCheck(folder, command, output) {
      for (const advice of adviceOn(folder, { command, failed: true, output, env: folder.processes.env }))
        tell('sandbox-broke-check', (t) => t.sandbox.inCheck(command, advice(t)));
    },
  };
}
