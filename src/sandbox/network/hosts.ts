import type { Address } from '../holder.ts';

const REGISTRIES = [
  ...[
    'registry.npmjs.org',
    'registry.yarnpkg.com',
    'repo.yarnpkg.com',
    'jsr.io',
    'npm.jsr.io',
    'deno.land',
    'nodejs.org',
  ],
  ...['pypi.org', 'files.pythonhosted.org', 'conda.anaconda.org', 'repo.anaconda.com', 'download.pytorch.org'],
  ...['crates.io', 'index.crates.io', 'static.crates.io', 'static.rust-lang.org'],
  ...['proxy.golang.org', 'sum.golang.org', 'go.dev', 'golang.org', 'dl.google.com', 'maven.google.com'],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'services.gradle.org', 'downloads.gradle.org'],
  ...['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'repo.clojars.org', 'api.nuget.org'],
  ...['rubygems.org', 'index.rubygems.org', 'packagist.org', 'repo.packagist.org', 'repo.hex.pm', 'builds.hex.pm'],
  ...['pub.dev', 'cdn.cocoapods.org', 'hackage.haskell.org', 'cran.r-project.org', 'cloud.r-project.org'],
  ...['deb.debian.org', 'archive.ubuntu.com', 'dl-cdn.alpinelinux.org', 'cdn.playwright.dev', 'binaries.prisma.sh'],
];
const CODE_HOSTS = [
  ...['github.com', 'api.github.com', 'codeload.github.com', '*.githubusercontent.com'],
  ...['gitlab.com', 'bitbucket.org', 'codeberg.org', 'git.sr.ht'],
];
export const DEFAULT_HOSTS = [...REGISTRIES, ...CODE_HOSTS];

/** For a program that shares the sandbox with its commands, and whose provider we cannot know. */
export const MODEL_HOSTS = [
  ...['api.anthropic.com', 'api.openai.com', 'chatgpt.com', 'auth.openai.com', 'generativelanguage.googleapis.com'],
  ...['openrouter.ai', 'api.githubcopilot.com', 'opencode.ai', 'models.dev'],
];

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');

export const isLoopback = (host: string): boolean => /^((.+\.)?localhost|127(\.\d+){3}|::1|0\.0\.0\.0)$/.test(host);

/** Where a URL leads, with its host in the one spelling that patterns are compared with. */
export function addressOf({ hostname, port, protocol }: URL): Address {
  return {
    host: withoutBrackets(hostname).replace(/\.$/, ''),
    port: Number(port) || (protocol === 'https:' ? 443 : 80),
  };
}

function parsePattern(pattern: string): { name: string; port?: number } {
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  return { name: withoutBrackets(name).toLowerCase(), port: port === undefined ? undefined : Number(port) };
}

/** The ports that the patterns open on a host. `undefined` among them stands for all. */
export function portsFor(patterns: string[], host: string): (number | undefined)[] {
  return patterns
    .map(parsePattern)
    .filter(({ name }) => name === host || name === '*' || (name.startsWith('*.') && host.endsWith(name.slice(1))))
    .map(({ port }) => port);
}

/** A pattern is a name, `*.domain`, `*` or an address, with or without a port. */
export const matches = (patterns: string[], { host, port }: Address): boolean =>
  portsFor(patterns, host).some((open) => open === undefined || open === port);
