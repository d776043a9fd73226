import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Browser, BrowserContext } from 'playwright-core';
import which from 'which';
import { messageOf, UsageError } from '../errors.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const MACOS_APPS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

export interface BrowserPlan {
  /** The user's setting; otherwise PATH is searched. */
  program: string | undefined;
  /** The only origins that it may reach. */
  origins: string[];
  visible: boolean;
  /** Chromium's own sandbox, which cannot start as root or in most containers. */
  sandboxed: boolean;
  env: NodeJS.ProcessEnv;
}

export function findBrowser(program: string | undefined, env: NodeJS.ProcessEnv): string {
  const found = (program ? [program] : [...NAMES, ...MACOS_APPS])
    .map((name) => which.sync(name, { path: env.PATH, nothrow: true }))
    .find(Boolean);
  if (!found) throw new UsageError((t) => t.preview.noBrowser(program));
  return found;
}

const hostAndPort = ({ hostname, port, protocol }: URL): string =>
  `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;

export async function launchBrowser({ program, origins, visible, sandboxed, env }: BrowserPlan): Promise<Browser> {
  const executablePath = findBrowser(program, env);
  const { chromium } = await import('playwright-core');
  // All else goes to a proxy that refuses it, which also stops redirects, sockets and the browser's own traffic.
  const deadEnd = createServer((socket) => socket.destroy()).unref();
  await once(deadEnd.listen(0, '127.0.0.1'), 'listening');
  const args = [
    `--proxy-server=127.0.0.1:${(deadEnd.address() as AddressInfo).port}`,
    `--proxy-bypass-list=${['<-loopback>', ...origins.map((origin) => hostAndPort(new URL(origin)))].join(';')}`,
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  ];
  try {
    const noHandlers = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    const browser = await chromium.launch({
      executablePath,
      args,
      env,
      headless: !visible,
      chromiumSandbox: sandboxed,
      ...noHandlers,
    });
    return browser.on('disconnected', () => deadEnd.close());
  } catch (error) {
    deadEnd.close();
    throw new UsageError((t) =>
      t.preview.browserFailed(executablePath, messageOf(error).split('\n').slice(0, 4).join(' ')),
    );
  }
}

/** A fresh profile. A link to another origin does nothing, so the page stays where it is. */
export async function openContext(
  browser: Browser,
  origins: string[],
  viewport: { width: number; height: number } | null,
): Promise<BrowserContext> {
  const context = await browser.newContext({
    viewport,
    acceptDownloads: false,
    serviceWorkers: 'block',
    ignoreHTTPSErrors: true,
  });
  await context.route(
    ({ origin }) => !origins.includes(origin),
    (route) => route.abort('aborted'),
  );
  return context;
}
