import { randomInt } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemon, type DaemonSpec } from './daemon.js';
import { spawnTethered } from './tether.js';

export const LOOPBACK = '127.0.0.1';

// Below every system's ephemeral range, so that no outgoing connection takes a port while its server restarts.
const FIRST_PORT = 12_000;
const PORTS_PER_BLOCK = 50;
const BLOCKS = 400;

/** What one server occupies: a temporary folder, a block of loopback ports, and its processes. */
export interface Site {
  readonly folder: string;
  nextPort(): number;
  daemon(spec: DaemonSpec): Daemon;
  /** Kills the processes and frees the rest. */
  readonly clear: () => Promise<void>;
}

/** Sets a server up on a new site, which is cleared if that fails, and at the latest when this process ends. */
export async function onNewSite<T>(name: string, setUp: (site: Site) => Promise<T>): Promise<T> {
  const { lock, base } = await reservePorts();
  const folder = await mkdtemp(join(tmpdir(), `${name}-`));
  const sweeper = spawnTethered('read _ <&3; sleep 1; rm -rf "$1"', [folder]);
  const daemons: Daemon[] = [];
  let portsTaken = 0;
  const site: Site = {
    folder,
    nextPort() {
      if (++portsTaken === PORTS_PER_BLOCK) throw new Error(`${name} needs more than ${PORTS_PER_BLOCK - 1} ports`);
      return base + portsTaken;
    },
    daemon(spec) {
      const daemon = new Daemon(spec);
      daemons.push(daemon);
      return daemon;
    },
    async clear() {
      await Promise.all(daemons.map((daemon) => daemon.kill()));
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      sweeper.kill();
      lock.close();
    },
  };
  try {
    return await setUp(site);
  } catch (error) {
    await site.clear();
    throw error;
  }
}

/** Listening on a block's first port keeps other runs out of the whole block. */
async function reservePorts(): Promise<{ lock: Server; base: number }> {
  const start = randomInt(BLOCKS);
  for (let tried = 0; tried < BLOCKS; tried++) {
    const base = FIRST_PORT + ((start + tried) % BLOCKS) * PORTS_PER_BLOCK;
    const lock = await tryToListen(base);
    if (lock === undefined) continue;
    const rest = await Promise.all(Array.from({ length: PORTS_PER_BLOCK - 1 }, (_, i) => tryToListen(base + 1 + i)));
    for (const probe of rest) probe?.close();
    if (!rest.includes(undefined)) return { lock: lock.unref(), base };
    lock.close();
  }
  throw new Error('no block of loopback ports is free');
}

function tryToListen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', () => resolve(undefined)).listen(port, LOOPBACK, () => resolve(server));
  });
}

/** Whether a server of a site answers this request with a success. */
export async function succeeds(url: string, method: string): Promise<boolean> {
  const response = await fetch(url, { method }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}
