import { randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { joinLines, plumbing } from './git.ts';
import { borrowingFrom } from './objects.ts';
import { removeAll } from './remove.ts';
import type { Repository } from './repository.ts';

/** The text of our `.keep` files. Git never repacks or deletes a pack that has one. */
const KEEP = 'agentforge\n';
const MAX_PACKS = 32;
const MAX_PACKS_DURING_GC = 128;
/** In a version 2 index, the count of objects ends the fan-out table, and their ids follow. */
const INDEX_IDS_AT = 8 + 256 * 4;
/** A multi-pack-index opens with the names of its packs. This is room for thousands. */
const MULTI_INDEX_NAMES_BYTES = 2 ** 18;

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

/** Our packs among the user's, each as its path without an ending. An incomplete one is still arriving, or a crash left it. */
export const ourPacks = (repository: Repository): string[] =>
  packFiles(repository, /\.keep$/).flatMap((keep) => (isOurs(keep) ? keep.slice(0, -'.keep'.length) : []));

export const isComplete = (pack: string): boolean => existsSync(`${pack}.idx`) && existsSync(`${pack}.pack`);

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

/** A multi-pack-index is a cache. One that names a missing pack, or one of those `leaving`, would make `git fsck` fail. */
export async function dropStaleIndex(repository: Repository, leaving: string[] = []): Promise<void> {
  const files = packFiles(repository, /^multi-pack-index(?!\.lock)/);
  if (files.length === 0) return;
  const folder = packFolder(repository);
  const start = createReadStream(join(folder, 'multi-pack-index'), { end: MULTI_INDEX_NAMES_BYTES });
  const named = (await text(start).catch(() => '')).match(/pack-[\da-f]+(?=\.idx)/g)?.map((name) => join(folder, name));
  // An incremental one is a folder of layers, which are not read here.
  const stale = named?.some((pack) => leaving.includes(pack) || !isComplete(pack)) ?? leaving.length > 0;
  if (stale) await Promise.all(files.map(removeAll));
}

/** Returns the bytes freed. */
export async function removePack(pack: string): Promise<number> {
  let bytes = 0;
  for (const ending of ['idx', 'pack', 'pack.removed', 'rev', 'keep']) bytes += await removeAll(`${pack}.${ending}`);
  return bytes;
}

/** Every pack slows each git command a little. All objects are kept, since the user's commits may rely on them by now. */
export async function mergeSmallPacks(repository: Repository, scratch: string): Promise<void> {
  // Git may have been writing one while the last merge deleted its packs.
  await dropStaleIndex(repository);
  if (packFiles(repository, /\.keep$/).length < MAX_PACKS) return;
  const packs = ourPacks(repository).filter(isComplete);
  // A `git gc` gives up if a pack vanishes under it. A killed one leaves this file behind, so the wait has an end.
  const collecting = existsSync(join(repository.commonDir, 'gc.pid'));
  if (packs.length < (collecting ? MAX_PACKS_DURING_GC : MAX_PACKS)) return;
  const sized = packs.map((pack) => ({ pack, size: statSync(`${pack}.pack`).size })).sort((a, b) => a.size - b.size);
  const small = sized.slice(0, -MAX_PACKS / 2).map(({ pack }) => pack);
  const ids = await Promise.all(small.map((pack) => objectsIn(repository, pack)));
  // Such an index finds each object in its newest pack, which has to be the one that stays.
  await Promise.all(small.map((pack) => utimes(`${pack}.pack`, 1, 1)));
  const merged = await addPack(repository, scratch, ids.flat());
  await dropStaleIndex(repository, small);
  await Promise.all(small.filter((pack) => pack !== merged).map(removePack));
  await dropStaleIndex(repository);
}
