import { appendFileSync, existsSync, renameSync, statSync } from 'node:fs';
import type { ForgeEvent } from '../events.ts';

export const MAX_LOG_BYTES = 4 * 2 ** 20;

function transcript(event: ForgeEvent): string {
  switch (event.type) {
    case 'turn.started':
      return `\n\n# ${new Date(event.at).toISOString()} ${[event.lane, event.role, event.backend].filter(Boolean).join(' ')}\n`;
    case 'text':
      return event.text;
    case 'tool.started':
      return `\n> ${event.kind} ${event.title}\n`;
    case 'tool.ended':
      return `${event.output}\n`;
    case 'usage':
    case 'check.started':
      return '';
    default:
      return `\n${JSON.stringify(event)}\n`;
  }
}

/** What the agents said and ran, and the events that the journal had to cut. The newest is kept, in two files of bounded size: `path` and `path.1`. */
export class ActivityLog {
  #size: number;

  constructor(private readonly path: string) {
    this.#size = existsSync(path) ? statSync(path).size : 0;
  }

  write(event: ForgeEvent): void {
    const bytes = Buffer.from(transcript(event)).subarray(-MAX_LOG_BYTES);
    if (bytes.length === 0) return;
    if (this.#size + bytes.length > MAX_LOG_BYTES) {
      renameSync(this.path, `${this.path}.1`);
      this.#size = 0;
    }
    appendFileSync(this.path, bytes, { mode: 0o600 });
    this.#size += bytes.length;
  }
}
