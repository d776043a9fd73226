// Runs as the first process in a run's namespaces, which last for as long as it does.
// It mounts layers and opens sockets there when asked, since AgentForge itself stays outside.
const { spawnSync } = require('node:child_process');
const { createSocket } = require('node:dgram');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');

const mount = (args, options) => spawnSync('mount', ['-n', ...args], options).status === 0;

/** The layers are named by descriptor and by relative path, so that no comma or colon in a path splits an option. */
function mountOverlay({ lower, folder, target, without = [] }) {
  const options = 'nosuid,nodev,userxattr,lowerdir=/proc/self/fd/3,upperdir=upper,workdir=work';
  const descriptor = fs.openSync(lower, 'r');
  const attempt = () => {
    for (const name of ['upper', 'work']) fs.mkdirSync(`${folder}/${name}`, { recursive: true });
    const stdio = ['ignore', 'ignore', 'ignore', descriptor];
    return mount(['-t', 'overlay', '-o', options, 'overlay', target], { cwd: folder, stdio });
  };
  try {
    // Some file systems cannot hold an upper layer, and memory can.
    const works = attempt() || (mount(['-t', 'tmpfs', 'tmpfs', folder]) && attempt());
    for (const path of works ? without : []) fs.rmSync(`${target}/${path}`, { recursive: true, force: true });
    return works;
  } finally {
    fs.closeSync(descriptor);
  }
}

const MOUNTS = { overlay: mountOverlay, share: ({ source, target }) => mount(['--rbind', source, target]) };

async function when(socket, event) {
  await once(socket, event);
  return socket;
}

const SOCKETS = {
  listen: ({ host, port }) => when(net.createServer().listen({ host, port }), 'listening'),
  connect: ({ host, port }) => when(net.connect({ host, port, autoSelectFamily: true }), 'connect'),
  bind: ({ host, port }) => when(createSocket('udp4').bind(port, host), 'listening'),
};

process.on('message', async ({ id, action, ...request }) => {
  try {
    if (action === 'pid') return process.send({ id, value: process.pid });
    if (action in MOUNTS) {
      fs.mkdirSync(request.target, { recursive: true });
      return process.send({ id, value: Number(MOUNTS[action](request)) });
    }
    const socket = await SOCKETS[action](request);
    process.send({ id }, socket, () => socket.close?.());
  } catch (error) {
    process.send({ id, error: error.message });
  }
});
process.on('disconnect', () => process.exit());
