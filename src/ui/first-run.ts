import { select } from '@inquirer/prompts';
import type { Catalogue } from '../i18n/index.ts';
import { doctor } from '../operations/doctor.ts';
import { diagnosisLines } from './diagnoses.ts';
import { promptTheme, unlessCancelled } from './questions.ts';
import { printLines } from './text.ts';

/** Says what to install and how to log in, and looks again until a CLI is ready or the user has had enough. */
export async function guideSetUp(dir: string, t: Catalogue): Promise<'ready' | 'demo' | 'leave'> {
  for (;;) {
    const { ready, diagnoses } = await doctor({ dir });
    printLines(
      ready
        ? [t.doctor.ready]
        : [
            t.firstRun.intro,
            '',
            ...diagnosisLines(
              diagnoses.filter(({ ok }) => !ok),
              t,
            ),
            '',
          ],
    );
    if (ready) return 'ready';
    const choices = (['demo', 'again', 'leave'] as const).map((value) => ({ value, name: t.firstRun.choices[value] }));
    const choice =
      (await unlessCancelled(select({ message: t.firstRun.question, choices, theme: promptTheme(t) }))) ?? 'leave';
    if (choice !== 'again') return choice;
  }
}
