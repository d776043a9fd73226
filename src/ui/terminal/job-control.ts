import { setImmediate as nextTurn } from 'node:timers/promises';
import { isInBackground } from './foreground.ts';

interface Display {
  /** Leaves the screen fit for the shell. `late` if we were stopped without warning, so the shell may have written since. */
  leave(late: boolean): void;
  /** Draws everything afresh, at the cursor. */
  enter(): void;
}

/** A shell sends no signal when it brings a running job to the foreground. */
const FOREGROUND_POLL_MS = 100;

/** Gives a raw terminal to the shell at Ctrl+Z, and takes it back at `fg`. After `bg`, the work goes on without it. */
export class JobControl {
  #suspended = false;
  #stopDue = false;
  #poll: NodeJS.Timeout | undefined;

  constructor(private readonly display: Display) {}

  /** While this holds, nothing may be drawn. */
  get isSuspended(): boolean {
    return this.#suspended;
  }

  start(): void {
    this.stop();
    process.on('SIGTSTP', this.suspend).on('SIGCONT', this.#onContinue);
  }

  stop(): void {
    clearInterval(this.#poll);
    this.#suspended = false;
    this.#stopDue = false;
    process.off('SIGTSTP', this.suspend).off('SIGCONT', this.#onContinue);
  }

  readonly suspend = (): void => {
    if (process.platform === 'win32') return;
    this.#stopDue = true;
    this.#release(false);
    void this.#stopJob();
  };

  async #stopJob(): Promise<void> {
    // If a wrapper stopped first, leaving raw mode may already have stopped us. Its SIGCONT is heard within two turns.
    await nextTurn();
    await nextTurn();
    if (!this.#stopDue) return;
    this.#stopDue = false;
    process.off('SIGTSTP', this.suspend);
    // The whole group, as a terminal does it: the shell waits for a wrapper such as npx, not for us.
    process.kill(0, 'SIGTSTP');
    process.on('SIGTSTP', this.suspend);
    // With no shell to continue the job, the system drops the signal, and no SIGCONT comes.
    this.#awaitForeground();
  }

  readonly #onContinue = (): void => {
    this.#stopDue = false;
    this.#release(true);
    this.#awaitForeground();
    this.#retake();
  };

  #release(late: boolean): void {
    clearInterval(this.#poll);
    if (this.#suspended) return;
    this.display.leave(late);
    this.#suspended = true;
    if (!process.stdin.isTTY) return;
    process.stdin.pause();
    if (!isInBackground()) process.stdin.setRawMode(false);
  }

  #awaitForeground(): void {
    this.#poll = setInterval(() => this.#retake(), FOREGROUND_POLL_MS);
  }

  #retake(): void {
    if (isInBackground()) return;
    clearInterval(this.#poll);
    this.#suspended = false;
    // Off first: Node skips a mode that it believes is set, and the shell has changed it.
    if (process.stdin.isTTY) process.stdin.setRawMode(false).setRawMode(true).resume();
    this.display.enter();
    // A resize in the meantime was signalled to the shell alone.
    process.kill(process.pid, 'SIGWINCH');
  }
}
