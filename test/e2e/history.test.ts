import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { improve, json, scores, verdict, write } from '../fixtures/model/moves.ts';
import { openBrowser } from '../support/browser.ts';
import { parseEvents } from '../support/events.ts';
import { improve as fakeImprove, scored, setUpFake, writes } from '../support/fake.ts';
import { CLIS, KEYS } from '../support/machine.ts';
import { cliOn, setUp } from '../support/set-up.ts';

const HOSTILE =
  '</pre><script>document.title="run"</script><img src="http://127.0.0.1:9/x" onerror="document.title=`run`"> ![x](http://127.0.0.1:9/y) ```';
const EDITS = Object.entries({
  '다크.css': 'body {}\n',
  'page.html': `${HOSTILE}\nkey = ${KEYS.gemini}\n`,
  'toggle.js': 'export {};\n',
  ready: '\n',
});
const MISSING = `The toggle is missing. ${HOSTILE}`;
const STRATEGY = { plan: 'Write toggle.js first.' };

/** Reports are made from the journal, so the run behind them needs no real CLI. */
async function finishedRun() {
  const setup = setUpFake({
    worker: EDITS.map(([path, text]) => writes({ [path]: text })),
    evaluator: [
      scored(0.5, fakeImprove(MISSING)),
      scored(0.7, fakeImprove('Still no toggle.', { verdict: 'REDIRECT' })),
      scored(0.9),
    ],
    strategist: STRATEGY,
  });
  const { ended } = await setup.run({ check: ['test -f page.html'] }, { goal: 'Add dark mode' });
  return { ...setup, cli: cliOn(setup), id: ended.run };
}

