import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/machine.ts';

test('the build has the texts that packages do not ship, and all of those of a package bundled as text', () => {
  const entries = fs.readFileSync(join(CHECKOUT, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8').split(/^-{80}\n(?=\S+ \d)/m);
  const entryOf = (name: string) => entries.find((entry) => entry.startsWith(`${name} `));

  expect(entryOf('@earendil-works/pi-tui')).toContain('Mario Zechner');
  expect(entryOf('@ai-sdk/provider-utils')).toContain('Vercel, Inc.');
  expect(entryOf('@nodable/entities')).toContain('Nodable');
  expect(entryOf('axe-core')).toContain('Mozilla Public License');
  expect(entryOf('axe-core')).toContain('core-js-pure');
});
