import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { thirdPartyLicences } from '../../scripts/licences.js';
import { patchLibraries } from '../../scripts/patches.js';
import { type Files, writeFiles } from '../support/machine.ts';
import { scratchMachine } from '../support/scratch.ts';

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