test("runs and show give the history, in words and as JSON, with the CLI's own count of tokens", async () => {
  const { cli, run } = await setUp({
    worker: EDITS.map(([path, text]) => [write(path, text)]),
    evaluator: [
      [improve(MISSING, scores(0.5))],
      [improve('Still no toggle.', { ...scores(0.7), verdict: 'REDIRECT' })],
      [verdict('DONE', scores(0.9))],
    ],
    strategist: [[json(STRATEGY)]],
  });
  const id = (await run(['Add dark mode', '-b', 'claude', '--check', 'test -f page.html'])).ended.run;

  expect((await cli(['runs'])).stdout).toMatch(new RegExp(`^${id} {2}Done · 4 iterations · .*\\n {2}Add dark mode$`));
  expect(parseEvents((await cli(['runs', '--json'])).stdout)).toMatchObject([
    { run: id, state: 'done', iterations: 4 },
  ]);
  expect((await cli(['show'])).stdout).toMatch(
    /C1 \[met\] Add dark mode.*\[Iter 2\] · IMPROVE · 0\.50.*Strategist: Write toggle\.js first\..*0\.50 → 0\.70 → 0\.90.*Best step\n {2}\[Iter 4\].*Recurring findings\n {2}The toggle is missing.*\(2, 3\).*Worker \(claude\) · 4 turns/s,
  );
  expect(JSON.parse((await cli(['show', id, '--json'])).stdout).roles).toMatchObject([
    { role: 'worker', usage: { input: 8000 } },
    { role: 'evaluator', turns: 3 },
    { role: 'strategist' },
  ]);
  expect(await cli(['show', 'nope'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(id) });
});

test('a JSON export is readable, whole and view-only in another clone, and holds no key', async () => {
  const { cli, id, root, git } = await finishedRun();
  const [file, clone] = [join(root, '실행 기록.json'), join(root, 'clone')];
  git('clone', '-q', '.', clone);
  await cli(['export', '-o', file]);
  fs.writeFileSync(
    file,
    `\uFEFF${JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8')), null, 1).replaceAll('\n', '\r\n')}`,
  );

  expect((await cli(['import', file, '-d', clone])).exitCode).toBe(0);
  for (const args of [
    ['show'],
    ['diff', '3'],
    ['export', '--format', 'md'],
    ['export', '--format', 'html'],
    ['export', '--format', 'json'],
  ]) {
    const [here, there] = await Promise.all([cli(args), cli([...args, '-d', clone])]);
    expect(there.stdout).toBe(here.stdout);
    expect(here.stdout).toContain('toggle');
    expect(here.stdout).not.toContain(KEYS.gemini);
  }
  for (const args of [['resume'], ['rollback', '1']])
    expect((await cli([...args, '-d', clone])).stderr).toContain('view-only');
  expect((await cli(['import', file])).stderr).toContain(`${id} was made in this folder`);

  const bundle = JSON.parse((await cli(['export', '--format', 'json'])).stdout);
  const importing = async (changed: object) => {
    fs.writeFileSync(file, JSON.stringify({ ...bundle, ...changed }));
    return (await cli(['import', file, '-d', clone])).stderr;
  };
  expect(await importing({ events: [{ ...bundle.events[0], run: '../../hooks' }] })).toMatch(
    /not an AgentForge export.*events\[0\].*at run/s,
  );
  expect(await importing({ agentforgeExport: 2 })).toContain('from a newer AgentForge');
});

test('the Markdown report keeps model text and file contents inert', async () => {
  const { cli } = await finishedRun();
  const { stdout } = await cli(['export']);

  expect(stdout).toContain(`\`\`\`\`diff\ndiff --git a/page.html`);
  expect(stdout.replace(/^(`{3,})diff\n.*?\n\1$/gms, '')).not.toMatch(/(?<!\\)[<[`]|http:\/\//);
});

test('no export and no JSON holds a raw control character, and JSON loses nothing', async () => {
  const text = 'a\x1b[31mb\x1b]0;title\x07c\u009b2Jd\u202ee\u2066f\x7fg\rh';
  const { cli, terminal, read } = await setUp({
    worker: [[write('note.txt', `${text}\nwindows\r\nend\n`)]],
    evaluator: [[verdict('DONE', { reason: `\x1b[0m# <\x07b> ${text}` })]],
  });
  const printed = async (...args: string[]) => {
    const { stdout } = await cli(args);
    expect.soft(stdout, args.join(' ')).not.toMatch(/(?![\n\t])[\p{Cc}\u202e\u2066]/u);
    return stdout;
  };

  expect(
    parseEvents(await printed(text, '-b', 'claude', '--check', 'cat note.txt; test -f note.txt', '--json'))[0].goal,
  ).toBe(text);
  expect(JSON.parse(await printed('show', '--json')).goal).toBe(text);
  expect(JSON.parse(await printed('runs', '--json')).goal).toBe(text);
  const exported = await printed('export', '--format', 'json');
  expect(JSON.parse(exported).patches[1]).toContain(text);
  expect(await printed('export', '--format', 'html')).toContain('d\\u202ee');
  const markdown = await printed('export');
  expect(markdown).toContain('- \\# \\<b\\> abcdefgh');
  expect(markdown).toContain('+a\\u001b[31mb');
  expect(markdown).toContain('+windows\n');

  await cli(['export', '-o', 'run.json']);
  expect(read('run.json').trim()).toBe(exported);
  const term = terminal(['export', '--format', 'json']);
  await term.exited;
  expect(term.seen.raw.trim()).toBe(exported);
});

test('the HTML report opens in Chromium, light and dark, in both languages, and runs and fetches nothing', async () => {
  const { cli, root } = await finishedRun();
  const browser = await openBrowser();
  for (const [lang, colorScheme, heading, background] of [
    ['en', 'light', 'Done · 4 iterations', 'rgb(255, 255, 255)'],
    ['ko', 'dark', '완료 · 반복 4회', 'rgb(17, 21, 27)'],
  ] as const) {
    const file = join(root, `report-${lang}.html`);
    await cli(['export', '-o', file, '--lang', lang]);
    const page = await browser.newPage({ colorScheme, viewport: { width: 390, height: 800 } });
    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(file).href);

    expect(await page.title()).toBe(`AgentForge · ${heading}`);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(await page.locator('.added').allTextContents()).toContain(`+${HOSTILE}\n`);
    expect(await page.locator('script, img').count()).toBe(0);
    expect(await page.locator('circle').count()).toBe(3);
    expect(await page.locator('rect.failed').count()).toBe(2);
    expect(await page.locator('rect.passed').count()).toBe(3);
    expect(requests).toHaveLength(1);
  }
});

test.each(CLIS)('personas and effort reach %s', async (backend) => {
  const { run, model } = await setUp(
    { evaluator: [[verdict('DONE', scores(0.9))]] },
    { 'agentforge.yaml': 'roles:\n  evaluator:\n    effort: high\n' },
  );
  const { ended } = await run([
    'Do it',
    '-b',
    backend,
    '--persona',
    'minimal-diff',
    '--eval-persona',
    'security-reviewer',
  ]);

  expect(ended.scores).toEqual([0.9]);
  expect(model.turns('worker')[0].raw).toContain('Prefer the smallest change');
  expect(model.turns('evaluator')[0].raw).toContain('what an attacker controls');
  expect(model.turns('evaluator')[0].raw.includes('"effort":"high"')).toBe(backend !== 'gemini');
});
