import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { AgentFiles } from '../values.ts';
import type { Connection, RoleSetup } from './backend.ts';
import { splitFrontMatter } from './instruction-text.ts';
import { decodeText } from './settings-files.ts';

/** Skills and scoped instructions cost a line each in the prompt. The model reads our copy of one when it needs it. */

const MAX_DESCRIPTION_CHARS = 1024;

const skillSchema = z
  .object({
    name: z.string().optional().catch(undefined),
    description: z.string().optional().catch(undefined),
    'disable-model-invocation': z.union([z.boolean(), z.stringbool()]).catch(false),
  })
  .catch({ 'disable-model-invocation': false });

export function describeSkill(path: string, text: string): { name: string; description: string; manual: boolean } {
  const { fields, body } = splitFrontMatter(text);
  const { name, description, 'disable-model-invocation': manual } = skillSchema.parse(fields);
  const summary = description ?? body.split('\n')[0] ?? '';
  return {
    name: name ?? basename(dirname(path)),
    description: summary.replace(/\s+/g, ' ').trim().slice(0, MAX_DESCRIPTION_CHARS),
    manual,
  };
}

const copiesOf = ({ promptFolder }: RoleSetup): string => join(promptFolder, 'project');

function writeCopy(setup: RoleSetup, name: string, content: string | Buffer, executable = false): void {
  const path = join(copiesOf(setup), name);
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: executable ? 0o700 : 0o600 });
}

function listSkills(setup: RoleSetup, folders: string[]): string[] {
  const files = (setup.agentFiles?.files ?? []).filter(({ path }) =>
    folders.some((folder) => `/${path}`.includes(`/${folder}/`)),
  );
  const lines = new Map<string, string>();
  for (const { path, base64, executable } of files) {
    const content = Buffer.from(base64, 'base64');
    writeCopy(setup, path, content, executable);
    if (basename(path) !== 'SKILL.md') continue;
    const { name, description, manual } = describeSkill(path, decodeText(content));
    if (!manual && !lines.has(name)) lines.set(name, `- ${path}: ${description}`);
  }
  return [...lines.values()];
}

function listScoped(setup: RoleSetup, scoped: AgentFiles['scoped']): string[] {
  return scoped.map(({ path, text, globs }) => {
    // Under its own name, a CLI would load the copy a second time.
    writeCopy(setup, `${path}.txt`, text);
    return `- ${path}.txt: ${globs.join(', ')}`;
  });
}

/** Writes the copies, and returns the text that lists them. Only a role that does the work has a use for skills. */
export function onDemandText(setup: RoleSetup, skillFolders: string[], scoped: AgentFiles['scoped']): string {
  const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, ...lines] : []);
  const lines = [
    ...section(
      'Skills. Read and follow one when it fits the task:',
      setup.tools === 'all' ? listSkills(setup, skillFolders) : [],
    ),
    ...section(
      "Instructions. Read one before you work on files that match; it replaces the project's own copy:",
      listScoped(setup, scoped),
    ),
  ];
  return lines.length > 0 ? `<project_files folder="${copiesOf(setup)}">\n${lines.join('\n')}\n</project_files>` : '';
}

/** A continued conversation keeps the list that it began with, whose folder may have gone with an earlier process. */
export function tellingOfMove(connection: Connection, setup: RoleSetup, onDemand: string): Connection {
  if (onDemand === '') return connection;
  return {
    ...connection,
    async open(resume) {
      const conversation = await connection.open(resume);
      let note = resume ? `\n\nThe folder of <project_files> is now ${copiesOf(setup)}` : '';
      return {
        ...conversation,
        async turn(prompt, report, images) {
          const reply = await conversation.turn(prompt + note, report, images);
          note = '';
          return reply;
        },
      };
    },
  };
}
