import type { BrowserContext } from 'playwright-core';
import * as z from 'zod';
import type { Interaction } from '../values.ts';
import { formatInteraction } from './interactions.ts';
import recorder from './recorder.js?raw';

const MAX_ACTIONS = 100;
const short = z.string().transform((text) => text.slice(0, 200));
const sightingSchema = z.tuple([z.enum(['click', 'type']), short, short]);

/** Opens the page for the user, and returns what they did there once they have closed it. */
export async function watchUser(context: BrowserContext, url: string): Promise<string[]> {
  const actions: Interaction[] = [];
  await context.exposeFunction('agentforgeSaw', (...sighting: unknown[]) => {
    const [action, target = '', text = ''] = sightingSchema.safeParse(sighting).data ?? [];
    if (!action) return;
    // Each key is reported, and only the field's final value matters.
    const last = actions.at(-1);
    if (action === 'type' && last?.action === 'type' && last.target === target) actions.pop();
    if (actions.push({ action, target, text }) > MAX_ACTIONS) actions.shift();
  });
  await context.addInitScript(recorder);
  const page = await context.newPage();
  const closed = new Promise((resolve) => page.on('close', resolve));
  await page.goto(url).catch(() => {});
  await closed;
  return actions.map(formatInteraction);
}
