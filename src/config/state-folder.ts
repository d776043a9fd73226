import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { userStateFolder } from './paths.ts';

/** More than a launch needs, so that a full disk is met here and not inside a CLI's start. */
const PROBE_BYTES = 256 * 1024;

/** Makes a folder within the user's state folder, and proves that it can be written to. */
export async function makeStateFolder(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  let probe: string | undefined;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    probe = await mkdtemp(join(folder, 'probe-'));
    await writeFile(join(probe, 'bytes'), Buffer.alloc(PROBE_BYTES));
  } catch (error) {
    throw new UsageError((t) => t.setup.stateFolderUnusable(userStateFolder(env), messageOf(error)));
  } finally {
    if (probe) await rm(probe, { recursive: true, force: true });
  }
}
