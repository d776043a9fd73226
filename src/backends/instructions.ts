import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { AgentFiles, InstructionFile } from '../values.ts';
import type { RoleSetup } from './backend.ts';

export type InstructionFamily = 'AGENTS' | 'CLAUDE' | 'GEMINI';

const isRule = ({ path }: InstructionFile): boolean => /(^|\/)\.claude\/rules\//.test(path);
export const familyOf = (file: InstructionFile): string =>
  isRule(file) ? 'CLAUDE' : (basename(file.path).split('.')[0] ?? '');
const folderOf = ({ path }: InstructionFile): string => dirname(path.replace(/(^|\/)\.claude\/.*/, '$1file'));

/** From each folder, the files written for this CLI or, where there are none, those written for another. */
export function pickInstructions<File extends InstructionFile>(files: File[], own: InstructionFamily): File[] {
  const families = new Map<string, string>();
  // Rules add to a folder's instructions, so they never take the place of an AGENTS.md.
  for (const file of files.filter((candidate) => !isRule(candidate)))
    if (familyOf(file) === own || !families.has(folderOf(file))) families.set(folderOf(file), familyOf(file));
  const paths = files.map(({ path }) => path);
  const isOverridden = ({ path }: InstructionFile): boolean => paths.includes(path.replace(/\.md$/, '.override.md'));
  const isPicked = (file: File): boolean =>
    familyOf(file) === own || familyOf(file) === (families.get(folderOf(file)) ?? 'CLAUDE');
  return files.filter((file) => isPicked(file) && !isOverridden(file));
}

/** The instructions for parts of the project that this CLI is to follow. */
export function pickScoped({ instructions, agentFiles }: RoleSetup, own: InstructionFamily): AgentFiles['scoped'] {
  const scoped = agentFiles?.scoped ?? [];
  const picked = new Set(pickInstructions([...instructions, ...scoped], own));
  return scoped.filter((file) => picked.has(file));
}

export const renderInstructions = (files: InstructionFile[]): string =>
  files.map(({ path, text }) => `<project_instructions file="${path}">\n${text}\n</project_instructions>`).join('\n\n');

/** A role's own system prompt, if it has one, followed by the project's instructions. */
export const systemText = ({ system, instructions }: RoleSetup, own: InstructionFamily): string =>
  [system, renderInstructions(pickInstructions(instructions, own))].filter(Boolean).join('\n\n');

/** Writes files that a CLI reads at launch, where no agent can change them, and returns their paths. */
export async function writeLaunchFiles<Name extends string>(
  { promptFolder, role }: RoleSetup,
  files: Record<Name, string>,
): Promise<Record<Name, string>> {
  const folder = await mkdtemp(join(promptFolder, `${role}-`));
  const paths = {} as Record<Name, string>;
  for (const name of Object.keys(files) as Name[]) {
    paths[name] = join(folder, name);
    await writeFile(paths[name], files[name], { mode: 0o700 });
  }
  return paths;
}
