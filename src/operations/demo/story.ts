import type { Catalogue } from '../../i18n/index.ts';

/** A small project, and what the demo's scripted agents do to it. */

const themeModule = (nextTheme: string): string =>
  `export const THEMES = ['light', 'dark'];\n\nexport const nextTheme = ${nextTheme};\n`;

export const SAMPLE_PROJECT = {
  'package.json': '{ "name": "sample", "type": "module", "scripts": { "test": "node --test" } }\n',
  'index.html': '<!doctype html>\n<link rel="stylesheet" href="style.css">\n<h1>Notes</h1>\n',
  'style.css': 'body { background: white; color: black; }\n',
  'theme.js': themeModule("() => 'light'"),
  'theme.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { nextTheme } from './theme.js';

test('the theme toggles both ways', () => {
  assert.deepEqual([nextTheme('light'), nextTheme('dark')], ['dark', 'light']);
});
`,
};

const TOGGLE = `<button id="toggle">Toggle theme</button>
<script type="module">
  import { nextTheme } from './theme.js';
  toggle.onclick = () => (document.body.className = nextTheme(document.body.className || 'light'));
</script>
`;

const DIMENSIONS = ['accuracy', 'completeness', 'clarity', 'depth', 'creativity', 'usability'];

export interface Scene {
  reads: string[];
  writes?: Record<string, string>;
  reply: string;
}

export function story({ demo: text }: Catalogue): Record<string, Scene[]> {
  const verdict = (name: string, reason: string, toggleExists: boolean): string =>
    JSON.stringify({
      criteria: [
        { id: 'C1', met: true, evidence: 'style.css' },
        { id: 'C2', met: toggleExists, evidence: 'index.html' },
      ],
      scores: Object.fromEntries(DIMENSIONS.map((dimension) => [dimension, toggleExists ? 0.95 : 0.6])),
      verdict: name,
      reason,
      summary: toggleExists ? text.summary : '',
    });
  const darkStyle = `${SAMPLE_PROJECT['style.css']}body.dark { background: #111; color: #eee; }\n`;
  return {
    worker: [
      {
        reads: ['theme.js'],
        writes: { 'style.css': darkStyle, 'theme.js': themeModule("() => 'dark'") },
        reply: text.firstTry,
      },
      {
        reads: [],
        writes: { 'theme.js': themeModule("(theme) => (theme === 'dark' ? 'light' : 'dark')") },
        reply: text.secondTry,
      },
      { reads: [], writes: { 'index.html': SAMPLE_PROJECT['index.html'] + TOGGLE }, reply: text.thirdTry },
    ],
    evaluator: [
      { reads: ['index.html'], reply: verdict('IMPROVE', text.noToggle, false) },
      { reads: [], reply: verdict('DONE', text.allMet, true) },
    ],
  };
}
