import { mkdtemp, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { InstructionFile } from '../values.ts';
import type { RoleSetup } from './backend.ts';

export type InstructionFamily = 'AGENTS' | 'CLAUDE' | 'GEMINI';

export const familyOf = ({ path }: InstructionFile): string => basename(path).split('.')[0] ?? '';
const folderOf = ({ path }: InstructionFile): string => dirname(path.replace(/\.claude[\\/]/, ''));

/** From each folder, the files written for this CLI or, where there are none, those written for another. */
export function pickInstructions(files: InstructionFile[], own: InstructionFamily): InstructionFile[] {
  const families = new Map<string, string>();
  for (const file of files)
    if (familyOf(file) === own || !families.has(folderOf(file))) families.set(folderOf(file), familyOf(file));
  const paths = files.map(({ path }) => path);
  const isOverridden = ({ path }: InstructionFile): boolean => paths.includes(path.replace(/\.md$/, '.override.md'));
  return files.filter((file) => familyOf(file) === families.get(folderOf(file)) && !isOverridden(file));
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
