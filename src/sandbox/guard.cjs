// Runs as a process of its own and outlives AgentForge just long enough to clean up after it.
// Each line on stdin is the whole list of what to clean. Stdin closes however AgentForge ends, kill -9 included.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { setTimeout: delay } = require('node:timers/promises');

const GRACE_MS = 600;
const marker = process.argv[1];

function attempt(action) {
  try {
    return action() ?? true;
  } catch {
    return false;
  }
}

/** ps prints the environment after the arguments, so this process, which has the marker as one, is listed too. */
function straysFromPs() {
  const flags = process.platform === 'darwin' ? '-axwwE' : 'axwwe';
  const list = execFileSync('/bin/ps', [flags, '-o', 'pid=', '-o', 'command='], {
    encoding: 'latin1',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return list
    .split('\n')
    .filter((line) => line.includes(` ${marker}`))
    .map((line) => Number.parseInt(line, 10))
    .filter((pid) => pid > 0 && pid !== process.pid);
}

/** Descendants that left their process group still carry our variable. */
function strays() {
  if (process.platform !== 'linux') return attempt(straysFromPs) || [];
  const entries = attempt(() => fs.readdirSync('/proc')) || [];
  const isOurs = (pid) => attempt(() => fs.readFileSync(`/proc/${pid}/environ`).includes(marker));
  return entries.filter((entry) => /^\d+$/.test(entry) && isOurs(entry)).map(Number);
}

/** A tool may have made folders read-only, as Go does with its modules. No link is followed. */
function openFolders(path) {
  const stat = fs.lstatSync(path);
  if (!stat.isDirectory()) return;
  fs.chmodSync(path, stat.mode | 0o700);
  for (const name of fs.readdirSync(path, 'buffer'))
    attempt(() => openFolders(Buffer.concat([path, Buffer.from('/'), name])));
}

function remove(path) {
  attempt(() => openFolders(Buffer.from(path)));
  fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

async function cleanUp({ groups, scratch, placeholders }) {
  const signalAll = (signal) => [...groups, ...strays()].filter((id) => attempt(() => process.kill(id, signal))).length;
  const deadline = Date.now() + GRACE_MS;
  for (let alive = signalAll('SIGTERM'); alive > 0 && Date.now() < deadline; alive = signalAll(0)) await delay(20);
  signalAll('SIGKILL');
  for (const path of scratch) attempt(() => remove(path));
  for (const path of placeholders) attempt(() => fs.rmdirSync(path));
}

let duties = { groups: [], scratch: [], placeholders: [] };
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    duties = attempt(() => JSON.parse(line)) || duties;
  })
  .on('close', () => cleanUp(duties));
