import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The upstream licences of packages that are published without theirs. */
const KEPT = fileURLToPath(new URL('licences', import.meta.url));

const LICENCE = /^(.+[-_.])?(licen[cs]es?|copying)([-_.].+)?$/i;
const NOTICE = /^(.+[-_.])?notices?([-_.].+)?$/i;
const CODE = /\.([cm]?[jt]s|json|map)$/;

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8').trimEnd() : '');

const textsIn = (folder, pattern) =>
  readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (!entry.isDirectory() && pattern.test(entry.name) && !CODE.test(entry.name) ? entry.name : []))
    .sort()
    .flatMap((name) => textOf(join(folder, name)) || []);

function entryFor(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const kept = `${name.replace('/', '+')}.txt`;
  const licence = textsIn(folder, LICENCE).join('\n\n') || textOf(join(KEPT, kept));
  if (licence === '')
    throw new Error(
      `${name} ${version} is bundled, but ships no licence text. Save its upstream licence as scripts/licences/${kept}.`,
    );
  return `${[`${name} ${version} (${license})`, licence, ...textsIn(folder, NOTICE)].join('\n\n')}\n`;
}

/** The licences and notices of every package that one of the bundle's input files belongs to. */
export function thirdPartyLicences(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  return [...folders]
    .sort()
    .map(entryFor)
    .join(`\n${'-'.repeat(80)}\n`);
}
