import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { entriesOf, knownEntries } from './mapping.ts';
import { keyOf, OPTION_NAMES, OPTIONS, type Option } from './options.ts';
import { checkProjectFolder, type ProjectEntries } from './projects.ts';
import { SECTIONS } from './sections.ts';
import type { SettingsLayer } from './settings.ts';
import { parseValue } from './values.ts';

type SectionName = keyof typeof SECTIONS;
const KEYS = [...OPTION_NAMES, ...(Object.keys(SECTIONS) as SectionName[])];
const isSection = (name: string): name is SectionName => name in SECTIONS;

/** Finds `<stem>.yaml` or `<stem>.yml` in a folder. */
export function findConfigFile(folder: string, stem: string): string | undefined {
  const found = ['yaml', 'yml'].map((ending) => join(folder, `${stem}.${ending}`)).filter(existsSync);
  if (found.length > 1) throw new UsageError((t) => t.settings.twoFiles(found));
  return found[0];
}

type Owner = 'user' | 'project';

export interface ConfigFile {
  layer: SettingsLayer;
  projects: ProjectEntries;
}

export async function readConfigFile(path: string, owner: Owner): Promise<ConfigFile> {
  // Loaded only where there is a file to read, which keeps start-up short.
  const { readYaml } = await import('./yaml.ts');
  const entries = knownEntries(await readYaml(path), [...KEYS, 'projects'], path);
  const { projects, ...settings } = Object.fromEntries(entries);
  if (projects && owner === 'project') throw new UsageError((t) => t.settings.notFromProject(path, 'projects'));
  const place = `${path}: projects`;
  return {
    layer: readLayer(settings, path, owner),
    projects: entriesOf(projects ?? {}, place).map(([folder, mapping]) => [
      checkProjectFolder(folder, place),
      readLayer(mapping, `${place}: ${folder}`, owner),
    ]),
  };
}

function readLayer(mapping: unknown, path: string, owner: Owner): SettingsLayer {
  const layer: Record<string, unknown> = {};
  for (const [name, typed] of knownEntries(mapping, KEYS, path)) {
    const place = `${path}: ${keyOf(name)}`;
    const values: Record<string, unknown> = isSection(name)
      ? (SECTIONS[name](typed, place) as Record<string, unknown>)
      : { [name]: parseValue(OPTIONS[name], typed, place) };
    if (owner === 'project') {
      const userOnly = isSection(name) ? name === 'backends' : (OPTIONS[name] as Option).userOnly;
      // Switching these off says nothing new, and must not undo the user's own choice.
      if (values[name] === false && (userOnly || name === 'offline')) continue;
      if (userOnly) throw new UsageError((t) => t.settings.notFromProject(path, keyOf(name)));
    }
    for (const [key, value] of Object.entries(values)) {
      if (key in layer) throw new UsageError((t) => t.settings.repeatedKey(path, keyOf(key)));
      layer[key] = value;
    }
  }
  return layer;
}
