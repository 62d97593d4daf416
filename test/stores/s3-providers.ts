import { S3 } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { exportData, importData, verifyBackup } from '@tool/backup-core';
import { randomUUID } from 'node:crypto';
import dns from 'node:dns';
import type { IncomingMessage } from 'node:http';
import type { S3Options } from '../../packages/backup-core/src/stores/s3/bucket.js';
import { s3Store } from '../../packages/backup-core/src/stores/s3/s3-store.js';
import { readAll } from '../../packages/backup-core/src/stores/store.js';
import type { S3Server } from '../../tools/src/servers/seaweedfs.js';
import { finish } from '../resilience/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { contentsOf, erase, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import { digestOf, MIB, namesIn, noise, writeFile } from './conformance.js';
import { forward, refuse, serve } from './http-proxy.js';

/** Addressing, storage classes, the server's encryption and versions. */
export function describeProviders(server: S3Server) {
  const { region, credentials, bucket, domain } = server;
  const direct = new S3({ endpoint: server.endpoint, forcePathStyle: true, region, credentials });
  afterThisFile(() => direct.destroy());

  async function newStore(url: string, options: S3Options = {}) {
    const store = await s3Store(url, { s3Endpoint: server.endpoint, region, credentials, ...options });
    afterThisFile(() => store.close?.());
    return store;
  }

  describe('an S3 server that, like OSS and COS, has only virtual hosts and no conditional writes', () => {
    let code = 'SecondLevelDomainForbidden';
    let s3Endpoint: string;
    let restore: () => void;
    beforeAll(async () => {
      const { port } = await serve((incoming, outgoing) => {
        if (!incoming.headers.host!.startsWith(`${bucket}.${domain}`)) refuse(outgoing, 403, code);
        else if ('if-none-match' in incoming.headers) refuse(outgoing, 501, 'NotImplemented');
        else forward(server, incoming, outgoing);
      });
      s3Endpoint = `http://${domain}:${port}`;
      // Not every resolver knows the names under localhost.
      const { lookup } = dns;
      const toLoopback = (host: string, ...rest: unknown[]) =>
        Reflect.apply(lookup, dns, [host.endsWith(domain) ? server.host : host, ...rest]);
      const replaced = [
        jest.replaceProperty(process, 'env', { ...process.env, ...server.env }).restore,
        jest.spyOn(dns, 'lookup').mockImplementation(toLoopback).mockRestore,
      ];
      restore = () => replaced.forEach((undo) => undo());
    });
    afterAll(() => restore());

    test.each(['SecondLevelDomainForbidden', 'PathStyleDomainForbidden'])(
      '%s names the flag, whichever request comes first',
      async (refusal) => {
        code = refusal;
        const store = await newStore(`s3://${bucket}/a`, { s3Endpoint });
        for (const attempt of [() => store.size('a'), () => namesIn(store), () => store.put('a', Buffer.alloc(1))])
          await expect(attempt()).rejects.toMatchObject({ code: 'USAGE', hint: 'Give --s3-addressing virtual.' });
      },
    );

    test('takes a backup, replaces it, and gives it back', async () => {
      const [from, to] = [await open(source), await open(target)];
      await Promise.all([erase(from), erase(to)]);
      await run(from, "insert into root.plant.d(time, s) values (1, 'a'), (2, 'b')");
      const place = { folder: `s3://${bucket}/${randomUUID()}`, s3Endpoint, s3Addressing: 'virtual' } as const;
      for (const overwrite of [false, true])
        await finish(exportData({ ...source, ...place, include: 'root.**', overwrite, s3StorageClass: 'STANDARD_IA' }));
      const Key = `${place.folder.split('/').at(-1)}/1.csv`;
      expect((await direct.headObject({ Bucket: bucket, Key })).StorageClass).toBe('STANDARD_IA');
      expect((await finish(verifyBackup(place))).points).toBe(2);
      await finish(importData({ ...target, ...place }));
      expect(await contentsOf(to)).toEqual(await contentsOf(from));
    });
  });

  describe('S3', () => {
    test('data gets the storage class and keeps it when moved, and every object is encrypted', async () => {
      const prefix = randomUUID();
      const store = await newStore(`s3://${bucket}/${prefix}`, { s3StorageClass: 'STANDARD_IA', s3Sse: 'AES256' });
      const large = noise(9 * MIB);
      await writeFile(store, 'large', large);
      for (const name of ['small', 'moving']) await writeFile(store, name, noise(10));
      await store.move('moving', 'moved');
      await store.put('note', noise(10));
      await store.putIfAbsent('lock', noise(10));
      const found: Record<string, unknown> = {};
      for (const name of await namesIn(store)) {
        const head = await direct.headObject({ Bucket: bucket, Key: `${prefix}/${name}` });
        found[name] = `${head.StorageClass ?? 'STANDARD'} ${head.ServerSideEncryption}`;
      }
      const [data, other] = ['STANDARD_IA AES256', 'STANDARD AES256'];
      expect(found).toEqual({ large: data, small: data, moved: data, note: other, lock: other });
      expect(digestOf(await readAll(store, 'large'))).toBe(digestOf(large));
    });

    test('a KMS key is named to the server, and a class that the server lacks is blamed on the flag', async () => {
      const seen: IncomingMessage['headers'][] = [];
      const { host, port } = await serve((incoming, outgoing) => {
        seen.push(incoming.headers);
        refuse(outgoing, 400, 'InvalidStorageClass');
      });
      const options = { s3Endpoint: `http://${host}:${port}`, s3SseKey: 'alias/backups', s3StorageClass: 'TEPID' };
      await expect(writeFile(await newStore(`s3://${bucket}/a`, options), 'a', noise(10))).rejects.toMatchObject({
        code: 'USAGE',
        hint: expect.stringContaining('--s3-storage-class'),
      });
      expect(seen).toMatchObject([
        { 'x-amz-server-side-encryption': 'aws:kms', 'x-amz-server-side-encryption-aws-kms-key-id': 'alias/backups' },
      ]);
    });

    test('in a versioned bucket, each file is one version, and each deletion one marker', async () => {
      const Bucket = `${bucket}-versioned`;
      await direct.createBucket({ Bucket });
      await direct.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
      const store = await newStore(`s3://${Bucket}/r`);
      await writeFile(store, 'large', noise(9 * MIB));
      await writeFile(store, 'small', noise(10));
      await store.put('note', noise(10));
      await (await store.create('killed')).write(noise(8 * MIB + 1));
      expect(await readAll(store, 'large', { start: 5, end: 9 })).toHaveLength(4);
      expect(await namesIn(store)).toEqual(['killed', 'large', 'note', 'small']);
      for (const name of ['killed', 'note']) await store.delete(name);

      const { Versions = [], DeleteMarkers = [] } = await direct.listObjectVersions({ Bucket, Prefix: 'r/' });
      expect(Versions.map(({ Key }) => Key).sort()).toEqual(['r/large', 'r/note', 'r/small']);
      expect(DeleteMarkers.map(({ Key }) => Key)).toEqual(['r/note']);
      expect((await direct.listMultipartUploads({ Bucket })).Uploads ?? []).toEqual([]);
    });
  });
}
