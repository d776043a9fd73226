import * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { durableEventSchema } from '../events.ts';
import { type History, JOURNAL_FORMAT } from '../journal/file.ts';

export const BUNDLE_FORMAT = 1;

/** What a run's events refer to: each iteration's patch, and screenshots in base64, by file name. */
export const attachmentsSchema = z.object({
  patches: z.record(z.string().regex(/^\d+$/), z.string()),
  images: z.record(z.string(), z.base64()),
});
export type Attachments = z.infer<typeof attachmentsSchema>;

/** A run, complete without its repository. As JSON, it is what `export --format json` writes. */
export interface Bundle extends Attachments {
  agentforgeExport: number;
  events: History;
}

const versionSchema = z.object({ agentforgeExport: z.number() });
const bundleSchema = z.object({
  ...versionSchema.shape,
  ...attachmentsSchema.shape,
  events: z.array(durableEventSchema),
});

export function parseBundle(text: string, source: string): Bundle {
  try {
    const json: unknown = JSON.parse(text);
    const { agentforgeExport: format } = versionSchema.parse(json);
    if (format > BUNDLE_FORMAT) throw new UsageError((t) => t.history.newerFormat(source, format));
    const { events, ...rest } = bundleSchema.parse(json);
    const [start, ...later] = events;
    if (start?.type !== 'run.started') throw new Error('events[0].type ≠ "run.started"');
    if (start.format > JOURNAL_FORMAT) throw new UsageError((t) => t.history.newerFormat(source, start.format));
    return { ...rest, events: [start, ...later] };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const detail =
      error instanceof z.ZodError ? z.prettifyError(new z.ZodError(error.issues.slice(0, 1))) : messageOf(error);
    throw new UsageError((t) => t.report.notAnExport(source, detail));
  }
}
