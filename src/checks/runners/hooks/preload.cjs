// Loaded into every Node process of a check. It acts only in a test runner that it knows by the program's real path.
const { existsSync, realpathSync } = require('node:fs');
const { join, relative } = require('node:path');
const { fileURLToPath } = require('node:url');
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

const startFolder = process.env.PWD ?? '/';
const isTestPath = (path) => /(^|[/\\._-])(tests?|specs?)([/\\._-]|$)/.test(relative(startFolder, path));

/** A test file that the code under test ends with 0 seems to pass, whatever it had not run. A beginning with no end says so. */
function reportEarlyExit(runner) {
  const { exit } = process;
  process.exit = function (code, ...rest) {
    const frame = new Error().stack?.split('\n')[2] ?? '';
    const place = /(?: \(|at )((?:file:)?\/.*):\d+:\d+/.exec(frame)?.[1] ?? '';
    const caller = place.startsWith('file:') ? fileURLToPath(place) : place;
    const isSource = caller !== '' && caller !== program && !caller.includes('/node_modules/') && !isTestPath(caller);
    if (isSource && !Number(code ?? process.exitCode ?? 0)) report({ runner, mark: 'begin', file: program });
    return exit.call(this, code, ...rest);
  };
}

const mocha = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(program)?.[1];

if (process.env.NODE_TEST_CONTEXT) {
  hideFromChildren();
  reportEarlyExit('node:test');
} else if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(program)) {
  hideFromChildren();
  const own = argv.some((argument) => argument.startsWith('--reporter')) ? [] : ['--reporter=default'];
  addArguments(...own, `--reporter=${join(__dirname, 'vitest-reporter.mjs')}`);
} else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) {
  hideFromChildren();
  if (!argv.some((argument) => /^--test-?results-?processor/i.test(argument)))
    addArguments(`--testResultsProcessor=${join(__dirname, 'jest-results.cjs')}`);
} else if (mocha && existsSync(join(mocha, 'lib/mocha.js'))) {
  followMocha(mocha);
} else if (program && isTestPath(program) && !program.includes('/node_modules/') && !process.env.AGENTFORGE_IN_TEST) {
  // A plain script of assertions. The programs that it starts may exit as they like.
  process.env.AGENTFORGE_IN_TEST = '1';
  reportEarlyExit('node');
}
