import { setTimeout as delay } from 'node:timers/promises';
import axeSource from 'axe-core/axe.min.js?raw';
import type { Page, Request } from 'playwright-core';
import * as z from 'zod';
import { clip } from '../text/clip.ts';
import type { Interaction, PageEvidence } from '../values.ts';
import { UNCAUGHT } from './gate.ts';
import { firstLineOf, play } from './play.ts';

export const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 844 };

const QUIET_MS = 120;
const SETTLE_TIMEOUT_MS = 5000;
const MAX_ITEMS = 10;
const MAX_ITEM_CHARS = 500;
const MAX_TEXT_CHARS = 2000;

const AUDIT = `axe.run({ resultTypes: ['violations'] }).then(({ violations }) =>
  violations.map(({ id, impact, help, nodes }) => \`\${id} (\${impact}): \${help} [\${nodes.slice(0, 3).map(({ target }) => target).join(', ')}]\`))`;

export interface Visit extends Omit<PageEvidence, 'screenshots'> {
  /** JPEGs by name, in the order taken. */
  pictures: Record<string, Buffer>;
}

/** Listens to a page from before it loads. */
function observe(page: Page) {
  const seen = { uncaught: new Set<string>(), consoleErrors: new Set<string>(), failedRequests: new Set<string>() };
  const note = (list: Set<string>, text: string): void =>
    void (list.size < MAX_ITEMS && list.add(clip(text, MAX_ITEM_CHARS)));
  const isIcon = (url: string): boolean => url.endsWith('/favicon.ico');
  const underWay = new Set<Request>();
  let lastActivity = Date.now();
  const finish = (request: Request): void => {
    underWay.delete(request);
    lastActivity = Date.now();
  };

  page.on('pageerror', (error) => note(seen.uncaught, error.stack || error.message));
  page.on(
    'console',
    (message) =>
      message.type() === 'error' && !isIcon(message.location().url) && note(seen.consoleErrors, message.text()),
  );
  page.on(
    'response',
    (response) =>
      response.status() >= 400 &&
      !isIcon(response.url()) &&
      note(seen.failedRequests, `${response.status()} ${response.url()}`),
  );
  page.on('request', (request) => request.resourceType() !== 'eventsource' && underWay.add(request));
  page.on('requestfinished', finish);
  page.on('requestfailed', (request) => {
    finish(request);
    const elsewhere = new URL(request.url()).origin !== new URL(page.url()).origin;
    note(
      seen.failedRequests,
      `${elsewhere ? 'blocked by the preview, which allows no other origin:' : request.failure()?.errorText} ${request.url()}`,
    );
  });

  /** Waits until the page has stopped fetching, so that what it then draws is seen. */
  const settle = async (): Promise<void> => {
    lastActivity = Date.now();
    const deadline = lastActivity + SETTLE_TIMEOUT_MS;
    while (Date.now() < deadline && (underWay.size > 0 || Date.now() - lastActivity < QUIET_MS)) await delay(20);
  };
  return { seen, settle };
}

export const failedVisit = (problem: string): Visit => ({
  problem,
  loadMs: 0,
  consoleErrors: [],
  failedRequests: [],
  violations: [],
  steps: [],
  text: '',
  pictures: {},
});

/** `survey` looks at the page as it loads: both sizes, and its accessibility. `steps` are played after that. */
export async function visit(page: Page, url: string, steps: Interaction[], survey: boolean): Promise<Visit> {
  const { seen, settle } = observe(page);
  const started = Date.now();
  const response = await page.goto(url).catch(firstLineOf);
  if (typeof response === 'string' || !response?.ok())
    return failedVisit(
      `The page did not load: ${typeof response === 'string' ? response : `HTTP ${response?.status()}`}`,
    );
  const loadMs = Date.now() - started;
  await settle();

  const pictures: Visit['pictures'] = {};
  const photograph = (): Promise<Buffer> => page.screenshot({ type: 'jpeg', quality: 70, animations: 'disabled' });
  let violations: string[] = [];
  if (survey) {
    pictures.desktop = await photograph();
    await page.setViewportSize(PHONE);
    pictures.phone = await photograph();
    await page.setViewportSize(DESKTOP);
    const audit = await page.evaluate(`${axeSource};${AUDIT}`).catch(() => []);
    violations = z
      .array(z.string())
      .catch([])
      .parse(audit)
      .slice(0, MAX_ITEMS)
      .map((violation) => clip(violation, MAX_ITEM_CHARS));
  }
  const played = await play(page, steps, settle);
  if (steps.length > 0) pictures['after-steps'] = await photograph();
  const text = clip(
    await page
      .locator('body')
      .innerText({ timeout: 1000 })
      .catch(() => ''),
    MAX_TEXT_CHARS,
  );

  const problems = [...[...seen.uncaught].map((error) => UNCAUGHT + error), ...(played.failed ? played.log : [])];
  const lists = { consoleErrors: [...seen.consoleErrors], failedRequests: [...seen.failedRequests] };
  return { problem: problems.join('\n') || undefined, loadMs, ...lists, violations, steps: played.log, text, pictures };
}
