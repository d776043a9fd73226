import { mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** What gemini writes as it runs, what we write, and the trusted folders, which would let a project's settings load. */
const NOT_SHARED = /^(tmp|history|projects\.json.*|trustedFolders\.json|\.env|settings\.json)$/;

/**
 * gemini cannot run without writing to its home, and it shares our sandbox with its commands. So it gets a home of
 * its own, with our `settings` and links to the user's other files, and the real one stays read-only.
 */
export async function linkPrivateHome(realHome: string, privateRoot: string, settings: object): Promise<void> {
  const home = join(privateRoot, '.gemini');
  await mkdir(home, { recursive: true, mode: 0o700 });
  // It may be a link, through which a write would reach the user's own.
  await rm(join(home, 'settings.json'), { recursive: true, force: true });
  await writeFile(join(home, 'settings.json'), JSON.stringify(settings), { mode: 0o600, flag: 'wx' });
  const entries = await readdir(realHome).catch(() => []);
  for (const name of entries.filter((entry) => !NOT_SHARED.test(entry))) {
    await rm(join(home, name), { recursive: true, force: true });
    await symlink(join(realHome, name), join(home, name));
  }
}
