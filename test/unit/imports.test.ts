import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/machine.ts';

/** The entries of src/, from the top. Each may import only itself and those after it, types included. */
const LAYERS = [
  ...['index.ts', 'cli', 'ui', 'operations', 'report', 'plan', 'run', 'modes', 'loop', 'agents', 'research', 'roles'],
  ...[
    'preview',
    'checks',
    'copy',
    'backends',
    'git',
    'journal',
    'sandbox',
    'config',
    'errors.ts',
    'events.ts',
    'values.ts',
  ],
  ...['i18n', 'text', 'deferred.ts'],
];

const source = join(CHECKOUT, 'src');
const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((name) => /(?<!\.d)\.ts$/.test(name));
const imports = new Map(
  files.map((file) => {
    const named = readFileSync(join(source, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g);
    return [file, [...named].map(([, path]) => posix.join(posix.dirname(file), path))];
  }),
);
const layerOf = (file: string) => LAYERS.indexOf(file.split('/')[0]);

test('every file belongs to a layer', () => expect(files.filter((file) => layerOf(file) === -1)).toEqual([]));

test('no import points up', () => {
  const upward = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => layerOf(target) < layerOf(file)).map((target) => `${file} → ${target}`),
  );

  expect(upward).toEqual([]);
});

test('no imports form a circle', () => {
  const [circles, finished] = [[], new Set<string>()];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    if (path.includes(file) || finished.has(file)) return;
    for (const target of imports.get(file)) visit(target, [...path, file]);
    finished.add(file);
  };
  for (const file of files) visit(file, []);

  expect(circles).toEqual([]);
});
