// Writes what a JavaScript runner reports, one JSON line each, to a file of this process's own.
const { appendFileSync } = require('node:fs');
const { join } = require('node:path');

const { AGENTFORGE_REPORTS: folder, AGENTFORGE_NODE_OPTIONS: ours } = process.env;
const path = folder && join(folder, `${Date.now()}-${process.pid}.jsonl`);

function report(entry) {
  if (path) appendFileSync(path, `${JSON.stringify(entry)}\n`);
}

/** A runner that a test starts is part of that test, and its results are not the project's. */
function hideFromChildren() {
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? '').replace(ours, '').trim();
  if (process.env.NODE_OPTIONS === '') delete process.env.NODE_OPTIONS;
  delete process.env.AGENTFORGE_REPORTS;
  delete process.env.AGENTFORGE_NODE_OPTIONS;
}

/** Returns ways to report each test, and that the runner came to its own end. */
function begin(runner) {
  // The children of `node --test` are its test files, which hide it from their own.
  if (!process.execArgv.includes('--test')) hideFromChildren();
  report({ runner, mark: 'begin' });
  return {
    test: (file, titles, status, output) =>
      report({ runner, file: file ?? '', name: titles.join(' > '), status, output: output?.slice(0, 8000) }),
    end: () => report({ runner, mark: 'end' }),
  };
}

module.exports = { begin, hideFromChildren, report };
