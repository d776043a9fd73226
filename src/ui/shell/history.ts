import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { userStateFolder } from '../../config/paths.ts';
import { Secrets } from '../../journal/secrets.ts';

const KEPT_ENTRIES = 100;
const MAX_ENTRY_CHARS = 10_000;
const SEPARATOR = '\0';

/** What was typed at the prompt, kept from one session to the next. */
export class PromptHistory {
  readonly #path = join(userStateFolder(process.env), 'prompt-history');

  /** Oldest first. */
  read(): string[] {
    return existsSync(this.#path) ? readFileSync(this.#path, 'utf8').split(SEPARATOR) : [];
  }

  add(entry: string): void {
    if (entry.length > MAX_ENTRY_CHARS) return;
    const entries = [...this.read(), new Secrets(process.env).conceal(entry)].slice(-KEPT_ENTRIES);
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      writeFileSync(this.#path, entries.join(SEPARATOR), { mode: 0o600 });
    } catch {
      // A convenience that cannot be saved must not stop the goal that was just typed.
    }
  }
}
