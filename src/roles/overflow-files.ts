import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Secrets } from '../journal/secrets.ts';
import { clip } from '../text/clip.ts';

/** Text that is too long for a prompt goes to a file that the agents can read. */
export class OverflowFiles {
  constructor(
    private readonly folder: string,
    private readonly secrets: Secrets,
    private readonly prefix = '',
  ) {}

  /** For texts that would otherwise share a name. */
  under(name: string): OverflowFiles {
    return new OverflowFiles(this.folder, this.secrets, `${name}-`);
  }

  /** Returns the file's path. A later text of the same name replaces it. */
  write(name: string, text: string): string {
    const path = join(this.folder, this.prefix + name);
    writeFileSync(path, this.secrets.conceal(text), { mode: 0o600 });
    return path;
  }

  read(name: string): string | undefined {
    const path = join(this.folder, this.prefix + name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  }

  /** The text if it fits in `limit`, or else its two ends and where to read the rest. */
  fit(name: string, text: string, limit: number): string {
    const concealed = this.secrets.conceal(text);
    return concealed.length <= limit ? concealed : clip(concealed, limit, this.write(name, text));
  }
}
