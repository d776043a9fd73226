import { UsageError } from '../errors.ts';
import { flagOf, RESUMABLE_OPTIONS } from './options.ts';
import { withResolvedPaths } from './paths.ts';
import { overlay, type Settings, type SettingsLayer, validateSettings } from './settings.ts';

/** A user who opens one more thing still needs what was open before. */
const GROWING_LISTS = ['allow', 'allowRead', 'allowHost', 'passEnv', 'allowMcp'] as const;

/** A stored run's settings, with what `resume` was given. */
export function amendSettings(frozen: Settings, raised: SettingsLayer, env: NodeJS.ProcessEnv): Settings {
  const [refused] =
    Object.entries(raised).find(
      ([name, value]) => value !== undefined && !RESUMABLE_OPTIONS.some((open) => open === name),
    ) ?? [];
  if (refused) throw new UsageError((t) => t.history.frozen(flagOf(refused)));
  const settings = withResolvedPaths(validateSettings(overlay(frozen, raised)), process.cwd(), env);
  for (const name of GROWING_LISTS) settings[name] = [...new Set([...frozen[name], ...settings[name]])];
  return settings;
}
