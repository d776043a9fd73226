import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { walk } from './walk.ts';

const HOLDS_PATHS =
  /\/(bin\/[^/]+|__editable__[^/]*\.py|Makefile2?|[^/]+\.(pth|egg-link|cmake|make|ninja|d)|CMakeCache\.txt|link\.txt)$/;
const MAX_BYTES = 16 * 2 ** 20;

/** A virtual environment and a CMake build name the project's path. In a copy elsewhere, they would run the real files. */
export async function relocate(copyRoot: string, folder: string, realRoot: string): Promise<void> {
  for await (const { path, stat } of walk(copyRoot, folder)) {
    if (!stat.isFile() || stat.size > MAX_BYTES || !HOLDS_PATHS.test(path)) continue;
    const [file, text] = [join(copyRoot, path), readFileSync(join(copyRoot, path), 'utf8')];
    if (text.includes('\0') || !text.includes(realRoot)) continue;
    writeFileSync(file, text.split(realRoot).join(copyRoot));
    utimesSync(file, stat.atime, stat.mtime);
  }
}
