import { input } from '@inquirer/prompts';
import { tryPage } from '../../../operations/try-page.ts';
import { unlessCancelled } from '../../questions.ts';
import type { Shell } from '../shell.ts';
import type { SlashCommand } from './command.ts';
import { pursue } from './goals.ts';
import { change } from './settings.ts';

async function askComment(shell: Shell): Promise<string | undefined> {
  const message = shell.t.preview.comment;
  return shell.live ? shell.live.ask(message) : shell.aside(() => unlessCancelled(input({ message })));
}

/** `/preview FILE` or `/preview COMMAND URL` sets the page. Then, or with no argument, the user tries it. */
export const preview: SlashCommand = async (shell, argument) => {
  const [, page, previewUrl] = /^(.+?)(?:\s+(https?:\/\/\S+))?$/s.exec(argument) ?? [];
  if (page) shell.settings = { ...shell.settings, previewUrl: undefined };
  if (page) await change(shell, { preview: page, previewUrl });
  shell.tell([shell.t.preview.tryIt]);

  const goal = await shell.cancellable((signal) =>
    tryPage({ dir: shell.dir, settings: shell.settings, signal }, async (actions) => {
      const comment = signal.aborted ? undefined : await askComment(shell);
      if (!comment) return undefined;
      const feedback = [comment, shell.t.preview.whatIDid, ...actions.map((action) => `- ${action}`)]
        .slice(0, actions.length > 0 ? undefined : 1)
        .join('\n');
      // A run that is under way takes it as a note. Otherwise it is the next goal.
      return shell.live ? shell.live.say(feedback) : feedback;
    }),
  );
  if (goal) await pursue(shell, { goal });
};
