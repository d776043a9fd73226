import { rustTestsIn, withRustTests } from '../checks/test-files.ts';
import type { Files } from '../copy/project-copy.ts';
import type { Change } from '../git/changes.ts';
import type { Override } from '../git/checkout.ts';
import { isLockFile } from '../sandbox/locations.ts';
import type { LoopContext } from './context.ts';

/** The ways in which the files that checks run on differ from a tree. */

/** A file as it was on the earlier side of a change. */
export const asBefore = ({ raw, before }: Change): Override => ({ raw, entry: before });

/** A tree as it is handed over: what the checks made is nobody's work, and they have to make it again. */
export async function handedOver(
  { loop, workspace }: LoopContext,
  tree: string,
  overrides: Override[] = [],
): Promise<Files> {
  const { generated, user } = loop.files;
  const changes = generated.size > 0 ? await workspace.changes(loop.base, tree) : [];
  const made = changes.filter(
    ({ path, status }) => status === 'added' && generated.has(path) && !user.has(path) && !isLockFile(path),
  );
  return { tree, overrides: [...made.map(asBefore), ...overrides] };
}

/** A Rust file with the code of one tree and the tests of another. `undefined` if its tests are the same in both. */
export async function spliced(
  { workspace }: LoopContext,
  { path, raw }: Change,
  code: string,
  tests: string,
): Promise<Override | undefined> {
  if (!path.endsWith('.rs')) return undefined;
  const [ofCode, ofTests] = await Promise.all([workspace.read(code, path), workspace.read(tests, path)]);
  return ofCode === '' || rustTestsIn(ofCode) === rustTestsIn(ofTests)
    ? undefined
    : { raw, text: withRustTests(ofCode, ofTests) };
}
