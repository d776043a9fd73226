import { randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { joinLines, plumbing } from './git.ts';
import { borrowingFrom } from './objects.ts';
import { removeAll } from './remove.ts';
import type { Repository } from './repository.ts';

/** The text of our `.keep` files. Git never repacks or deletes a pack that has one. */
const KEEP = 'agentforge\n';
const MAX_PACKS = 32;
/** In a version 2 index, the count of objects ends the fan-out table, and their ids follow. */
const INDEX_IDS_AT = 8 + 256 * 4;

const packFolder = ({ commonDir }: Repository): string => join(commonDir, 'objects', 'pack');

function packFiles(repository: Repository, pattern: RegExp): string[] {
  const folder = packFolder(repository);
  return existsSync(folder)
    ? readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []))
    : [];
}

function isOurs(keep: string): boolean {
  try {
    return readFileSync(keep, 'utf8') === KEEP;
  } catch {
    return false;
  }
}

/** Our packs among the user's, each as its path without an ending. One with no index is still arriving, or a crash left it. */
export const ourPacks = (repository: Repository): string[] =>
  packFiles(repository, /\.keep$/).flatMap((keep) => (isOurs(keep) ? keep.slice(0, -'.keep'.length) : []));

export const isComplete = (pack: string): boolean => existsSync(`${pack}.idx`);

export async function objectsIn({ objectFormat }: Repository, pack: string): Promise<string[]> {
  const index = await readFile(`${pack}.idx`);
  const size = objectFormat === 'sha256' ? 32 : 20;
  return Array.from({ length: index.readUInt32BE(INDEX_IDS_AT - 4) }, (_, place) =>
    index.toString('hex', INDEX_IDS_AT + place * size, INDEX_IDS_AT + (place + 1) * size),
  );
}

async function move(from: string, to: string): Promise<void> {
  try {
    await rename(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    await writeFile(`${to}.new`, createReadStream(from), { flush: true });
    await rename(`${to}.new`, to);
    await rm(from);
  }
}

/**
 * Adds objects to the user's repository as `git fetch` does: the `.keep` comes first and the index last, so no
 * `git gc` ever sees them unprotected. `source` is an object folder of ours, which may hold some of them.
 */
export async function addPack(repository: Repository, source: string, ids: string[]): Promise<string> {
  const git = plumbing(repository.root, repository.env, borrowingFrom(repository, source));
  const draft = join(source, `outgoing-${randomUUID()}`);
  const flags = ['--quiet', '--index-version=2', '--delta-base-offset', '--threads=1'];
  const hash = (await git(['pack-objects', ...flags, draft], { input: joinLines(ids) })).trim();
  const pack = join(packFolder(repository), `pack-${hash}`);
  await mkdir(packFolder(repository), { recursive: true });
  await writeFile(`${draft}-${hash}.keep`, KEEP);
  for (const ending of ['keep', 'pack', 'idx']) await move(`${draft}-${hash}.${ending}`, `${pack}.${ending}`);
  return pack;
}

/** A multi-pack-index is a cache, and `git fsck` fails on one that names a missing pack. */
export async function dropIndexOf(repository: Repository, packs: string[]): Promise<void> {
  const files = packFiles(repository, /^multi-pack-index(?!\.lock)/);
  const index = await readFile(join(packFolder(repository), 'multi-pack-index')).catch(() => undefined);
  if (!index || packs.some((pack) => index.includes(basename(pack)))) await Promise.all(files.map(removeAll));
}

/** Returns the bytes freed. */
export async function removePack(pack: string): Promise<number> {
  let bytes = 0;
  for (const ending of ['idx', 'pack', 'rev', 'keep']) bytes += await removeAll(`${pack}.${ending}`);
  return bytes;
}

/** Every pack slows each git command a little. All objects are kept, since the user's commits may rely on them by now. */
export async function mergeSmallPacks(repository: Repository, scratch: string): Promise<void> {
  if (packFiles(repository, /\.keep$/).length < MAX_PACKS) return;
  const packs = ourPacks(repository).filter(isComplete);
  if (packs.length < MAX_PACKS) return;
  const sized = packs.map((pack) => ({ pack, size: statSync(`${pack}.pack`).size })).sort((a, b) => a.size - b.size);
  const small = sized.slice(0, -MAX_PACKS / 2).map(({ pack }) => pack);
  const ids = await Promise.all(small.map((pack) => objectsIn(repository, pack)));
  const merged = await addPack(repository, scratch, ids.flat());
  await dropIndexOf(repository, small);
  await Promise.all(small.filter((pack) => pack !== merged).map(removePack));
}
