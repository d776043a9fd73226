import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const LAUNCHER = join(CHECKOUT, 'bin/agentforge.js');
export const PINNED = join(CHECKOUT, 'test/fixtures/clis/node_modules/.bin');
export const CLIS = ['codex', 'claude', 'gemini'];
export const KEYS = { anthropic: 'sk-ant-made-up-key', openai: 'sk-made-up-openai', gemini: 'made-up-gemini-key' };

export type Files = Record<string, string | Buffer>;

export function writeFiles(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content, { mode: content.toString().startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** The system's programs without any coding CLI that this machine has, which the tests must never reach. */
function systemPrograms() {
  const folder = join(CHECKOUT, 'node_modules/.cache/system-programs');
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(dirname(folder), { recursive: true });
  const draft = fs.mkdtempSync(`${folder}-`);
  const paths = ['/usr/bin', '/bin'].flatMap((bin) => fs.readdirSync(bin).map((name) => [name, join(bin, name)]));
  const programs = new Map([
    ...paths,
    ['node', process.execPath],
    ...['npm', 'npx'].map((name) => [name, which.sync(name)]),
  ]);
  for (const [name, path] of programs)
    if (![...CLIS, 'opencode'].includes(name)) fs.symlinkSync(path, join(draft, name));
  try {
    fs.renameSync(draft, folder);
  } catch {
    fs.rmSync(draft, { recursive: true });
  }
  return folder;
}

export const codexConfig = (modelUrl: string) => `model_provider = "scripted"
analytics.enabled = false
features.plugins = false
model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", wire_api = "responses", requires_openai_auth = true }
`;

export const geminiSettings = (more = {}) =>
  JSON.stringify({
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    ...more,
  });

/** A scratch HOME and project with an allow-listed environment, made-up keys, and every CLI pointed at `modelUrl`. */
export function createMachine({
  modelUrl = 'http://127.0.0.1:9',
  clis = CLIS,
  folder = 'project',
  parent = tmpdir(),
} = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(parent, 'af-test-')));
  const [home, dir, bin] = ['home', folder, 'bin'].map((name) => join(root, name));
  for (const path of [home, dir, bin]) fs.mkdirSync(path, { recursive: true });
  for (const cli of clis) fs.symlinkSync(join(PINNED, cli), join(bin, cli));
  writeFiles(home, {
    '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: KEYS.openai }),
    '.codex/config.toml': codexConfig(modelUrl),
    '.gemini/settings.json': geminiSettings(),
  });

  const env: NodeJS.ProcessEnv = {
    HOME: home,
    PATH: [bin, systemPrograms()].join(delimiter),
    LANG: 'C.UTF-8',
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: KEYS.anthropic,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: KEYS.gemini,
    OLLAMA_HOST: modelUrl,
    npm_config_update_notifier: 'false',
    // Marks every descendant, so that a test can find those that survive.
    TEST_MACHINE: root,
  };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();

  return {
    root,
    home,
    dir,
    bin,
    env,
    git,
    write: (files: Files) => writeFiles(dir, files),
    read: (path: string) => fs.readFileSync(join(dir, path), 'utf8'),
    has: (path: string) => fs.existsSync(join(dir, path)),
    commit(files: Files) {
      writeFiles(dir, files);
      git('init', '-q', '-b', 'main');
      git('add', '-A');
      git('commit', '-q', '--allow-empty', '-m', 'Start');
    },
    survivors: () =>
      fs
        .readdirSync('/proc')
        .filter((pid) => /^\d+$/.test(pid) && environmentOf(pid).includes(`TEST_MACHINE=${root}\0`)),
    remove: () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Machine = ReturnType<typeof createMachine>;

function environmentOf(pid: string) {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, 'latin1');
  } catch {
    return '';
  }
}
