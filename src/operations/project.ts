import { loadSettings } from '../config/load.ts';
import { resolveProjectDir } from '../config/paths.ts';
import { readPersonas } from '../config/personas.ts';
import type { Settings } from '../config/settings.ts';
import { MAX_TEXT_BYTES } from '../config/user-text.ts';
import { UsageError } from '../errors.ts';
import { refuseWholeHome } from '../git/repository.ts';
import type { RunOptions } from '../run/options.ts';
import type { Criterion } from '../values.ts';

/** The folder that agents are to work in, with its settings. */
export async function openProject(
  options: RunOptions,
): Promise<{ dir: string; env: NodeJS.ProcessEnv; settings: Settings; personas: Record<string, string> }> {
  const { env = process.env } = options;
  const dir = resolveProjectDir(options.dir ?? '.');
  refuseWholeHome(dir, env);
  const settings = await loadSettings(options.settings ?? {}, dir, env);
  return { dir, env, settings, personas: await readPersonas(settings, dir, env) };
}

export function criteriaOf(texts: string[]): Criterion[] {
  if (!texts[0]?.trim()) throw new UsageError((t) => t.usage.noGoal);
  if (Buffer.byteLength(texts.join('')) > MAX_TEXT_BYTES)
    throw new UsageError((t) => t.settings.tooLarge(t.usage.theGoal, MAX_TEXT_BYTES / 1024));
  return [...new Set(texts.map((text) => text.trim()))].map((text, index) => ({ id: `C${index + 1}`, text }));
}
