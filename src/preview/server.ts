import { once } from 'node:events';
import { createReadStream, realpathSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { lookup } from 'mrmime';
import { UsageError } from '../errors.ts';
import { type ConfinedFolder, inShell } from '../sandbox/command.ts';
import { addressOf } from '../sandbox/network/hosts.ts';
import { isWithin } from '../sandbox/policy.ts';

const START_TIMEOUT_MS = 60_000;
const POLL_MS = 25;
const KEPT_OUTPUT_CHARS = 3000;

/** The page did not come up, for a reason that the Worker can put right. */
export class PageProblem extends Error {}

export interface PageServer {
  url: string;
  /** Serves the files as they are now, for as long as `work` takes. */
  whileServing<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
  close(): void;
}

const answers = (url: string): Promise<boolean> =>
  fetch(url, { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(START_TIMEOUT_MS) }).then(
    () => true,
    () => false,
  );

/** Another program at that address would be judged in the project's place. */
export async function refuseTakenAddress(url: string): Promise<void> {
  if (await answers(url)) throw new UsageError((t) => t.preview.addressTaken(url));
}

/** Runs the project's own command, confined. It starts afresh for each visit, so that no visit sees stale files. */
export function commandServer(command: string, url: string, runner: ConfinedFolder): PageServer {
  const { dir, sandbox, confinement, processes } = runner;
  async function whileServing<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await refuseTakenAddress(url);
    const unexpose = await confinement.network?.expose(addressOf(new URL(url)));
    const child = processes.spawn({
      ...sandbox.confine(inShell(command), confinement.policies.write),
      cwd: dir,
      env: { BROWSER: 'none', NO_COLOR: '1' },
    });
    let output = '';
    let ended = false;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-KEPT_OUTPUT_CHARS);
      });
    }
    void child.exited.then(() => {
      ended = true;
    });
    try {
      for (const deadline = Date.now() + START_TIMEOUT_MS; !(await answers(url)); await delay(POLL_MS)) {
        signal.throwIfAborted();
        if (ended || Date.now() > deadline)
          throw new PageProblem(
            `\`${command}\` ${ended ? 'ended' : 'ran'} without serving ${url}:\n${stripVTControlCharacters(output)}`,
          );
      }
      return await work();
    } finally {
      await child.stop();
      // The sandbox's own process can end a moment before the server inside it has let go of its port.
      for (let tries = 0; tries < 40 && (await answers(url)); tries++) await delay(POLL_MS);
      unexpose?.();
    }
  }
  return { url, whileServing, close: () => {} };
}

/** The real path of a request, unless it is missing, leads out of `root`, or is hidden as .env and .git are. */
function servablePath(root: string, url: string): string | undefined {
  try {
    const asked = join(root, decodeURIComponent(new URL(url, 'http://host').pathname));
    const real = realpathSync(statSync(asked).isDirectory() ? join(asked, 'index.html') : asked);
    return relative(root, real)
      .split(sep)
      .some((part) => part.startsWith('.'))
      ? undefined
      : real;
  } catch {
    return undefined;
  }
}

/** Serves an HTML file with the rest of the project over loopback, so that it has an origin, and modules and storage work. */
export async function fileServer(file: string, dir: string): Promise<PageServer> {
  const page = resolve(dir, file);
  if (!isWithin(dir, page)) throw new UsageError((t) => t.preview.outsideProject(page, dir));
  const server = createServer((request, response) => {
    const path = servablePath(dir, request.url ?? '');
    if (!path) return void response.writeHead(404).end('Not found');
    response.writeHead(200, {
      'content-type': `${lookup(path) ?? 'application/octet-stream'}; charset=utf-8`,
      'cache-control': 'no-store',
    });
    pipeline(createReadStream(path), response, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${relative(dir, page).split(sep).map(encodeURIComponent).join('/')}`,
    whileServing: (_, work) => work(),
    close: () => server.close().closeAllConnections(),
  };
}
