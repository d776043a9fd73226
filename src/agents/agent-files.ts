import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { filesUnder } from '../backends/files-under.ts';
import type { Repository } from '../git/repository.ts';
import { foldersUpTo } from '../sandbox/locations.ts';
import type { AgentFiles } from '../values.ts';
import { readScopedInstructions } from './project-instructions.ts';

const SETTINGS = [
  ...['.claude/settings.json', '.claude/settings.local.json', '.mcp.json'],
  ...['.codex/config.toml', '.codex/hooks.json', '.codex/rules'],
  ...['.gemini/settings.json', '.gemini/policies'],
];
const SKILLS = ['.claude/skills', '.agents/skills', '.codex/skills', '.gemini/skills'];

/** A skill's larger files are data, which the Worker finds in the project. */
const MAX_SKILL_FILE_BYTES = 2 * 2 ** 20;

/** The project's files for agents as they are now, other than the instructions that always apply. */
export async function readAgentFiles(project: Pick<Repository, 'root' | 'dir' | 'env'>): Promise<AgentFiles> {
  const { root, dir } = project;
  const find = (names: string[], within: string): string[] =>
    foldersUpTo(root, dir).flatMap((folder) => names.flatMap((name) => filesUnder(join(folder, name), within)));
  // Settings may be a link to a file that several projects share. No model is shown them.
  const paths = [
    ...find(SETTINGS, '/'),
    ...find(SKILLS, root).filter((path) => statSync(path).size <= MAX_SKILL_FILE_BYTES),
  ];
  const files = paths.map((path) => ({
    path: relative(root, path),
    base64: readFileSync(path, 'base64'),
    executable: (statSync(path).mode & 0o100) !== 0,
  }));
  return { files, scoped: await readScopedInstructions(project) };
}
