import { stripVTControlCharacters } from 'node:util';
import type { Locator, Page } from 'playwright-core';
import { messageOf } from '../errors.ts';
import type { Interaction } from '../values.ts';
import { formatInteraction } from './interactions.ts';

const STEP_TIMEOUT_MS = 3000;
const MAX_STEPS = 30;

export const firstLineOf = (error: unknown): string => stripVTControlCharacters(messageOf(error)).split('\n')[0] ?? '';

/** A target is what a user would call the element, or else a CSS selector. Either way it is looked up and never run. */
async function locate(page: Page, target: string): Promise<Locator> {
  const byName = [
    page.getByRole('button', { name: target }),
    page.getByRole('link', { name: target }),
    page.getByLabel(target),
    page.getByPlaceholder(target),
    page.getByText(target, { exact: true }),
    page.locator(`css=${target}`),
  ];
  for (const locator of byName) {
    const shown = locator.filter({ visible: true });
    if ((await shown.count().catch(() => 0)) > 0) return shown.first();
  }
  // It may yet appear, and this waits for it.
  return (/^[#.[]/.test(target) ? page.locator(`css=${target}`) : page.getByText(target)).first();
}

async function take(page: Page, { action, target, text }: Interaction): Promise<unknown> {
  const options = { timeout: STEP_TIMEOUT_MS };
  if (action === 'reload') return page.reload();
  if (action === 'expect') return page.getByText(text).filter({ visible: true }).first().waitFor(options);
  const element = await locate(page, target);
  return action === 'type' ? element.fill(text, options) : element[action](options);
}

/** Plays steps in order, up to the first that fails. */
export async function play(
  page: Page,
  steps: Interaction[],
  settle: () => Promise<void>,
): Promise<{ log: string[]; failed: boolean }> {
  const log: string[] = [];
  for (const step of steps.slice(0, MAX_STEPS)) {
    try {
      await take(page, step);
      await settle();
      log.push(`${formatInteraction(step)} ✓`);
    } catch (error) {
      return { log: [...log, `${formatInteraction(step)} ✗ (${firstLineOf(error)})`], failed: true };
    }
  }
  return { log, failed: false };
}
