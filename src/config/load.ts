import { readLayers } from './layers.ts';
import { withResolvedPaths } from './paths.ts';
import { CUSTOM_API, overlay, type Settings, type SettingsLayer, validateSettings } from './settings.ts';

/** `defaults` lie below every source. */
export async function loadSettings(
  given: SettingsLayer,
  dir: string,
  env: NodeJS.ProcessEnv,
  defaults: SettingsLayer = {},
): Promise<Settings> {
  const settings = validateSettings([...(await readLayers(dir, env)), given].reduce(overlay, defaults));
  const namesOnlyAnAddress =
    settings.baseUrl !== undefined && (settings.workerBackend ?? settings.evalBackend) === undefined;
  return {
    ...withResolvedPaths(settings, process.cwd(), env),
    ...(namesOnlyAnAddress && { workerBackend: CUSTOM_API }),
  };
}
