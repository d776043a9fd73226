// Runs as a process of its own and outlives AgentForge just long enough to clean up after it.
// Each line on stdin is the whole list of what to clean. Stdin closes however AgentForge ends, kill -9 included.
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

/** Descendants that left their process group still carry our variable. Only Linux lets us look. */
function strays() {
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
