import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Child, Command } from '../sandbox/processes.ts';
import { type Backend, type Connection, type Report, type RoleSetup, TurnFailure } from './backend.ts';
import { findProgram } from './cli-process.ts';
import { systemText } from './instructions.ts';
import { confineWithCommands } from './whole-program.ts';

/** In the arguments, these stand for the file that holds the prompt and for the model's name. */
export const PROMPT_FILE = '{prompt}';
const MODEL = '{model}';

const KEPT_OUTPUT_CHARS = 2 ** 20;
const KEPT_ERROR_CHARS = 2000;

export interface CommandProgram extends Command {
  name: string;
  /** It refuses to run without a terminal. */
  terminal: boolean;
  /** The folders that it keeps its own state in. */
  writes: string[];
}

async function collect(
  child: Child,
  report: Report,
): Promise<{ code: number | undefined; output: string; errors: string }> {
  let output = '';
  let errors = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (output.length > 2 * KEPT_OUTPUT_CHARS) output = output.slice(-KEPT_OUTPUT_CHARS);
    report({ type: 'text', text });
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARS);
    report({ type: 'alive' });
  });
  const code = await child.exited;
  // On a terminal, a carriage return with no newline starts the line over, as a spinner does.
  const plain = (text: string): string =>
    stripVTControlCharacters(text)
      .split(/\r*\n/)
      .map((line) => line.slice(line.lastIndexOf('\r') + 1))
      .join('\n')
      .trim();
  return { code, output: plain(output), errors: plain(errors) };
}

function connect({ name, file, args, terminal, writes }: CommandProgram, setup: RoleSetup): Connection {
  const { dir, sandbox, processes, promptFolder, model = '' } = setup;
  const { policy, env } = confineWithCommands(setup, writes);

  async function open() {
    const program = await findProgram(file, processes);
    let child: Child | undefined;
    const turn = async (prompt: string, report: Report): Promise<string> => {
      const text = [systemText(setup, 'AGENTS'), prompt].filter(Boolean).join('\n\n');
      const promptFile = join(promptFolder, `prompt-${randomUUID()}.md`);
      const viaFile = args.some((arg) => arg.includes(PROMPT_FILE));
      if (viaFile) await writeFile(promptFile, text, { mode: 0o600 });
      const words = args.map((arg) => arg.replaceAll(PROMPT_FILE, () => promptFile).replaceAll(MODEL, () => model));
      const launch = { ...sandbox.confine({ file: program, args: words }, policy), cwd: dir, env };
      child = terminal ? await processes.spawnInTerminal(launch) : processes.spawn(launch);
      child.stdin.end(viaFile ? undefined : text);

      const { code, output, errors } = await collect(child, report);
      await rm(promptFile, { force: true });
      if (code !== 0)
        throw new TurnFailure(
          'transient',
          `${name} (exit ${code ?? 'signal'}) ${errors || output.slice(-KEPT_ERROR_CHARS)}`,
        );
      return output;
    };
    // It has no conversations, so each turn is briefed afresh.
    return { id: '', payer: 'provider' as const, turn, close: async () => child?.stop() };
  }
  return { open };
}

/** Any program that takes a prompt and prints a reply, inside our sandbox. */
export const commandBackend = (program: CommandProgram): Backend => ({
  name: program.name,
  install: program.file,
  connect: (setup) => connect(program, setup),
});
