import type { EventOf } from '../events.ts';
import { formatList } from '../i18n/format.ts';
import { clip } from '../text/clip.ts';

const MAX_PART_CHARS = 2000;

/** Tells the next run what the last one did, so that "now make it blue" means something. */
export function followUpContext(goal: string, { outcome, summary, reply, files }: EventOf<'run.ended'>): string {
  const parts = {
    'Its goal': goal,
    'Its result': summary,
    'Its answer': reply,
    'Files that it touched': formatList(Object.values(files).flat(), 30),
  };
  const lines = Object.entries(parts).flatMap(([label, text]) =>
    text ? `${label}: ${clip(text, MAX_PART_CHARS)}` : [],
  );
  return [`The user is following up on an earlier run, which ended as "${outcome}".`, ...lines].join('\n');
}
