import { execSync } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { delimiter } from 'node:path';
import { build } from 'esbuild';
import { nodeBundle } from './bundle.js';
import { thirdPartyLicences } from './licences.js';
import { PATCHES, patchLibraries } from './patches.js';

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  ...nodeBundle,
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  splitting: true,
  minifyWhitespace: true,
  plugins: [...nodeBundle.plugins, patchLibraries(PATCHES)],
  // zod is bundled too. It is a dependency only because the library's types refer to it.
  external: ['node-pty', 'playwright-core', '@anthropic-ai/sandbox-runtime'],
  metafile: true,
});

await writeFile('dist/THIRD-PARTY-LICENSES.txt', thirdPartyLicences(Object.keys(metafile.inputs)));

execSync('tsc --project tsconfig.types.json', {
  stdio: 'inherit',
  env: { ...process.env, PATH: `node_modules/.bin${delimiter}${process.env.PATH}` },
});
