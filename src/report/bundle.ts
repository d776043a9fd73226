import * as z from 'zod';
import { messageOf, UsageError } from '../errors.ts';
import { type History, parseHistory } from '../journal/file.ts';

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
  events: z.array(z.unknown()),
});

export function parseBundle(text: string, source: string): Bundle {
  try {
    const json: unknown = JSON.parse(text);
    const { agentforgeExport: format } = versionSchema.parse(json);
    if (format > BUNDLE_FORMAT) throw new UsageError((t) => t.history.newerFormat(source, format));
    const { events, ...rest } = bundleSchema.parse(json);
    const damaged = (index: number, detail: string): UsageError =>
      new UsageError((t) => t.report.notAnExport(source, `events[${index}]: ${detail}`));
    return { ...rest, events: parseHistory(events, source, damaged) };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const detail =
      error instanceof z.ZodError ? z.prettifyError(new z.ZodError(error.issues.slice(0, 1))) : messageOf(error);
    throw new UsageError((t) => t.report.notAnExport(source, detail));
  }
}
