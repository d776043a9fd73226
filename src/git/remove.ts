import { chmod, lstat, readdir, rm } from 'node:fs/promises';

const OWNER_ACCESS = 0o700;

/** Gives the owner access to each folder, and adds up the disk space. It follows no link, and changes no file's mode. */
async function openFolders(path: Buffer): Promise<number> {
  try {
    const stat = await lstat(path);
    const own = stat.blocks * 512;
    if (!stat.isDirectory()) return own;
    if ((stat.mode & OWNER_ACCESS) !== OWNER_ACCESS) await chmod(path, stat.mode | OWNER_ACCESS);
    const names = await readdir(path, 'buffer');
    const sizes = await Promise.all(names.map((name) => openFolders(Buffer.concat([path, Buffer.from('/'), name]))));
    return sizes.reduce((sum, size) => sum + size, own);
  } catch {
    // It is gone already, or else `rm` says what is wrong.
    return 0;
  }
}

/** Deletes a file or folder of ours, even if a tool made folders in it read-only. Returns the bytes freed. */
export async function removeAll(path: string | Buffer): Promise<number> {
  const bytes = await openFolders(Buffer.from(path));
  await rm(path, { recursive: true, force: true });
  return bytes;
}
