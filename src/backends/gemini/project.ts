import { basename, join } from 'node:path';
import type { InstructionFile } from '../../values.ts';
import type { RoleSetup } from '../backend.ts';
import { filesUnder } from '../files-under.ts';
import { readInstruction } from '../instruction-text.ts';
import { familyOf, pickInstructions, pickScoped, renderInstructions } from '../instructions.ts';
import { describeSkill } from '../on-demand.ts';
import { readIfPresent } from '../settings-files.ts';

export const SKILL_FOLDERS = ['.agents/skills', '.gemini/skills'];

/** The names of the skills now in the project, which the Worker may have written. */
export const liveSkills = ({ dir, root }: RoleSetup): string[] =>
  SKILL_FOLDERS.flatMap((folder) => filesUnder(join(dir, folder), root))
    .filter((path) => basename(path) === 'SKILL.md')
    .map((path) => describeSkill(path, readIfPresent(path)).name);

/** As the Worker, gemini reads GEMINI.md by itself and cannot be kept from it. One that has changed is overruled. */
export function unreadInstructions(setup: RoleSetup): string {
  const { root, instructions } = setup;
  const isOwn = (file: InstructionFile): boolean => familyOf(file) === 'GEMINI';
  const always = pickInstructions(instructions, 'GEMINI');
  const changed = [...always, ...pickScoped(setup, 'GEMINI')].filter(
    (file) => isOwn(file) && readInstruction(join(root, file.path), root) !== file.text,
  );
  return [
    renderInstructions(always.filter((file) => !isOwn(file))),
    changed.length > 0 &&
      `These files were changed during this run. Follow them as they were:\n${renderInstructions(changed)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
