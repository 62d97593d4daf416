import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newIdentityFile } from '../../packages/backup-core/dist/stores/age/x25519.js';
import { openStore, type StoreOptions } from '../../packages/backup-core/dist/stores/open-store.js';
import type { Store } from '../../packages/backup-core/dist/stores/store.js';

// Prints the CPU time that encryption adds to a local folder's, the best of a few rounds.

const ROUNDS = 4;
const WORKLOADS = [
  { unit: 'MB', files: 1, pieces: 300, piece: randomBytes(1_000_000) },
  { unit: 'small file', files: 5000, pieces: 1, piece: randomBytes(1000) },
];
type Workload = (typeof WORKLOADS)[number];

async function cpuMs(work: () => Promise<void>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function write(store: Store, { files, pieces, piece }: Workload): Promise<void> {
  for (let file = 0; file < files; file++) {
    const writer = await store.create(String(file));
    for (let count = 0; count < pieces; count++) await writer.write(piece);
    await writer.close();
  }
}

async function read(store: Store, { files, pieces, piece }: Workload): Promise<void> {
  let length = 0;
  for (let file = 0; file < files; file++) for await (const chunk of store.read(String(file))) length += chunk.length;
  if (length !== files * pieces * piece.length) throw new Error('not every byte came back');
}

async function bestMs(workload: Workload, keys: StoreOptions): Promise<{ write: number; read: number }> {
  const best = { write: Infinity, read: Infinity };
  for (let round = 0; round < ROUNDS; round++) {
    const store = await openStore(mkdtempSync(join(tmpdir(), 'encryption-cost-')), keys);
    best.write = Math.min(best.write, await cpuMs(() => write(store, workload)));
    best.read = Math.min(best.read, await cpuMs(() => read(store, workload)));
    rmSync(store.location, { recursive: true });
  }
  return best;
}

for (const workload of WORKLOADS) {
  const plain = await bestMs(workload, {});
  const encrypted = await bestMs(workload, { identities: [newIdentityFile()] });
  for (const verb of ['write', 'read'] as const) {
    const added = (encrypted[verb] - plain[verb]) / (workload.files * workload.pieces);
    console.log(`${verb}: ${added.toFixed(2)} ms per ${workload.unit}`);
  }
}
