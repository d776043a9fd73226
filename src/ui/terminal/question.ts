import { AsyncResource } from 'node:async_hooks';
import type { Interface } from 'node:readline';
import { JobControl } from './job-control.ts';

/** What the prompt library draws a question with. */
interface QuestionScreen {
  height: number;
  extraLinesUnderPrompt: number;
  render(content: string, below?: string): void;
  write(output: string): void;
}

const SHOW_CURSOR = '\x1b[?25h';

/**
 * Lets a question of the prompt library survive Ctrl+Z. Left to itself, readline stops this process alone, and never
 * reads again. `scripts/patches.js` has the library call this for every question.
 */
export function makeSuspendable(screen: QuestionScreen, readline: Interface): void {
  const render = screen.render.bind(screen);
  let draw = (): void => {};
  const job = new JobControl({
    leave(late) {
      screen.write(`${late ? '' : '\r\n'.repeat(screen.extraLinesUnderPrompt + 1)}${SHOW_CURSOR}`);
      // Otherwise the next drawing would erase as many of the shell's lines.
      screen.height = 1;
      screen.extraLinesUnderPrompt = 0;
    },
    enter: () => draw(),
  });
  screen.render = (content, below) => {
    // The library draws only within the question's own async context.
    draw = AsyncResource.bind(() => render(content, below));
    if (!job.isSuspended) draw();
  };
  job.start();
  // It pauses when it closes, and while $EDITOR has the terminal.
  readline
    .on('SIGTSTP', job.suspend)
    .on('pause', () => job.stop())
    .on('resume', () => job.start());
}
