export const settings = {
  expected: {
    count: (_: readonly string[]) => 'a whole number above 0',
    amount: (_: readonly string[]) => 'a number above 0, such as 2.50',
    duration: (_: readonly string[]) => 'a time with its unit, such as 90s, 30m or 1h30m, up to 24d',
    text: (_: readonly string[]) => 'some text',
    list: (_: readonly string[]) => 'some text, or a list of texts',
    switch: (_: readonly string[]) => 'true or false',
    choice: (choices: readonly string[]) => `one of ${choices.join(', ')}`,
    whole: (_: readonly string[]) => 'a whole number',
    number: (_: readonly string[]) => 'a number with a decimal point, such as 0.9',
  },
  badValue: (source: string, value: string, expected: string) => `${source} is ${value}. Give ${expected}.`,
  outOfRange: (flag: string, value: string) =>
    `${flag} cannot be ${value || 'that'}. docs/settings.md says what it takes.`,
  unknownOption: (name: string) => `There is no setting named ${name}. docs/settings.md lists them all.`,
  unknownKey: (place: string, key: string, nearest: string) =>
    `${place}: unknown key "${key}". Did you mean "${nearest}"?`,
  repeatedKey: (place: string, key: string) => `${place}: "${key}" is set twice. Keep one.`,
  conflict: (first: string, second: string) => `${first} and ${second} cannot be used together. Drop one.`,
  twoFiles: (paths: string[]) => `Found both ${paths.join(' and ')}. Keep one.`,
  badYaml: (path: string, line: number, problem: string) =>
    `${path}, line ${line}: this is not valid YAML (${problem}). Correct that line.`,
  notMapping: (place: string) => `${place} must hold "key: value" lines, such as "max-iterations: 20".`,
  notFromProject: (path: string, key: string) =>
    `${path} sets "${key}", which a project's own file is not trusted with. Move it to a flag or to your user config.`,
  relativeProject: (place: string, folder: string) =>
    `${place}: "${folder}" is a relative path. Start it with / or ~/, as in ~/code/shop.`,
  badHost: (source: string, value: string) =>
    `${source} cannot be ${value}. Give one name, *.domain, IP address or *, with :PORT if you wish, such as api.example.com:8443.`,
  urlForHost: (source: string, host: string) => `${source} takes a host, not a URL. Give ${host}.`,
  valueForName: (source: string, name: string) =>
    `${source} takes a variable's name without its value. Export ${name} in your shell, and give ${name} alone.`,
  badVariableName: (source: string) =>
    `${source} takes one variable's name, such as NPM_TOKEN, with no $ and no value. What was given is not shown, since it may be a secret.`,
  tooLarge: (name: string, kib: number) =>
    `${name} is over the limit of ${kib} KiB. Keep long material in the project, and refer to it by path.`,
  notUtf8: (name: string) => `${name} is not UTF-8 text. Save it as UTF-8.`,
  unreadable: (path: string, detail: string) => `Cannot read ${path} (${detail}). Check the path.`,
  unwritable: (path: string, detail: string) =>
    `Cannot write ${path} (${detail}). Name a file in a folder that exists.`,
  unknownPersona: (name: string, known: string[]) =>
    `There is no persona "${name}". Name a .md file, or one of: ${known.join(', ')}.`,
  badPersona: (path: string, most: number) =>
    `${path} is empty, or over ${most} characters. A persona is a few paragraphs.`,
};

export const setup = {
  noDirectory: (path: string) => `${path} is not a folder. Create it, or name another with -d.`,
  noAllowedPath: (path: string) => `--allow names ${path}, which does not exist. Create it first.`,
  tooWide: (dir: string) =>
    `${dir} is or holds your home folder, and an agent must not have all of it. Name one project with -d.`,
  tooManyFiles: (dir: string, files: number, gib: number) =>
    `${dir} has over ${files} files or ${gib} GiB to checkpoint. Add data and build output to .gitignore, or name a smaller folder with -d.`,
  gitMissing: 'git was not found. Install it (sudo apt install git, or brew install git).',
  gitRefused: (dir: string, detail: string) => `git cannot work in ${dir}. Put right what it reports: ${detail}`,
  alreadyRunning: (run: string, pid: number, dir: string) =>
    `Run ${run} (process ${pid}) is working in ${dir}. Wait for it, or stop it first.`,
  sandboxUnsupported: (platform: string) =>
    `There is no sandbox for ${platform}. On Windows use WSL2; in a container or CI, pass --no-sandbox.`,
  sandboxMissing: (tool: string) =>
    `The sandbox needs ${tool}. Install bubblewrap (sudo apt install bubblewrap, or sudo dnf install bubblewrap); in a container or CI, pass --no-sandbox.`,
  sandboxBroken: (tool: string, detail: string) =>
    `${tool} cannot confine commands here (${detail}). On Ubuntu 24.04 and later, give it an AppArmor profile (docs/guarantees.md); in a container or CI, pass --no-sandbox.`,
  unknownBackend: (name: string, known: string[]) =>
    `There is no backend named "${name}". Choose one of: ${known.join(', ')}.`,
  noUsableCli: (reasons: string[]) =>
    `No coding CLI is ready. Set up any one of these:\n${reasons.map((reason) => `  - ${reason}`).join('\n')}`,
  didNotStart: (backend: string, detail: string) =>
    `${backend} did not start (${detail || 'no answer'}). Try it by hand, or run "agentforge doctor".`,
  cannotBeOffline: (backend: string) =>
    `--offline cannot be enforced on ${backend}. Use codex, claude or gemini as the Worker, or drop --offline.`,
  reportsNoCost: (backend: string) => `${backend} reports no cost, so --max-cost cannot be enforced. Use --max-tokens.`,
  cannotUnseal: (keyPath: string, detail: string) =>
    `The run's goal or commands hold a key, which only ${keyPath} can bring back (${detail}). Resume as the user who began the run, or start a new one.`,
  stateFolderUnusable: (folder: string, detail: string) =>
    `Cannot write to the state folder ${folder} (${detail}). Free some space or correct its permissions, or name another with XDG_STATE_HOME.`,
};

export const doctor = {
  ok: '[ok]  ',
  problem: '[fix] ',
  ready: 'Ready to run.',
  notReady: 'Not ready. Fix the problems above; one working CLI is enough.',
  cliReady: (version: string, payer: string) => `${version} · logged in · ${payer} · accepts our flags`,
  repository: (version: string, root: string) => `${version} · ${root}`,
  noRepository: (version: string) => `${version} · no repository here yet; a run would create one`,
  oldGit: (version: string, oldest: string) => `git ${version} is too old. Install ${oldest} or later.`,
  sandboxWorks: (tool: string) => `${tool} refused a write outside the project`,
  noConfig: 'no config file; defaults apply',
  noChecks: 'none found; pass --check CMD to have results tested',
};
