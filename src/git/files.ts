import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { onDisk, type RawPath } from './git.ts';

const MAX_FILE_BYTES = 50 * 2 ** 20;

export function statOf(root: string, path: RawPath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path));
  } catch {
    return undefined;
  }
}

/** Whether a path is a real folder all the way down. Git refuses a file that lies beyond a link. */
export function folderTest(root: string): (folder: RawPath) => boolean {
  const answers = new Map([['.', true]]);
  const isFolder = (folder: RawPath): boolean => {
    const answer =
      answers.get(folder) ?? (isFolder(posix.dirname(folder)) && statOf(root, folder)?.isDirectory() === true);
    answers.set(folder, answer);
    return answer;
  };
  return isFolder;
}

export function canStore(root: string, path: RawPath, stat: Stats): boolean {
  try {
    if (stat.isFile()) accessSync(onDisk(root, path), constants.R_OK);
    return stat.size <= MAX_FILE_BYTES;
  } catch {
    return false;
  }
}
