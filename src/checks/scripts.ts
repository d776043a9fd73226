import { posix } from 'node:path';
import { type Manifest, parseManifest } from '../copy/manifest.ts';

/** What a check's command leads to. */

/** The word at the start of a command, or after an interpreter and its options. */
const RUNS_A_FILE =
  /(?<=^|[;&|(]\s*|\b(?:(?:ba|z|da)?sh|node|tsx|deno run|bun|python[\d.]*|ruby|perl|php|source)\s+(?:-\S+\s+)*)(?:"([^"]+)"|'([^']+)'|([^\s;&|()]+))/g;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile', 'justfile'];

/** Every package.json script that the commands lead to. */
export function reachableScripts({ scripts }: Manifest, commands: string[]): Map<string, string> {
  const reached = new Map<string, string>();
  const queue = [...commands];
  for (const command of queue) {
    if (!/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|lerna|nx|node --run)\b/.test(command)) continue;
    for (const word of command.split(/[\s;&|'"]+/)) {
      const named = word.endsWith('*')
        ? Object.keys(scripts).filter((name) => name.startsWith(word.replace(/\*+$/, '')))
        : [word];
      for (const name of named.flatMap((script) => [`pre${script}`, script, `post${script}`])) {
        if (reached.has(name) || !Object.hasOwn(scripts, name)) continue;
        reached.set(name, scripts[name] ?? '');
        queue.push(scripts[name] ?? '');
      }
    }
  }
  return reached;
}

export interface Scripts {
  /** The commands, and the package.json scripts that they lead to. */
  commands: string[];
  /** The files that those run. */
  files: string[];
  usesMake: boolean;
  /** All of that, with the text of the Makefile and of shell scripts. */
  text: string;
}

export async function scriptsOf(checks: string[], read: (path: string) => string | Promise<string>): Promise<Scripts> {
  const commands = [...checks, ...reachableScripts(parseManifest(await read('package.json')), checks).values()];
  const files = commands.flatMap((command) =>
    [...command.matchAll(RUNS_A_FILE)].map(([, ...quoted]) => posix.normalize(quoted.find(Boolean) ?? '')),
  );
  const usesMake = commands.some((command) => /\b(make|just)\b/.test(command));
  const scripts = [
    ...(usesMake ? MAKEFILES : []),
    ...files.filter((path) => /^(?!\/|\.\.).*(\.(ba)?sh$|\/[^.]+$)/.test(path)),
  ];
  return { commands, files, usesMake, text: [...commands, ...(await Promise.all(scripts.map(read)))].join('\n') };
}
