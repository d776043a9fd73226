import { fstatSync, writeFileSync } from 'node:fs';

/** The reader closed its pipe or socket, or the terminal is gone. */
const READER_LEFT = ['EPIPE', 'ECONNRESET', 'ENOTCONN', 'EIO'];

/** Calls `onLoss` the first time that output cannot be written. A reader that has left is no loss. */
export function watchStdout(onLoss: (error: Error) => void): void {
  const { stdout } = process;
  const isFile = !stdout.isTTY && fstatSync(stdout.fd).isFile();
  // Node writes a chunk to a file once, and does not notice when a filling disk takes only a part of it.
  if (isFile)
    stdout._write = (chunk: Buffer, _encoding, done): void => {
      let failure: Error | undefined;
      try {
        writeFileSync(stdout.fd, chunk);
      } catch (error) {
        failure = error as Error;
      }
      done(failure);
    };

  let lost = false;
  stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (lost || stdout.isTTY || (!isFile && READER_LEFT.includes(error.code ?? ''))) return;
    lost = true;
    onLoss(error);
  });
}
