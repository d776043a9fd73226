import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { cacheHome, dataHome, homeOf, stateHome } from '../config/paths.ts';
import { entriesOf, isHiddenName } from './entries.ts';
import { isWithin } from './policy.ts';

/** Which of the home folder's hidden entries a build needs, and which files in those look like logins. */

type Env = NodeJS.ProcessEnv;

/** Folders that every tool shares, so that only the tool's own folder in one is shown. */
const SHARED = /^(\.local(\/(share|state|opt))?|\.config|\.var(\/app)?|Library(\/Application Support)?)$/;
const PROGRAM_FOLDERS = ['bin', 'shims', 'versions', 'toolchains', 'installs', 'candidates'];
/** Variables that name what a tool writes to, or trusts. */
const TOOL_PLACE =
  /CACHE|^(CARGO_(HOME|TARGET_DIR)|RUSTUP_HOME|GOPATH|GRADLE_USER_HOME|NUGET_PACKAGES)$|CA_?(CERTS|BUNDLE|FILE|INFO)$|^SSL_CERT_(FILE|DIR)$/i;

const LOGIN_NAME = /credential|secret|(^|[._-])(tokens?|auth|netrc|history)([._-]|$)|\.key$/i;
const LOGIN_TEXT = /(token|password|secret|api_?key)["']?\s*[:=>]\s*["']?[\w+/=.-]{8}|:\/\/[^\s/:@$]+:[^\s/@$]+@/i;
const SOURCE_NAME = /\.([cm]?[jt]s|py|rb|sh|md|html)$/;
const MAX_LOGIN_BYTES = 32_000;

/** The folder of the tool that a hidden path belongs to, such as ~/.nvm or ~/.local/share/mise. */
function toolFolderOf(home: string, path: string): string[] {
  const parts = relative(home, path).split(sep);
  if (!isWithin(home, path) || !isHiddenName(parts[0] ?? '')) return [];
  const depth = parts.findIndex((_, index) => !SHARED.test(parts.slice(0, index + 1).join('/')));
  return depth < 0 ? [] : [join(home, ...parts.slice(0, depth + 1))];
}

/** What tools keep apart from their programs, where no variable says so. */
function companions(env: Env): string[] {
  const inHome = [
    ...['.rustup', '.local/lib', '.tool-versions', '.python-version', '.ruby-version', '.nvmrc', '.node-version'],
    ...['.m2/repository', '.m2/wrapper', '.gradle/caches', '.gradle/wrapper', '.gradle/jdks', '.nuget/packages'],
    ...['.cargo/registry', '.cargo/git', '.bun/install', '.yarn/berry', '.npm/_npx', '.gem/ruby', '.ivy2/cache'],
    ...['.pub-cache', '.conda/envs', '.conda/pkgs', '.virtualenvs', '.nix-profile', 'Library/Caches', 'Library/pnpm'],
    // What the user wrote for their CLIs to read or run.
    ...['.agents', ...['skills', 'hooks', 'plugins', 'rules', 'commands'].map((name) => `.claude/${name}`)],
  ];
  return [
    ...inHome.map((path) => join(homeOf(env), path)),
    ...['mise', 'uv/python', 'uv/tools', 'virtualenvs', 'pnpm', 'gem/ruby'].map((path) => join(dataHome(env), path)),
    join(stateHome(env), 'mise'),
    cacheHome(env),
  ];
}

/** The programs on PATH that are links, such as those of pipx, lead to folders of their own. */
function linkedFrom(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links.map(({ name }) => join(folder, name)).flatMap((path) => (existsSync(path) ? realpathSync(path) : []));
}

/** Toolchains, version managers and caches, as the user's settings name them: links are not followed. */
export function toolchainPaths(env: Env): string[] {
  const homes = [...new Set([homeOf(env), realpathSync(homeOf(env))])];
  const onPath = (env.PATH ?? '').split(delimiter).filter((path) => isAbsolute(path) && existsSync(path));
  const ownFolders = onPath.filter((path) => homes.some((home) => isWithin(home, path)));
  const named = Object.entries(env).flatMap(([name, path = '']) => (isAbsolute(path) ? { name, path } : []));
  const programs = [
    ...[...onPath, ...onPath.map((path) => realpathSync(path)), ...ownFolders.flatMap(linkedFrom)],
    dirname(process.execPath),
    ...named.flatMap(({ path }) => (PROGRAM_FOLDERS.some((name) => existsSync(join(path, name))) ? path : [])),
  ];
  const paths = [
    ...programs.flatMap((path) => homes.flatMap((home) => toolFolderOf(home, path))),
    ...named.flatMap(({ name, path }) =>
      TOOL_PLACE.test(name) && !homes.some((home) => isWithin(path, home)) ? path : [],
    ),
    ...companions(env),
  ];
  return [...new Set(paths)].filter(existsSync);
}

function holdsLogin(path: string): boolean {
  try {
    const { size, mode } = statSync(path);
    if (mode & 0o111 || size > MAX_LOGIN_BYTES || SOURCE_NAME.test(path)) return false;
    return LOGIN_NAME.test(path.slice(dirname(path).length + 1)) || LOGIN_TEXT.test(readFileSync(path, 'latin1'));
  } catch {
    return false;
  }
}

/** Many tools keep their login beside their programs or their cache: in their folder, or one level down. */
export function loginsIn(folder: string, depth = 2): string[] {
  const entries = entriesOf(folder);
  // So many entries are downloads, and reading them would slow each start.
  if (depth < 2 && entries.length > 50) return [];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 1 && !PROGRAM_FOLDERS.includes(entry.name) ? loginsIn(path, depth - 1) : [];
    return entry.isFile() && holdsLogin(path) ? path : [];
  });
}
