import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { hang, improve, json, refuse, verdict, write } from '../fixtures/model/moves.ts';
import { FORGETS, installWebApp, REMEMBERS, THROWS, WEB_APP } from '../fixtures/web-app.ts';
import { openBrowser } from '../support/browser.ts';
import { serve } from '../support/http.ts';
import { CLIS, writeFiles } from '../support/machine.ts';
import { setUp } from '../support/set-up.ts';

const DONE = [[verdict('DONE')]];
const step = (action: string, target = '', text = '') => ({ action, target, text });
const SURVIVES_RELOAD = [step('click', 'Toggle theme'), step('reload'), step('expect', '', 'Dark mode is on')];
const jpegsIn = ({ raw }) => raw.match(/\/9j\/[\w+/]{1000}/g)?.length ?? 0;
const page = (body: string) =>
  `<!doctype html><html lang="en"><title>Page</title><main><h1>Page</h1>${body}</main></html>\n`;

test.each(CLIS)('on %s, a toggle that throws, then forgets, then works', async (backend) => {
  const evaluator = ({ prompt }) => {
    if (!prompt.includes('After these steps')) return [verdict('DONE', { steps: SURVIVES_RELOAD })];
    return [prompt.includes('✗') ? improve('The theme is lost on reload.') : verdict('DONE')];
  };
  const { run, cli, model, dir, root, survivors } = await setUp(
    { worker: [THROWS, FORGETS, REMEMBERS].map((code) => [write('App.jsx', code)]), evaluator },
    WEB_APP,
  );
  const { ended, of } = await run(['Add dark mode', '-b', backend, ...(await installWebApp(dir))]);

  expect(ended).toMatchObject({
    outcome: 'done',
    iterations: 3,
    files: { added: [], changed: ['App.jsx'] },
    checks: [{ command: 'preview', status: 'passed' }],
  });
  expect(of('verdict').map(({ iteration, verdict }) => `${iteration} ${verdict}`)).toEqual(['2 IMPROVE', '3 DONE']);
  expect(model.turns('worker')[1].prompt).toContain('Uncaught: ReferenceError: savedTheme is not defined');
  expect(model.turns('evaluator').map(jpegsIn)).toEqual([2, 3, 2, 3]);
  expect(model.turns('evaluator')[0].prompt).toMatch(
    /Loaded in \d+ ms.*Accessibility: label \(critical\).*Light mode is on/s,
  );
  expect(survivors()).toEqual([]);

  await cli(['export', '-o', join(root, 'report.html')]);
  const report = await (await openBrowser()).newPage({ viewport: { width: 1000, height: 4000 } });
  await report.goto(pathToFileURL(join(root, 'report.html')).href);
  const widths = () =>
    report.locator('img').evaluateAll((images) => images.map((image: HTMLImageElement) => image.naturalWidth));
  await expect.poll(widths, { timeout: 10_000 }).toEqual([1280, 390, 1280, 390, 1280, 1280, 390, 1280]);
});

test('an API model gets the screenshots, unless it refuses images', async () => {
  const evaluator = (request) => [
    jpegsIn(request) > 0 ? refuse(400, 'This model does not support image input') : verdict('DONE'),
  ];
  const { run, model } = await setUp({ worker: [[write('내 페이지.html', page(''))]], evaluator });
  const { ended } = await run([
    'Make a page',
    '-b',
    'claude',
    '--eval-backend',
    'ollama',
    '--preview',
    '내 페이지.html',
  ]);

  expect(ended.outcome).toBe('done');
  expect(model.turns('evaluator').map(jpegsIn)).toEqual([2, 0]);
});

test("a missing page and a plan's failed step go back to the Worker", async () => {
  const form = (greeting: string) =>
    page(
      `<input aria-label="Name" oninput="out.textContent = '${greeting} ' + this.value"><p id="out" onmouseover="this.append('!')">?</p>`,
    );
  const draft = json({
    components: ['Form: holds the name'],
    criteria: ['It greets'],
    interactions: [step('type', 'Name', '김'), step('hover', '#out'), step('expect', '', 'Hello 김!')],
  });
  const { run, model } = await setUp({
    planner: [[draft]],
    worker: [[write('notes.txt', 'x')], [write('index.html', form('Bye'))], [write('index.html', form('Hello'))]],
    evaluator: DONE,
  });
  const { ended } = await run(['plan', 'Greet the user', '--yes', '-b', 'claude', '--preview', 'index.html']);
  const prompts = model.turns('worker').map(({ prompt }) => prompt);

  expect(ended.outcome).toBe('done');
  expect(model.turns('evaluator')).toHaveLength(1);
  expect(prompts[0]).toContain('Form: holds the name');
  expect(prompts[1]).toContain('The page did not load: HTTP 404');
  expect(prompts[2]).toContain('hover "#out" ✓\nexpect "Hello 김!" ✗');
});

