import { describe, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { collect, inLanes } from '../../packages/backup-core/src/util/async.js';
import { newIdentityFile } from '../../packages/backup-core/src/stores/age/x25519.js';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import { Bucket, type S3Options } from '../../packages/backup-core/src/stores/s3/bucket.js';
import { unfinishedUploads } from '../../packages/backup-core/src/stores/s3/multipart.js';
import { s3Store } from '../../packages/backup-core/src/stores/s3/s3-store.js';
import { partBytesAt } from '../../packages/backup-core/src/stores/s3/s3-writer.js';
import { readAll, type Store } from '../../packages/backup-core/src/stores/store.js';
import { afterThisFile } from '../support/clean-up.js';
import { startFaultProxy } from '../support/fault-proxy.js';
import { startS3 } from '../support/servers.js';
import { describeStore, digestOf, MIB, namesIn, noise, textOf, writeFile } from './conformance.js';
import { describeJobs } from './jobs.js';
import { describeFaults } from './remote-faults.js';
import { describeProviders } from './s3-providers.js';
import { describeVariants } from './s3-variants.js';

const server = await startS3();
const { endpoint, region, credentials, bucket } = server;

async function newStore(options: S3Options = {}, url = `s3://${bucket}/${randomUUID()}/backup`) {
  const store = await s3Store(url, { s3Endpoint: endpoint, region, credentials, ...options });
  afterThisFile(() => store.close?.());
  return store;
}

async function newProxiedStore(options: S3Options = {}) {
  const proxy = await startFaultProxy(server);
  const store = await newStore({ ...options, s3Endpoint: `http://${proxy.host}:${proxy.port}` });
  return { store, control: proxy, data: proxy };
}

/** What a killed run leaves: parts, and no object. */
async function abandonUpload(store: Store, name: string) {
  const writer = await store.create(name);
  await writer.write(noise(24 * MIB + 1));
}

async function uploadsIn(store: Store) {
  const direct = await Bucket.open(bucket, { s3Endpoint: endpoint, region, credentials });
  const prefix = store.location.slice(direct.urlOf('').length);
  return collect(unfinishedUploads(direct, prefix)).finally(() => direct.close());
}

describeStore('S3', () => newStore());
describeStore('encrypted S3', async () => openStore(await newStore(), { identities: [newIdentityFile()] }));
describeFaults('S3', newProxiedStore);
describeVariants(server);
describeProviders(server);
const jobsUrl = `s3://${bucket}/jobs`;
describeJobs('encrypted S3', {
  store: await newStore({}, jobsUrl),
  url: jobsUrl,
  flags: ['--s3-endpoint', endpoint],
  env: server.env,
  isEncrypted: true,
  // More than one part, so that the kill finds an upload under way.
  partBytes: 9 * MIB,
});

describe('S3', () => {
  test('a listing goes on past its first page', async () => {
    const store = await newStore();
    const names = Array.from({ length: 1010 }, (_, index) => `${index} +%`).sort();
    await inLanes(names, 8, (name) => store.put(name, Buffer.alloc(0)));
    expect(await namesIn(store)).toEqual(names);
  });

  test('a large object is moved without passing through the client', async () => {
    const { store, data } = await newProxiedStore();
    const bytes = noise(70 * MIB);
    await writeFile(await newStore({}, store.location), 'from +%', bytes);
    await store.move('from +%', 'to');
    expect(data.bytes.up + data.bytes.down).toBeLessThan(MIB);
    expect(await namesIn(store)).toEqual(['to']);
    expect(digestOf(await readAll(store, 'to'))).toBe(digestOf(bytes));
  });

  test('the parts that S3 allows hold its largest object', () => {
    const capacity = Array.from({ length: 10_000 }, (_, index) => partBytesAt(index)).reduce((a, b) => a + b);
    expect(capacity).toBeGreaterThan(5 * 2 ** 40);
    expect(partBytesAt(9_999)).toBeLessThanOrEqual(5 * 2 ** 30);
  });

  test('an unfinished upload is listed, and delete removes it alone', async () => {
    const store = await newStore();
    for (const name of ['a +%', 'a +%b']) await abandonUpload(store, name);
    expect([await namesIn(store), await store.size('a +%')]).toEqual([['a +%', 'a +%b'], undefined]);
    await store.delete('a +%');
    expect(await namesIn(store)).toEqual(['a +%b']);
  });

  test.each([10, 9 * MIB])('writing %i bytes to a name removes its unfinished upload', async (length) => {
    const store = await newStore();
    await abandonUpload(await newStore({}, store.location), 'file');
    expect(await (length === 10 ? namesIn(store) : uploadsIn(store))).toHaveLength(1);
    await writeFile(store, 'file', noise(length));
    expect([await uploadsIn(store), await store.size('file')]).toEqual([[], length]);
  });

  test('a failed upload is not left behind', async () => {
    const { store, data } = await newProxiedStore({ patienceMs: 0 });
    data.inject({ kind: 'cut', direction: 'up', afterBytes: 10 * MIB });
    await expect(writeFile(store, 'file', noise(30 * MIB))).rejects.toMatchObject({ code: 'CONNECTION' });
    expect(await namesIn(store)).toEqual([]);
  });

  test('whichever answer of an upload in parts is lost, one whole object results', async () => {
    const { store, data } = await newProxiedStore();
    const bytes = noise(8 * MIB + 1);
    await writeFile(store, 'file', bytes);
    const answerBytes = data.bytes.down;
    for (let afterBytes = 0; afterBytes < answerBytes - 50; afterBytes += 200) {
      const { strikes } = data;
      data.inject({ kind: 'cut', afterBytes });
      await writeFile(store, 'file', bytes);
      expect([data.strikes, await store.size('file')]).toEqual([strikes + 1, bytes.length]);
      expect(await uploadsIn(store)).toEqual([]);
    }
  });

  test('a resumed download never joins two versions of an object', async () => {
    const { store, data } = await newProxiedStore();
    await store.put('file', noise(2 * MIB));
    data.inject({ kind: 'cut', afterBytes: MIB, onStrike: () => data.refuse() });
    const reading = expect(readAll(store, 'file')).rejects.toThrow('was replaced while it was being read');
    while (data.strikes === 0) await setTimeout(10);
    await (await newStore({}, store.location)).put('file', noise(3 * MIB));
    data.heal();
    await reading;
  });

  test('a wrong secret, a missing bucket and a bad address are told apart', async () => {
    const denied = await newStore({ credentials: { ...credentials, secretAccessKey: 'wrong-secret' } });
    for (const attempt of [() => namesIn(denied), () => denied.size('a'), () => readAll(denied, 'a')]) {
      await expect(attempt()).rejects.toMatchObject({
        code: 'ACCESS',
        message: expect.not.stringContaining('wrong-secret'),
      });
    }
    await expect(namesIn(await newStore({}, 's3://absent/a'))).rejects.toMatchObject({ code: 'USAGE' });
    const unquoted = { code: 'USAGE', message: expect.not.stringContaining('hunter2') };
    await expect(newStore({}, 's3://me:hunter2@backups/a')).rejects.toMatchObject(unquoted);
    await expect(newStore({ s3Endpoint: `${server.host}:${server.port}` })).rejects.toMatchObject(unquoted);
    await expect(newStore({ s3Endpoint: endpoint.replace('//', '//me:hunter2@') })).rejects.toMatchObject(unquoted);
  });

  test("openStore takes the SDK's usual credentials, and a closed store lets the process end", async () => {
    const store = await newStore();
    const script = `const { openStore } = await import('${new URL('../../packages/backup-core/dist/stores/open-store.js', import.meta.url).href}');
      const store = await openStore('${store.location}/', { s3Endpoint: '${endpoint}' });
      await store.put('file', Buffer.from('from the child'));
      store.close();`;
    expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], { env: server.env }).status).toBe(0);
    expect(await textOf(store, 'file')).toBe('from the child');
  });
});
