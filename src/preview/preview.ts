import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Browser } from 'playwright-core';
import type { Settings } from '../config/settings.ts';
import { deferred } from '../deferred.ts';
import { awakeTimer } from '../sandbox/awake.ts';
import { isRoot } from '../sandbox/bubblewrap.ts';
import type { ConfinedFolder } from '../sandbox/command.ts';
import type { Interaction, PageEvidence } from '../values.ts';
import { launchBrowser, openContext } from './browser.ts';
import { firstLineOf } from './play.ts';
import { commandServer, fileServer, PageProblem, type PageServer, refuseTakenAddress } from './server.ts';
import { DESKTOP, failedVisit, type Visit, visit } from './visit.ts';
import { watchUser } from './watch-user.ts';

const VISIT_TIMEOUT_MS = 90_000;

/** A command's port serves one visitor at a time, so the loop waits while the user tries the page. */
const oneVisitor = pLimit(1);

/** The project's page, in a real browser. */
export class Preview {
  #browser: Browser | undefined;

  private constructor(
    private readonly server: PageServer,
    private readonly settings: Settings,
    private readonly runner: ConfinedFolder,
  ) {}

  /** Starts the browser too, so that a missing one is found before any model call. */
  static async open(settings: Settings, runner: ConfinedFolder, visible = false): Promise<Preview> {
    const { preview = '', previewUrl } = settings;
    if (previewUrl) await oneVisitor(() => refuseTakenAddress(previewUrl));
    const server = previewUrl ? commandServer(preview, previewUrl, runner) : await fileServer(preview, runner.dir);
    const opened = new Preview(server, settings, runner);
    try {
      await opened.#liveBrowser(visible);
      return opened;
    } catch (error) {
      server.close();
      throw error;
    }
  }

  /** Visits the page as the files now are. Its screenshots are saved in `folder`, under names that start with `label`. */
  async inspect(
    steps: Interaction[],
    { folder, label, survey, signal }: { folder: string; label: string; survey: boolean; signal: AbortSignal },
  ): Promise<PageEvidence> {
    const { pictures, ...evidence } = await oneVisitor(() =>
      this.server.whileServing(signal, () => this.#visit(steps, survey, signal)),
    ).catch((error: unknown) => {
      if (error instanceof PageProblem) return failedVisit(error.message);
      throw error;
    });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const screenshots = Object.entries(pictures).map(([name, bytes]) => {
      writeFileSync(join(folder, `${label}-${name}.jpg`), bytes, { mode: 0o600 });
      return `${label}-${name}.jpg`;
    });
    return { ...evidence, screenshots };
  }

  /** Lets the user try the page, and hands what they did to `then` before the loop may visit it again. */
  tryOut<T>(signal: AbortSignal, then: (actions: string[]) => Promise<T>): Promise<T> {
    return oneVisitor(async () => {
      const context = await openContext(await this.#liveBrowser(true), this.#origins, null);
      signal.addEventListener('abort', () => void context.close());
      return then(await this.server.whileServing(signal, () => watchUser(context, this.server.url)));
    });
  }

  async close(): Promise<void> {
    this.server.close();
    await this.#browser?.close();
  }

  get #origins(): string[] {
    return [this.server.url, ...this.settings.previewAllow].map((url) => new URL(url).origin);
  }

  async #liveBrowser(visible: boolean): Promise<Browser> {
    const { sandbox, processes } = this.runner;
    const sandboxed = sandbox.enabled && !isRoot();
    if (this.#browser?.isConnected()) return this.#browser;
    this.#browser = await launchBrowser({
      program: this.settings.browser,
      origins: this.#origins,
      visible,
      sandboxed,
      env: processes.env,
    });
    return this.#browser;
  }

  async #visit(steps: Interaction[], survey: boolean, signal: AbortSignal): Promise<Visit> {
    const context = await openContext(await this.#liveBrowser(false), this.#origins, DESKTOP);
    const givenUp = deferred<never>();
    const giveUp = (): void => givenUp.reject(new Error('It stopped responding.'));
    const timer = awakeTimer(() => VISIT_TIMEOUT_MS, giveUp);
    signal.addEventListener('abort', giveUp);
    try {
      return await Promise.race([givenUp.promise, visit(await context.newPage(), this.server.url, steps, survey)]);
    } catch (error) {
      signal.throwIfAborted();
      return failedVisit(`The page could not be inspected: ${firstLineOf(error)}`);
    } finally {
      timer.cancel();
      signal.removeEventListener('abort', giveUp);
      await context.close().catch(() => {});
    }
  }
}
