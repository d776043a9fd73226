import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEnvironment } from '../backends/backend.ts';
import type { Settings } from '../config/settings.ts';
import type { PageGate } from '../preview/gate.ts';
import type { Preview } from '../preview/preview.ts';
import type { Interaction } from '../values.ts';

/** The browser's code is loaded only for a run that asks for a preview. */
export async function openPreview(settings: Settings, environment: AgentEnvironment): Promise<Preview | undefined> {
  if (settings.preview === undefined) return undefined;
  const { Preview } = await import('../preview/preview.ts');
  return Preview.open(settings, environment);
}

export const pageGate = (preview: Preview, planned: Interaction[], folder: string, signal: AbortSignal): PageGate => ({
  survey: (iteration) => preview.inspect(planned, { folder, label: String(iteration), survey: true, signal }),
  play: (iteration, round, steps) =>
    preview.inspect(steps, { folder, label: `${iteration}-try${round}`, survey: false, signal }),
  screenshot: (name) => ({ mediaType: 'image/jpeg', base64: readFileSync(join(folder, name), 'base64') }),
});
