// A reporter for node:test. It prints what the default one would, unless the project names its own.
import { createRequire } from 'node:module';
import { compose, Readable } from 'node:stream';
import { spec, tap } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';

const { begin } = createRequire(import.meta.url)('./report.cjs');
const { test, end } = begin('node:test');

const pathOf = (file = '') => (file.startsWith('file:') ? fileURLToPath(file) : file);

async function* recorded(events) {
  const [titles, stderr] = [[], new Map()];
  for await (const event of events) {
    yield event;
    const { name, nesting, details, skip, todo, message } = event.data ?? {};
    const file = pathOf(event.data?.file);
    if (event.type === 'test:stderr') stderr.set(file, ((stderr.get(file) ?? '') + message).slice(-8000));
    if (event.type === 'test:start') titles.splice(nesting, titles.length, name);
    if (event.type !== 'test:pass' && event.type !== 'test:fail') continue;

    const error = details?.error;
    if (error ? error.failureType === 'subtestsFailed' : details?.type === 'suite') continue;
    const isWholeFile = nesting === 0 && file.endsWith(name) && /\.[cm]?[jt]sx?$/.test(name);
    const status = skip || todo ? 'skipped' : error ? 'failed' : 'passed';
    const output = error && ((isWholeFile && stderr.get(file)) || String(error.cause?.stack ?? error.cause ?? error));
    test(file, isWholeFile ? [] : [...titles.slice(0, nesting), name], status, output);
  }
  end();
}

export default async function* reporter(events) {
  if (process.execArgv.some((argument) => argument.startsWith('--test-reporter'))) {
    for await (const _ of recorded(events));
  } else {
    const usual = Number.parseInt(process.versions.node, 10) < 23 ? tap : new spec();
    yield* compose(Readable.from(recorded(events)), usual);
  }
}
