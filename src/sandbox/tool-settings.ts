import { toolFiles } from './tool-settings/files.ts';
import { readGitSettings } from './tool-settings/git.ts';
import { scrubFile, type ToolSettings } from './tool-settings/scrub-file.ts';
import { secretVariables } from './variables.ts';

export type { ToolSettings };

/** The user's settings files for package managers and git, each with its credentials taken out. */
export async function readToolSettings(dir: string, env: NodeJS.ProcessEnv): Promise<ToolSettings[]> {
  const variables = { env, withheld: secretVariables(env) };
  const copies = await Promise.all([
    readGitSettings(dir, variables),
    ...toolFiles(dir, env).map((file) => scrubFile(file, variables)),
  ]);
  return [...new Map(copies.flat().map((copy) => [copy.path, copy])).values()];
}
