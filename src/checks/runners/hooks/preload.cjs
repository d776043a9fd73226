// Loaded into every Node process of a check. It acts only in a test runner that it knows by the program's real path.
const { existsSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { begin, hideFromChildren, report } = require('./report.cjs');

const { argv } = process;
const program = argv[1] && existsSync(argv[1]) ? realpathSync(argv[1]).replaceAll('\\', '/') : '';

const addArguments = (...added) => argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...added);

function followMocha(folder) {
  const { prototype } = require(join(folder, 'lib/mocha.js'));
  const { run } = prototype;
  prototype.run = function (...args) {
    prototype.run = run;
    const { test, end } = begin('mocha');
    const record = (status) => (ran, error) =>
      test(ran.file ?? ran.parent?.file, ran.titlePath(), status, error && String(error.stack ?? error));
    return run
      .apply(this, args)
      .on('pass', record('passed'))
      .on('fail', record('failed'))
      .on('pending', record('skipped'))
      .once('end', end);
  };
}

/** node:test counts a file whose process exits with 0 as passed, whatever it had not run yet. A beginning with no end says so. */
function reportEarlyExit() {
  const { exit } = process;
  process.exit = function (code, ...rest) {
    const caller = new Error().stack?.split('\n')[2]?.trim() ?? '';
    const isOwn = /\(?node:/.test(caller) || [program, encodeURI(program)].some((path) => caller.includes(path));
    if (!isOwn && !Number(code ?? process.exitCode ?? 0)) report({ runner: 'node:test', mark: 'begin', file: program });
    return exit.call(this, code, ...rest);
  };
}

if (process.env.NODE_TEST_CONTEXT) {
  hideFromChildren();
  reportEarlyExit();
} else if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) {
  hideFromChildren();
  const own = argv.some((argument) => argument.startsWith('--reporter')) ? [] : ['--reporter=default'];
  addArguments(...own, `--reporter=${join(__dirname, 'vitest-reporter.mjs')}`);
} else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) {
  hideFromChildren();
  if (!argv.some((argument) => /^--test-?results-?processor/i.test(argument)))
    addArguments(`--testResultsProcessor=${join(__dirname, 'jest-results.cjs')}`);
} else {
  const folder = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(program)?.[1];
  if (folder && existsSync(join(folder, 'lib/mocha.js'))) followMocha(folder);
}
