import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { configHome, homeOf } from '../../config/paths.ts';
import { accessTo, isWithin, type Policy, rulesFor, withRules } from '../../sandbox/policy.ts';
import type { Repository } from '../repository.ts';

/** Where a path leads, unless it passes through a link that an agent could have pointed at a secret. */
function trustedTarget(policy: Policy, path: string): string | undefined {
  if (path === dirname(path)) return path;
  const parent = existsSync(path) ? trustedTarget(policy, dirname(path)) : undefined;
  if (parent === undefined) return undefined;
  const place = join(parent, basename(path));
  if (!lstatSync(place).isSymbolicLink()) return place;
  return accessTo(policy, parent) === 'write' ? undefined : trustedTarget(policy, resolve(parent, readlinkSync(place)));
}

/** The write policy, in which the real git folder and `hookPaths` can be read, even in a hidden folder. */
export function hookPolicy(write: Policy, { gitDir, commonDir, env }: Repository, hookPaths: string[]): Policy {
  const policy = withRules(write, rulesFor('read', [commonDir, gitDir]));
  const opened = [...hookPaths, join(configHome(env), 'husky')]
    .flatMap((path) => trustedTarget(policy, path) ?? [])
    .filter((path) => accessTo(policy, path) !== 'write' && !isWithin(path, homeOf(env)));
  return withRules(policy, rulesFor('read', opened));
}
