import { relative } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { Place, type Project, withoutOpenedWrites } from '../copy/place.ts';
import type { Message } from '../i18n/index.ts';
import type { Captured } from '../sandbox/capture.ts';

/** Long enough to see whether a command starts. */
const TIME_LIMIT_MS = 20_000;
/** The shell's own complaint, of its syntax or of a program that PATH lacks. A file of the project's may be still to come. */
const NEVER_STARTS =
  /^(?:\/bin\/)?sh: (?:-c: )?(?:line )?(?:\d+: )?([Ss]yntax error.*|[^\s/:]+: (?:command )?not found)$/m;

const whyHopeless = ({ exitCode, output }: Captured): string | undefined =>
  exitCode === 127 || exitCode === 2 ? NEVER_STARTS.exec(output)?.[1] : undefined;

/** Runs each command in a copy of the folder as it is, tells how it went, and returns those that are not hopeless. */
export async function tryChecks(
  commands: string[],
  { project, settings, signal }: { project: Project; settings: Settings; signal: AbortSignal },
  tell: (message: Message) => void,
): Promise<string[]> {
  const checkTimeout = Math.min(settings.checkTimeout, TIME_LIMIT_MS);
  const place = await Place.open(project, { ...withoutOpenedWrites(settings), checkTimeout }, signal);
  try {
    const path = relative(project.root, project.dir) || '.';
    if (!(await place.layOver(path, []))) await place.copyIn(path, []);
    await place.surround();
    const sound: string[] = [];
    for (const command of commands) {
      const ran = await place.run(command);
      const why = whyHopeless(ran);
      tell((t) => (why ? t.proof.hopelessCheck(command, why) : t.proof.triedCheck[ran.status](command)));
      if (!why) sound.push(command);
    }
    return sound;
  } finally {
    await place.close();
  }
}
