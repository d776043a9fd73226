import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { AgentFiles } from '../../values.ts';
import type { RoleSetup } from '../backend.ts';
import { pickScoped, renderInstructions } from '../instructions.ts';
import type { ToolUse } from './gate.ts';

/** Gives one conversation each scoped instruction when it first touches a file in that scope, as claude does alone. */
export class ScopedInstructions {
  #waiting: AgentFiles['scoped'];

  constructor(private readonly setup: RoleSetup) {
    this.#waiting = pickScoped(setup, 'CLAUDE');
  }

  get hooks(): object {
    return this.#waiting.length > 0
      ? { PostToolUse: [{ matcher: 'Read|Edit|Write', hookCallbackIds: ['scoped'] }] }
      : {};
  }

  after({ cwd, tool_input: input }: ToolUse): object {
    const path = relative(this.setup.root, resolve(cwd, String(input.file_path)));
    const due = this.#waiting.filter(({ globs }) => appliesTo(path, globs));
    this.#waiting = this.#waiting.filter((file) => !due.includes(file));
    if (due.length === 0) return {};
    return { hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: renderInstructions(due) } };
  }
}

/** A glob may name a folder, and a folder's name may look like a glob, as `app/[id]` does. */
const appliesTo = (path: string, globs: string[]): boolean =>
  globs.some((glob) => {
    const base = glob.replace(/\/\**$/, '');
    return path.startsWith(`${base}/`) || picomatch.isMatch(path, [base, `${base}/**`], { dot: true });
  });
