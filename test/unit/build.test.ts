import fs from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { thirdPartyLicences } from '../../scripts/licences.js';
import { patchLibraries } from '../../scripts/patches.js';
import { CHECKOUT, type Files, writeFiles } from '../support/machine.ts';
import { scratchMachine } from '../support/set-up.ts';

/** Installs a made-up package, and returns the path of its main file. */
function install(files: Files) {
  const folder = join(scratchMachine().dir, 'node_modules/@made/up');
  writeFiles(folder, { 'package.json': '{"name":"@made/up","version":"1.2.3","license":"MIT"}', ...files });
  return join(folder, 'index.js');
}

describe('licences', () => {
  test.each<Files>([{}, { LICENSE: ' \n' }, { NOTICE: 'A notice alone' }, { 'license.js': 'export {};' }])(
    'a package with only %j fails the build',
    (files) =>
      expect(() => thirdPartyLicences([install(files)])).toThrow(
        /@made\/up 1\.2\.3 .*scripts\/licences\/@made\+up\.txt/,
      ),
  );

  test.each(['LICENSE', 'LICENSE-MIT.txt', 'licence.md', 'MIT-LICENSE', 'COPYING'])(
    '%s is included, with the notice',
    (name) =>
      expect(thirdPartyLicences([install({ [name]: 'The terms\n', 'NOTICE.txt': 'The notice\n' })])).toBe(
        '@made/up 1.2.3 (MIT)\n\nThe terms\n\nThe notice\n',
      ),
  );

  test('the build has the texts that packages do not ship, and all of those of a package bundled as text', () => {
    const entries = fs
      .readFileSync(join(CHECKOUT, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8')
      .split(/^-{80}\n(?=\S+ \d)/m);
    const entryOf = (name: string) => entries.find((entry) => entry.startsWith(`${name} `));

    expect(entryOf('@earendil-works/pi-tui')).toContain('Mario Zechner');
    expect(entryOf('@ai-sdk/provider-utils')).toContain('Vercel, Inc.');
    expect(entryOf('@nodable/entities')).toContain('Nodable');
    expect(entryOf('axe-core')).toContain('Mozilla Public License');
    expect(entryOf('axe-core')).toContain('core-js-pure');
  });
});

describe('patches', () => {
  const bundle = (source: string, file = '@made/up/index.js') =>
    build({
      entryPoints: [install({ 'index.js': source })],
      plugins: [patchLibraries({ [file]: [['slow()', 'fast("$&")']] })],
      write: false,
      logLevel: 'silent',
    });

  test('one that fits is applied as written', async () =>
    expect((await bundle('slow();')).outputFiles[0].text).toContain('fast("$&")'));

  test('one whose text is gone fails the build', () =>
    expect(bundle('other();')).rejects.toThrow('holds "slow()" 0 times'));

  test('one whose text is there twice fails the build', () =>
    expect(bundle('slow(); slow();')).rejects.toThrow('holds "slow()" 2 times'));

  test('one whose file has moved fails the build', () =>
    expect(bundle('slow();', '@made/up/old.js')).rejects.toThrow('@made/up/old.js is no longer bundled'));
});
