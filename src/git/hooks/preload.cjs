// Loaded by each Node process of a hook. lint-staged puts Node's own folder first on PATH, and where the real git is
// in that folder too, it would be found before the one beside this file.
const { ChildProcess } = require('node:child_process');
const { join } = require('node:path');

const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  return spawn.call(this, options?.file === 'git' ? { ...options, file: join(__dirname, 'git') } : options);
};
