import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';

const QUESTION = fileURLToPath(new URL('../src/ui/terminal/question.ts', import.meta.url));

/** For each file of a library, the texts to find and what takes their place. */
export const PATCHES = {
  // These two are made as the library loads, which took a third of the prompt's start-up. Here they wait for their first use.
  '@earendil-works/pi-tui/dist/utils.js': [
    [
      String.raw`/^\p{RGI_Emoji}$/v`,
      String.raw`{ test(text) { return (this.made ??= new RegExp('^\\p{RGI_Emoji}$', 'v')).test(text); } }`,
    ],
    [
      'new Intl.Segmenter(undefined, { granularity: "grapheme" })',
      '{ segment(text) { return (this.made ??= new Intl.Segmenter()).segment(text); } }',
    ],
  ],
  // The library does not handle Ctrl+Z, and gives no access to the two objects that it takes to do so.
  '@inquirer/core/dist/lib/create-prompt.js': [
    ['import MuteStream ', `import { makeSuspendable } from ${JSON.stringify(QUESTION)};\nimport MuteStream `],
    ['const screen = new ScreenManager(rl);', 'const screen = new ScreenManager(rl);\nmakeSuspendable(screen, rl);'],
  ],
};

function patched(source, file, edits) {
  return edits.reduce((text, [find, replacement]) => {
    const parts = text.split(find);
    if (parts.length !== 2)
      throw new Error(`${file} holds "${find}" ${parts.length - 1} times, not once. Update scripts/patches.js.`);
    return parts.join(replacement);
  }, source);
}

/** An esbuild plugin. The build fails if a text is not there exactly once, or if its file is not bundled. */
export const patchLibraries = (patches) => ({
  name: 'patch-libraries',
  setup(bundler) {
    const files = Object.keys(patches);
    const unseen = new Set(files);
    bundler.onLoad({ filter: /node_modules.*\.js$/ }, async ({ path }) => {
      const file = files.find((name) => path.replaceAll('\\', '/').endsWith(`/node_modules/${name}`));
      if (!file) return undefined;
      unseen.delete(file);
      return { contents: patched(await readFile(path, 'utf8'), file, patches[file]) };
    });
    bundler.onEnd(() => ({
      errors: [...unseen].map((file) => ({ text: `${file} is no longer bundled. Update scripts/patches.js.` })),
    }));
  },
});