test('the browser stays on its own origin, and the page cannot read hidden or outside files', async () => {
  const [elsewhere, allowed] = await Promise.all([
    serve((_, response) => response.end()),
    serve((_, response) => response.end()),
  ]);
  const reads = ['.env', 'link']
    .map((path) => `fetch('${path}').then((r) => r.text()).then((text) => document.body.append(text));`)
    .join('');
  const body = `<a href="${elsewhere.url}">Leave</a><img alt="" src="${elsewhere.url}/i"><img alt="" src="${allowed.url}/i">
    <script>new WebSocket('${elsewhere.url.replace('http', 'ws')}'); open('${elsewhere.url}/popup'); console.error('logged'); ${reads}</script>`;
  const { run, model, dir, home } = await setUp(
    { evaluator: [[verdict('IMPROVE', { steps: [step('click', 'Leave'), step('expect', '', 'Leave')] })], ...DONE] },
    { 'index.html': page(body), '.env': 'hidden words' },
  );
  writeFiles(home, { '.ssh/id': 'hidden words' });
  symlinkSync(join(home, '.ssh/id'), join(dir, 'link'));
  await run(['Look', '-b', 'claude', '--preview', 'index.html', '--preview-allow', allowed.url]);
  const { prompt } = model.turns('evaluator')[1];

  expect(elsewhere.hits).toEqual([]);
  expect(allowed.hits.length).toBeGreaterThan(0);
  expect(prompt).toMatch(/Console error: logged.*blocked by the preview.*expect "Leave" ✓/s);
  expect(prompt).not.toContain('hidden words');
});

test('a server that dies is reported to the Worker, and is confined', async () => {
  const { run, model, root, has, dir } = await setUp({ worker: (_, turn) => [write('a', `${turn}`)] });
  const [, , , url] = await installWebApp(dir);
  await run(['Do it', '-b', 'claude', '-n', '2', '--preview', `touch ${root}/outside`, '--preview-url', url]);

  expect(model.turns('worker')[1].prompt).toMatch(/ended without serving.*Read-only file system/s);
  expect(has('../outside')).toBe(false);
});

test('after kill -9 neither the server nor the browser is left', async () => {
  const spins = `<script>fetch('/started'); setTimeout(() => { for (;;); }, 10)</script>`;
  const { cli, dir, survivors, has } = await setUp(
    { worker: [[write('index.html', page(spins))]], evaluator: [[hang()]] },
    WEB_APP,
  );
  const running = cli(['Do it', '-b', 'claude', ...(await installWebApp(dir))]);
  await expect.poll(() => has('node_modules/.vite'), { timeout: 60_000 }).toBe(true);
  running.kill('SIGKILL');

  await expect.poll(survivors, { timeout: 2000 }).toEqual([]);
});

test('what would spoil a preview is refused before any model call', async () => {
  const taken = await serve((_, response) => response.end());
  const { cli, model } = await setUp();
  for (const [args, message] of [
    [['--preview', 'a.html', '--browser', 'no-such-browser'], 'sudo apt install chromium'],
    [['--preview', 'npm run dev'], '--preview-url http://localhost:5173'],
    [['--preview', 'npm run dev', '--preview-url', 'http://example.invalid'], 'not on this machine'],
    [['--preview', 'npm run dev', '--preview-url', taken.url], 'already serving'],
  ] as const) {
    expect(await cli(['Do it', '-b', 'claude', ...args])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(model.requests).toEqual([]);
});

test('/preview opens a visible browser, and what the user does there becomes the next goal, without the password', async () => {
  const display = execa('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24'], { reject: false });
  onTestFinished(() => void display.kill());
  const DISPLAY = `:${String(await new Promise((resolve) => display.stdout.once('data', resolve))).trim()}`;
  const form = `<input aria-label="Name" autofocus><input aria-label="PIN" type="password"><button onclick="document.title = 'Saved'">Save</button>`;
  const { terminal, model } = await setUp(
    { worker: [[write('a', 'x')]], evaluator: DONE },
    { 'index.html': page(`${form}<script>onload = () => { document.title = 'Ready'; }</script>`) },
  );
  const term = terminal(['-b', 'claude'], { env: { DISPLAY } });
  await term.shows('[AgentForge] >');
  term.submit('/preview index.html');

  const xdotool = (...args: string[]) => execa('xdotool', args, { env: { DISPLAY }, timeout: 60_000 });
  await xdotool(
    'search',
    '--sync',
    '--name',
    'Ready',
    'windowfocus',
    '--sync',
    'mousemove',
    '--window',
    '%1',
    '300',
    '500',
    'sleep',
    '1',
    'click',
    '1',
  );
  await xdotool('key', '--delay', '100', 'Tab', 'k', 'i', 'm', 'Tab', '9', '7', '3', '1', 'Tab', 'Return');
  await xdotool('search', '--sync', '--name', 'Saved', 'sleep', '0.5', 'key', '--window', '0', 'ctrl+w');
  await term.shows('What should change?');
  term.submit('Saving shows no message');
  await term.shows('Done · 1 iteration');

  const { prompt } = model.turns('worker')[0];
  expect(prompt).toMatch(
    /C1: Saving shows no message\nWhat I did on the page:.*"kim"\n.*"\(left out\)"\n- click "Save"/s,
  );
  expect(prompt).not.toContain('9731');
});

test("a DONE does not count if the page threw during the Evaluator's steps", async () => {
  const { run, model } = await setUp(
    { evaluator: [[verdict('IMPROVE', { steps: [step('click', 'Go')] })], ...DONE] },
    { 'index.html': page('<button onclick="missing()">Go</button>') },
  );
  const { of } = await run(['Look', '-b', 'claude', '-n', '2', '--preview', 'index.html']);

  expect(of('verdict')[0].overruled).toBe('checks');
  expect(model.turns('worker')[1].prompt).toMatch(/click "Go".*missing is not defined/s);
});

test("a plan's interactions are not skipped for want of a preview", async () => {
  const { cli } = await setUp({}, { 'plan.md': '## Criteria\n- It greets\n## Interactions\n- expect "Hello"' });

  expect(await cli(['--plan', 'plan.md', '-b', 'claude'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Add --preview'),
  });
});
