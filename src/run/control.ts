import { once, setMaxListeners } from 'node:events';
import { type Deferred, deferred } from '../deferred.ts';
import type { Emit } from '../events.ts';

/** Puts a question to the user. `undefined` when nobody is there to answer. */
export type Ask = (question: string, signal: AbortSignal) => Promise<string | undefined>;

/** The run that a control is attached to. */
export interface Controlled {
  emit: Emit;
  openQuestion(): string | undefined;
  stop(): void;
}

function sharedController(): AbortController {
  const controller = new AbortController();
  // Every lane's turn listens to it.
  setMaxListeners(0, controller.signal);
  return controller;
}

/** How the prompt, a signal or a program steers a run. What is sent is journalled at once, or as soon as the run begins. */
export class RunControl {
  #run: Controlled | undefined;
  readonly #waiting: ((run: Controlled) => void)[] = [];
  #urgent = sharedController();
  #answered = new AbortController();
  #pause: Deferred<void> | undefined;

  /** Reaches the Worker at its next turn, and the Evaluator too. */
  note(text: string): void {
    this.#send((run) => run.emit({ type: 'message', notes: [text], checks: [] }));
  }

  addCheck(command: string): void {
    this.#send((run) => run.emit({ type: 'message', notes: [], checks: [command] }));
  }

  /** Answers the question that the run is waiting on. With none open, it is a note. */
  answer(text: string): void {
    this.#send((run) => {
      const question = run.openQuestion();
      if (question === undefined) return this.note(text);
      run.emit({ type: 'answer', question, answer: text });
      this.#answered.abort();
    });
  }

  /** Stops the Worker's turn, which then goes on in the same conversation with the notes so far. */
  interrupt(): void {
    this.#urgent.abort();
    this.#urgent = sharedController();
  }

  get paused(): boolean {
    return this.#pause !== undefined;
  }

  /** A paused run finishes its iteration and then waits. */
  setPaused(paused: boolean): void {
    if (!paused) this.#pause?.resolve();
    this.#pause = paused ? (this.#pause ?? deferred()) : undefined;
  }

  /** Checkpoints the work and ends the run as `interrupted`. */
  stop(): void {
    this.#send((run) => run.stop());
  }

  /** @internal Until the returned function is called, what is sent goes to `run`. */
  attach(run: Controlled): () => void {
    this.#run = run;
    for (const send of this.#waiting.splice(0)) send(run);
    return () => {
      this.#run = undefined;
    };
  }

  /** @internal */
  get urgent(): AbortSignal {
    return this.#urgent.signal;
  }

  /** @internal */
  async whenUnpaused(signal: AbortSignal): Promise<void> {
    if (!this.#pause || signal.aborted) return;
    const unpause = (): void => this.setPaused(false);
    signal.addEventListener('abort', unpause);
    await this.#pause.promise;
    signal.removeEventListener('abort', unpause);
  }

  /** @internal Says whether an answer came, from `ask` or through `answer`. */
  async waitForAnswer(question: string, ask: Ask, signal: AbortSignal): Promise<boolean> {
    this.#answered = new AbortController();
    const answered = this.#answered.signal;
    signal.throwIfAborted();
    const over = AbortSignal.any([signal, answered]);
    const text = await Promise.race([once(over, 'abort').then(() => undefined), ask(question, over)]);
    if (text && !over.aborted) this.answer(text);
    return answered.aborted;
  }

  #send(send: (run: Controlled) => void): void {
    if (this.#run) send(this.#run);
    else this.#waiting.push(send);
  }
}
