import { describe, expect, jest, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lock } from '../../packages/backup-core/src/repository/lock/lock.js';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import type { S3Options } from '../../packages/backup-core/src/stores/s3/bucket.js';
import { s3Store } from '../../packages/backup-core/src/stores/s3/s3-store.js';
import { readAll } from '../../packages/backup-core/src/stores/store.js';
import type { S3Server } from '../../tools/src/servers/seaweedfs.js';
import { afterThisFile } from '../support/clean-up.js';
import { MIB, namesIn, noise, textOf, writeFile } from './conformance.js';
import { forward, refuse, serve } from './http-proxy.js';

/** Answers in the server's place and gives true, or changes the request and lets it through. */
type Quirk = (incoming: IncomingMessage, outgoing: ServerResponse, url: URL) => boolean | Promise<boolean>;

/** Servers that differ from the one at hand, played by a proxy before it. */
export function describeVariants(server: S3Server) {
  const { region, credentials, bucket } = server;
  const newUrl = () => `s3://${bucket}/${randomUUID()}/backup`;

  /** Gives a way to open any number of connections to one folder. */
  async function variant(quirk: Quirk) {
    const { host, port } = await serve(async (incoming, outgoing) => {
      if (!(await quirk(incoming, outgoing, new URL(incoming.url!, server.endpoint))))
        forward(server, incoming, outgoing);
    });
    const url = newUrl();
    return async (options: S3Options = {}) => {
      const store = await s3Store(url, { s3Endpoint: `http://${host}:${port}`, region, credentials, ...options });
      afterThisFile(() => store.close?.());
      return store;
    };
  }

  const signer = () => s3Store(`s3://${bucket}`, { s3Endpoint: server.endpoint, region, credentials });

  /** The header is signed, so the proxy makes the write anew. It is slow, so that writers overlap. */
  const ignoring: Quirk = async (incoming, outgoing, { pathname }) => {
    if (incoming.method !== 'PUT') return false;
    const body = Buffer.concat(await incoming.toArray());
    if (!pathname.endsWith('.unfinished')) await sleep(300);
    const direct = await signer();
    await direct.put(decodeURIComponent(pathname).slice(`/${bucket}/`.length), body).finally(() => direct.close?.());
    outgoing.writeHead(200).end();
    return true;
  };
  const rejecting =
    (status: number): Quirk =>
    (incoming, outgoing) =>
      'if-none-match' in incoming.headers && refuse(outgoing, status, 'NotImplemented');

  describe.each([
    ['ignores', ignoring],
    ['answers 501 to', rejecting(501)],
    ['answers 400 to', rejecting(400)],
  ])('an S3 server that %s If-None-Match', (_, quirk) => {
    test('lets exactly one of several putIfAbsent win, and overwrites nothing', async () => {
      const open = await variant(quirk);
      const callers = ['a', 'b', 'c', 'd'];
      const won = await Promise.all(callers.map(async (name) => (await open()).putIfAbsent('x', Buffer.from(name))));
      const store = await open();
      expect(await store.putIfAbsent('x', Buffer.from('late'))).toBe(false);
      expect(callers.filter((_, index) => won[index])).toEqual([await textOf(store, 'x')]);
      expect(await namesIn(store)).toEqual(['x']);
    });

    test('lets one job take the lock', async () => {
      const open = await variant(quirk);
      const takers = await Promise.allSettled([1, 2, 3].map(async () => Lock.take(await open(), [])));
      const locks = takers.flatMap((taker) => (taker.status === 'fulfilled' ? [taker.value] : []));
      expect(locks).toHaveLength(1);
      await locks[0].check();
      await locks[0].release();
      expect(await namesIn(await open())).toEqual([]);
    });
  });

  describe('an S3 server that ignores If-None-Match', () => {
    test('keeps the key of each shard that starts with a passphrase', async () => {
      const open = await variant(ignoring);
      const encrypted = async () => openStore(await open(), { passphrase: 'open sesame' });
      const shards = ['one', 'two'];
      await Promise.all(shards.map(async (name) => (await encrypted()).at(name).put('rows', Buffer.from(name))));
      const reader = await encrypted();
      for (const name of shards) expect(await textOf(reader.at(name), 'rows')).toBe(name);
    });

    test('is not held up for ever by the claim of a killed job', async () => {
      // Three minutes pass once the claim has been seen.
      let listings = 0;
      const now = performance.now.bind(performance);
      const clock = jest.spyOn(performance, 'now').mockImplementation(() => now() + (listings > 1 ? 180_000 : 0));
      const open = await variant((incoming, outgoing, url) => {
        if (url.searchParams.has('list-type')) listings++;
        return ignoring(incoming, outgoing, url);
      });
      const store = await open();
      await store.put('x.claim-killed.unfinished', Buffer.alloc(1));
      expect(await store.putIfAbsent('x', Buffer.alloc(1)).finally(() => clock.mockRestore())).toBe(true);
      expect(listings).toBeGreaterThan(2);
      expect(await namesIn(store)).toEqual(['x']);
    });

    test('and lists nothing new is refused before anything is written', async () => {
      const open = await variant((incoming, outgoing, url) => {
        if (!url.searchParams.has('list-type')) return ignoring(incoming, outgoing, url);
        outgoing.end('<ListBucketResult></ListBucketResult>');
        return true;
      });
      const store = await open({ stallMs: 2000 });
      await expect(store.putIfAbsent('x', Buffer.alloc(1))).rejects.toThrow('cannot keep two jobs');
      expect(await store.size('x')).toBeUndefined();
    });
  });

  describe('S3', () => {
    test('a clock that is an hour off is corrected, whichever request comes first', async () => {
      let refusals = 0;
      const open = await variant((incoming, outgoing) => {
        const stamp = String(incoming.headers['x-amz-date']).replace(/(....)(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:');
        const serverTime = new Date(Date.now() + 3_600_000);
        const headers = { date: serverTime.toUTCString() };
        if (Math.abs(Date.parse(stamp) - serverTime.getTime()) < 900_000) {
          if (incoming.url!.includes('secret')) return refuse(outgoing, 403, 'AccessDenied', headers);
          outgoing.writeHead(200, { ...headers, 'content-length': 4 }).end('rows');
          return true;
        }
        refusals++;
        return refuse(outgoing, 403, 'RequestTimeTooSkewed', headers);
      });
      expect(await (await open()).size('file')).toBe(4);
      expect(await textOf(await open(), 'file')).toBe('rows');
      await (await open()).put('file', Buffer.alloc(1));
      await expect(readAll(await open(), 'secret')).rejects.toMatchObject({ code: 'ACCESS' });
      expect(refusals).toBe(4);
    });

    test('an archived object is not blamed on the login', async () => {
      const store = await (await variant((_, outgoing) => refuse(outgoing, 403, 'InvalidObjectState')))();
      await expect(readAll(store, 'file')).rejects.toMatchObject({
        code: 'STORAGE',
        message: expect.stringContaining('archived'),
        hint: expect.stringContaining('restore-object'),
      });
    });

    test('a directory bucket, which lists uploads only by folder, takes large files and deletes', async () => {
      const open = await variant((_, outgoing, { searchParams }) => {
        const isByKey = searchParams.has('uploads') && /[^/]$/.test(searchParams.get('prefix') ?? '');
        return isByKey && refuse(outgoing, 400, 'InvalidArgument');
      });
      const store = await open();
      await writeFile(store, 'large', noise(9 * MIB));
      await (await store.create('left')).write(noise(9 * MIB));
      expect(await namesIn(store)).toEqual(['large', 'left']);
      await store.delete('left');
      expect(await namesIn(store)).toEqual(['large']);
    });
  });
}
