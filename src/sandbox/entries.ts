import { type Dirent, readdirSync } from 'node:fs';

/** None, for a folder that is missing or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export const isHiddenName = (name: string): boolean =>
  name.startsWith('.') || (process.platform === 'darwin' && name === 'Library');
