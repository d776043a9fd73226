import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { cacheHome, configHome, dataHome, homeOf, userConfigFolder } from '../config/paths.ts';
import { isWithin } from './policy.ts';

/** Where credentials, CLI settings and package caches are on a user's machine. */

type Env = NodeJS.ProcessEnv;

const under = (folder: string | undefined, ...names: string[]): string[] =>
  folder ? names.map((name) => join(folder, name)) : [];

export const codexHome = (env: Env): string => env.CODEX_HOME || join(homeOf(env), '.codex');
export const claudeHome = (env: Env): string => env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude');
export const geminiHome = (env: Env): string => join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini');

export function credentialStores(env: Env): string[] {
  return [
    ...under(
      homeOf(env),
      '.ssh',
      '.aws',
      '.azure',
      '.gnupg',
      '.kube',
      '.docker',
      '.password-store',
      'Library/Keychains',
    ),
    ...under(
      homeOf(env),
      '.netrc',
      '.git-credentials',
      '.pgpass',
      '.pypirc',
      '.vault-token',
      '.cargo/credentials.toml',
    ),
    ...under(configHome(env), 'gh', 'glab-cli', 'gcloud', 'op', 'git/credentials'),
    ...under(dataHome(env), 'keyrings'),
    ...under(codexHome(env), 'auth.json'),
    ...under(claudeHome(env), '.credentials.json'),
    ...under(geminiHome(env), 'oauth_creds.json', 'gemini-credentials.json', '.env'),
    ...[env.GNUPGHOME, env.DOCKER_CONFIG, env.KUBECONFIG, env.GOOGLE_APPLICATION_CREDENTIALS].flatMap(
      (path) => path || [],
    ),
    // A read-only mount does not stop a connection to a socket, and each of these acts outside the sandbox.
    ...under(env.XDG_RUNTIME_DIR, 'bus', 'systemd', 'docker.sock', 'podman', 'gnupg', 'keyring'),
    ...[env.SSH_AUTH_SOCK, env.TMUX?.split(',')[0], '/var/run/docker.sock'].flatMap((socket) => socket || []),
  ];
}

export function cliSettings(env: Env): string[] {
  return [
    codexHome(env),
    claudeHome(env),
    join(homeOf(env), '.claude.json'),
    geminiHome(env),
    join(configHome(env), 'opencode'),
    userConfigFolder(env),
  ];
}

/** Archives alone. What is unpacked, built or linked into other projects would run later, so it does not persist. */
function downloadsByTool(env: Env): Record<string, string[]> {
  const home = homeOf(env);
  return {
    npm: under(env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, '.npm'), '_cacache'),
    cargo: under(env.CARGO_HOME || join(home, '.cargo'), 'registry/cache', 'registry/index'),
    go: under(env.GOMODCACHE || join(env.GOPATH || join(home, 'go'), 'pkg/mod'), 'cache/download'),
    pip3: under(env.PIP_CACHE_DIR || join(cacheHome(env), 'pip'), 'http', 'http-v2'),
  };
}

/** The download caches of the installed package managers, created where missing, since a sandbox can open only what exists. */
export function prepareDownloadCaches(env: Env): string[] {
  const installed = Object.entries(downloadsByTool(env))
    .filter(([tool]) => which.sync(tool, { path: env.PATH, nothrow: true }))
    .flatMap(([, caches]) => caches);
  for (const cache of installed) {
    try {
      mkdirSync(cache, { recursive: true });
    } catch {
      // Then the tool could not have made it outside the sandbox either.
    }
  }
  return installed;
}

const LOCK_FILES = [
  ...['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb', 'deno.lock'],
  ...['uv.lock', 'poetry.lock', 'pdm.lock', 'Pipfile.lock', 'pixi.lock'],
  ...['Cargo.lock', 'go.sum', 'go.work.sum', 'Gemfile.lock', 'composer.lock', 'mix.lock', 'pubspec.lock'],
  ...['Package.resolved', 'packages.lock.json', 'gradle.lockfile', 'flake.lock'],
];
const MANIFEST =
  /^(package\.json|deno\.jsonc?|(pyproject|pixi|Cargo)\.toml|Pipfile|go\.mod|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|build\.gradle(\.kts)?|flake\.nix|.+\.(gemspec|[cf]sproj))$/;

export const isLockFile = (path: string): boolean => LOCK_FILES.includes(basename(path));
/** A file that names the dependencies which a lock file pins. */
export const isManifest = (path: string): boolean => MANIFEST.test(basename(path));

const WORKSPACE_FOLDERS = ['node_modules', '.yarn', '.venv', 'target'];

/** `dir` and each folder above it, up to the repository's root. */
export function foldersUpTo(root: string, dir: string): string[] {
  return dir === root || dir === dirname(dir) ? [dir] : [dir, ...foldersUpTo(root, dirname(dir))];
}

const existingAbove = (root: string, dir: string, names: string[]): string[] =>
  foldersUpTo(root, dir)
    .slice(1)
    .flatMap((folder) => under(folder, ...names))
    .filter(existsSync);

export const lockFilesAbove = (root: string, dir: string): string[] => existingAbove(root, dir, LOCK_FILES);

/** In a monorepo, installing into one package writes to these above it. */
export const workspaceDependencies = (root: string, dir: string): string[] =>
  existingAbove(root, dir, [...LOCK_FILES, ...WORKSPACE_FOLDERS]);

/** The real places of dependency folders that are links out of the repository. */
export const linkedDependencies = (root: string, dir: string): string[] =>
  foldersUpTo(root, dir)
    .flatMap((folder) => under(folder, ...WORKSPACE_FOLDERS))
    .filter(existsSync)
    .map((path) => realpathSync(path))
    .filter((path) => !isWithin(root, path) && !isWithin(path, root));
