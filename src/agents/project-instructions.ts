import { dirname, join, relative } from 'node:path';
import * as z from 'zod';
import { filesUnder } from '../backends/files-under.ts';
import { readInstruction, splitFrontMatter } from '../backends/instruction-text.ts';
import { plumbing, readable, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { foldersUpTo } from '../sandbox/locations.ts';
import type { AgentFiles, InstructionFile } from '../values.ts';

const NAMES = ['AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'];
const RULES = '.claude/rules';

type Scoped = AgentFiles['scoped'][number];

const ruleSchema = z
  .object({ paths: z.union([z.array(z.string()), z.string().transform((list) => list.split(/,(?![^{]*})/))]) })
  .catch({ paths: [] });

/** A folder's instruction files and rules. Only a rule that names paths has globs. */
function instructionsIn(folder: string, root: string): Scoped[] {
  const read = (path: string): InstructionFile => ({ path: relative(root, path), text: readInstruction(path, root) });
  const readRule = (file: string): Scoped => {
    const { path, text } = read(file);
    const { fields, body } = splitFrontMatter(text);
    const globs = ruleSchema.parse(fields).paths.map((glob) => glob.trim());
    // As in .gitignore, a pattern with no slash matches at any depth.
    const anchored = globs.map((glob) => join(relative(root, folder), glob.includes('/') ? '.' : '**', glob));
    return { path, text: body, globs: anchored };
  };
  const rules = filesUnder(join(folder, RULES), root).filter((path) => path.endsWith('.md'));
  return [...NAMES.map((name) => ({ ...read(join(folder, name)), globs: [] })), ...rules.map(readRule)].filter(
    ({ text }) => text !== '',
  );
}

const instructionsDownTo = (root: string, dir: string): Scoped[] =>
  foldersUpTo(root, dir)
    .reverse()
    .flatMap((folder) => instructionsIn(folder, root));

/** What always applies, from the repository's root down to `dir`. It is read once, so that the Worker cannot rewrite a judge's. */
export const readProjectInstructions = (root: string, dir: string): InstructionFile[] =>
  instructionsDownTo(root, dir).flatMap(({ globs, ...file }) => (globs.length === 0 ? file : []));

/** Git names the folders, which keeps the search out of dependencies and build output. */
async function foldersWithInstructions(dir: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const patterns = [...NAMES, `${RULES}/**`].map((name) => `:(glob)**/${name}`);
  const git = plumbing(dir, env, { GIT_LITERAL_PATHSPECS: '0' });
  // A plan can be drafted where there is no repository yet.
  const listing = await git([
    'ls-files',
    '-co',
    '--exclude-standard',
    '--exclude=node_modules',
    '-z',
    '--',
    ...patterns,
  ]).catch(() => '');
  const folders = splitNul(readable(listing)).map((path) => dirname(path.replace(/(^|\/)\.claude\/.*/, '$1file')));
  return [...new Set(folders)].filter((folder) => folder !== '.').sort();
}

/** What applies to a part of the project alone. */
export async function readScopedInstructions({
  root,
  dir,
  env,
}: Pick<Repository, 'root' | 'dir' | 'env'>): Promise<Scoped[]> {
  const nested = (await foldersWithInstructions(dir, env)).flatMap((name) => {
    const folder = join(dir, name);
    const whole = [join(relative(root, folder), '**')];
    return instructionsIn(folder, root).map((file) => (file.globs.length > 0 ? file : { ...file, globs: whole }));
  });
  return [...instructionsDownTo(root, dir).filter(({ globs }) => globs.length > 0), ...nested];
}
