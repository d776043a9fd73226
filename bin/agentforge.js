#!/usr/bin/env node
// CommonJS, so that --version is answered before Node's module loader has even started.
function printVersion() {
  try {
    return require('node:fs').writeSync(1, `${require('../package.json').version}\n`) > 0;
  } catch {
    // The whole program then tries again, and says why it cannot.
    return false;
  }
}

if (!(process.argv.length === 3 && process.argv[2] === '--version' && printVersion())) {
  require('node:module').enableCompileCache?.();
  void import('../dist/cli.js');
}
