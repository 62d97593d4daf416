import { beforeAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportData, fromServer, importData, mapBatches, toFolder, verifyBackup } from '@tool/backup-core';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { command, loginFlags } from '../support/command.js';
import { type Direction, startFaultProxy } from '../support/fault-proxy.js';
import { erase, open } from '../support/iotdb.js';
import { type Iotdb, source, startIotdb, tempFolder } from '../support/servers.js';
import {
  CHOICE,
  CHOICE_FLAGS,
  clearPlant,
  expectSameBackup,
  finish,
  loadPlant,
  loginOf,
  newFolder,
  plantOf,
  sample,
  WHOLE,
} from './support.js';

/** One server of these tests' own has all the unusual settings, since each start takes long. */
let own: Iotdb;
let expected: unknown;
const unbroken = newFolder();
const keys = tempFolder();
const tlsCa = join(keys, 'server.pem');
const QUERY_TIMEOUT_MS = 1000;

async function onOwn<T>(work: (server: Server) => Promise<T>): Promise<T> {
  const tls = { ca: readFileSync(tlsCa, 'utf8') };
  const settings = { ...loginOf(own), endpoints: [loginOf(own)], tls, patienceMs: 60_000 };
  const server = await Server.connect(settings, new AbortController().signal);
  return work(server).finally(() => server.close());
}

beforeAll(async () => {
  const store = ['-keystore', join(keys, 'server.p12'), '-storepass', 'throwaway', '-alias', 'server'];
  const subject = ['-dname', 'CN=localhost', '-ext', 'SAN=ip:127.0.0.1'];
  execFileSync('keytool', ['-genkeypair', '-keyalg', 'EC', ...subject, ...store], { stdio: 'pipe' });
  execFileSync('keytool', ['-exportcert', '-rfc', '-file', tlsCa, ...store], { stdio: 'pipe' });
  const starting = startIotdb({
    heap: '768m',
    properties: {
      enable_thrift_ssl: true,
      key_store_path: join(keys, 'server.p12'),
      key_store_pwd: 'throwaway',
      query_timeout_threshold: QUERY_TIMEOUT_MS,
    },
  });
  const from = await open(source);
  await erase(from);
  await loadPlant(from);
  expected = await plantOf(from);
  await finish(exportData({ ...loginOf(source), ...CHOICE, format: 'LZ4', folder: unbroken }));
  own = await starting;
});

test('TLS fails at once without the issuer, and where only one side uses it', async () => {
  const attempt = (flags: string[]) => command('export', ...flags, ...CHOICE_FLAGS, '-f', newFolder());
  expect(await attempt([...loginFlags(own), '--tls'])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/self-signed[^]*--tls-ca/),
  });
  for (const flags of [loginFlags(own), [...loginFlags(source), '--tls-ca', tlsCa]])
    expect(await attempt(flags)).toMatchObject({ code: 3, stderr: expect.stringContaining('--tls') });
});

/** Runs a job through a proxy, and has the DataNode stopped and started once so many bytes have passed. */
async function acrossRestart(
  stop: 'kill' | 'shutDown',
  direction: Direction,
  job: (options: object) => ReturnType<typeof exportData>,
) {
  const proxy = await startFaultProxy(own);
  const [node] = own.nodes;
  const running = finish(job({ ...loginOf(proxy), tlsCa, retryFor: 300, maxRate: 100_000 }));
  let hasEnded = false;
  running.catch(() => undefined).finally(() => (hasEnded = true));
  while (proxy.bytes[direction] < 1_200_000 && !hasEnded) await sleep(2);
  expect(hasEnded).toBe(false);
  await node[stop]();
  await node.start();
  expect(await running).toMatchObject(WHOLE);
}

const STOPS = ['kill', 'shutDown'] as const;

test.each(sample(1, STOPS))('an import loses nothing to a %s of the server', async (stop) => {
  if (stop !== STOPS[0]) await onOwn(clearPlant);
  await acrossRestart(stop, 'up', (options) => importData({ ...options, folder: unbroken }));
  expect(await onOwn(plantOf)).toEqual(expected);
  await finish(verifyBackup({ ...loginOf(own), tlsCa, folder: unbroken }));
});

test.each(sample(1, STOPS.toReversed()))('an export loses nothing to a %s of the server', async (stop) => {
  const folder = newFolder();
  await acrossRestart(stop, 'down', (options) => exportData({ ...options, ...CHOICE, format: 'LZ4', folder }));
  await expectSameBackup(folder, unbroken);
});

test("a consumer slower than the server's query time-out gets every row", async () => {
  const folder = newFolder();
  const waited = new Set<string>();
  const dawdle = mapBatches(async (batch) => {
    const { name } = batch.entity;
    if (/long|meters/.test(name) && waited.size < waited.add(name).size) await sleep(2.5 * QUERY_TIMEOUT_MS);
    return batch;
  });
  const slices = fromServer({ ...loginOf(own), tlsCa, ...CHOICE });
  expect(await finish(slices.pipe(dawdle, toFolder({ folder, format: 'LZ4' })))).toMatchObject(WHOLE);
  await expectSameBackup(folder, unbroken);
});
