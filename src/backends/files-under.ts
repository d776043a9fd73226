import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../sandbox/policy.ts';

const NOT_ENTERED = ['.git', 'node_modules', '.venv', '__pycache__'];

/** The file at `path`, or those in that folder. Links are followed as long as they stay in `root` and form no circle. */
export function filesUnder(path: string, root: string, above: string[] = []): string[] {
  if (!existsSync(path)) return [];
  const real = realpathSync(path);
  if (!isWithin(root, real) || above.includes(real)) return [];
  const stat = statSync(real);
  if (!stat.isDirectory()) return stat.isFile() ? [path] : [];
  return readdirSync(real)
    .filter((name) => !NOT_ENTERED.includes(name))
    .sort()
    .flatMap((name) => filesUnder(join(path, name), root, [...above, real]));
}
