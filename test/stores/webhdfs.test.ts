import { beforeAll, describe, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { Lock } from '../../packages/backup-core/src/repository/lock/lock.js';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import type { LinkOptions } from '../../packages/backup-core/src/stores/remote/link.js';
import { readAll, type Store } from '../../packages/backup-core/src/stores/store.js';
import { webHdfsStore } from '../../packages/backup-core/src/stores/webhdfs/webhdfs-store.js';
import { until } from '../scale/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand } from '../support/command.js';
import { erase, open as openServer, run } from '../support/iotdb.js';
import { startFaultProxy, type FaultProxy } from '../support/fault-proxy.js';
import { source, startHdfs } from '../support/servers.js';
import { describeStore, namesIn, textOf } from './conformance.js';
import { forward, serve } from './http-proxy.js';
import { describeJobs } from './jobs.js';
import { describeFaults } from './remote-faults.js';

const hdfs = await startHdfs({
  // With so short a page, every listing of the suite has several.
  'dfs.ls.limit': 2,
  // By default, closing a file waits 400 ms whenever the DataNode's report of its last block is a moment late.
  'dfs.client.block.write.locateFollowingBlock.initial.delay.ms': 10,
  'dfs.client.block.write.locateFollowingBlock.retries': 15,
});
/** Deep enough that --overwrite does not look through every other test's folder for children. */
const newPath = () => `/${randomUUID()}/of/one/backup`;

async function open(url: string) {
  const store = await openStore(url);
  afterThisFile(() => store.close?.());
  return store;
}

/** The NameNode, with its redirects bent towards a proxy before the DataNode. */
function nameNodeRedirectingTo(data: FaultProxy) {
  return serve(({ method, url: path }, outgoing) => {
    request({ host: hdfs.host, port: hdfs.port, method, path }, (answer) => {
      const { headers, statusCode = 0 } = answer;
      if (headers.location) headers.location = headers.location.replace(/\/\/[^/]+/, `//${data.host}:${data.port}`);
      answer.pipe(outgoing.writeHead(statusCode, headers));
    }).end();
  });
}

describeStore('HDFS', () => open(hdfs.url + newPath()));

describeStore('HDFS through HttpFS', () => open(hdfs.gatewayUrl + newPath()));

describeFaults('HDFS', async (options: LinkOptions) => {
  const data = await startFaultProxy({ host: hdfs.host, port: hdfs.dataPort });
  const control = await startFaultProxy(await nameNodeRedirectingTo(data));
  const url = `webhdfs://${hdfs.user}@${control.host}:${control.port}${newPath()}`;
  const store = webHdfsStore(url, options);
  afterThisFile(() => store.close?.());
  return { store, control, data };
});

const jobsUrl = hdfs.url + newPath();
describeJobs('HDFS', { store: await open(jobsUrl), url: jobsUrl, isEncrypted: false, partBytes: 50_000 });

describe('HDFS', () => {
  test('a backup is private to its owner', async () => {
    const path = newPath();
    await (await open(hdfs.url + path)).put('file', Buffer.from('private'));
    const stranger = await open(`webhdfs://stranger@${hdfs.host}:${hdfs.port}${path}`);
    await expect(namesIn(stranger)).rejects.toMatchObject({ code: 'ACCESS' });
    await expect(readAll(stranger, 'file')).rejects.toMatchObject({ code: 'ACCESS' });
    await expect(stranger.put('other', Buffer.alloc(1))).rejects.toMatchObject({ code: 'ACCESS' });
  });

  test.each(['url', 'gatewayUrl'] as const)('no empty subfolder stays (%s)', async (address) => {
    const store = await open(hdfs[address] + newPath());
    for (const name of ['a/b/c', 'd/e']) await store.put(name, Buffer.alloc(1));
    await store.delete('a/b/c');
    await store.move('d/e', 'e');
    expect(await store.folders()).toEqual([]);
  });

  test('a file is forced to the disk of the DataNode', async () => {
    const syncs = async () => {
      const metrics = `http://${hdfs.host}:${hdfs.dataPort}/jmx?qry=Hadoop:service=DataNode,name=DataNodeActivity*`;
      return Number(/"FsyncCount" : (\d+)/.exec(await (await fetch(metrics)).text())![1]);
    };
    const before = await syncs();
    await (await open(hdfs.url + newPath())).put('file', Buffer.alloc(1));
    await until(async () => (await syncs()) > before);
  }, 30_000);

  test.each([
    ['MKDIRS', 'make the folder', (store: Store) => store.put('other', Buffer.alloc(1))],
    ['DELETE', 'delete', (store: Store) => store.delete('file')],
    ['RENAME', 'rename', (store: Store) => store.move('file', 'other')],
    ['RENAME', 'create', (store: Store) => store.putIfAbsent('other', Buffer.alloc(1))],
  ])('a %s that is answered with false is a failure to %s', async (op, verb, change) => {
    const path = newPath();
    await (await open(hdfs.url + path)).put('file', Buffer.from('kept'));
    const { host, port } = await serve((incoming, outgoing) =>
      incoming.url!.includes(`op=${op}`) ? outgoing.end('{"boolean":false}') : forward(hdfs, incoming, outgoing),
    );
    const store = await open(`webhdfs://${hdfs.user}@${host}:${port}${path}`);
    await expect(change(store)).rejects.toMatchObject({ code: 'STORAGE', message: expect.stringContaining(verb) });
    expect(await textOf(store, 'file')).toBe('kept');
  });

  test('a read that ends early, and in good order, goes on', async () => {
    const path = newPath();
    await (await open(hdfs.url + path)).put('file', Buffer.from('first, second'));
    const { host, port } = await serve((incoming, outgoing) => {
      if (!/op=OPEN.*offset=0/.test(incoming.url!)) return forward(hdfs, incoming, outgoing);
      outgoing.write('first');
      outgoing.end();
    });
    expect(await textOf(await open(`webhdfs://${hdfs.user}@${host}:${port}${path}`), 'file')).toBe('first, second');
  });

  test("a lock's beat goes on through HttpFS", async () => {
    const store = await open(hdfs.gatewayUrl + newPath());
    const lock = await Lock.take(store, [], { lapseMs: 1200 });
    await until(async () => /"count":[3-9]/.test(await textOf(store, 'BACKUP_LOCK.1.beat').catch(() => '')));
    await lock.check();
    await lock.release();
    expect(await namesIn(store)).toEqual([]);
  });

  describe('with the command', () => {
    const job = (args: string[], env = {}) => startCommand([...args, ...loginFlags(source)], { env }).ended;
    beforeAll(async () => {
      const from = await openServer(source);
      await erase(from);
      await run(from, 'insert into root.plant.d(time, s) values (1, 1)');
    });

    test('--overwrite replaces a backup through HttpFS', async () => {
      const folder = hdfs.gatewayUrl + newPath();
      const exporting = ['export', '-f', folder, '-i', 'root.plant.**'];
      expect(await job(exporting)).toMatchObject({ code: 0 });
      await run(await openServer(source), 'insert into root.plant.d(time, s) values (2, 2)');
      expect(await job([...exporting, '--overwrite'])).toMatchObject({ code: 0 });
      expect(await (await open(folder)).folders()).toEqual([]);
      expect(await job(['verify', '-f', folder])).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('2 points'),
      });
    });

    test('an --overwrite that lost HttpFS between deleting the old manifest and moving the new one is resumed', async () => {
      const gateway = { host: hdfs.host, port: Number(new URL(hdfs.gatewayUrl).port) };
      let isBroken = false;
      const { host, port } = await serve((incoming, outgoing) => {
        if (isBroken) return outgoing.writeHead(401).end();
        isBroken = /backup\/backup\.manifest\?op=DELETE/.test(incoming.url!);
        forward(gateway, incoming, outgoing);
      });
      const path = newPath();
      const exporting = (url: string, ...flags: string[]) =>
        job(['export', '-f', url + path, '-i', 'root.plant.**', ...flags]);
      expect(await exporting(hdfs.gatewayUrl)).toMatchObject({ code: 0 });
      expect(await exporting(`webhdfs://${hdfs.user}@${host}:${port}`, '--overwrite')).toMatchObject({ code: 3 });
      const store = await open(hdfs.gatewayUrl + path);
      expect(await store.size('backup.manifest')).toBeUndefined();
      expect(await job(['verify', '-f', hdfs.gatewayUrl + path])).toMatchObject({ code: 0 });
      expect(await exporting(hdfs.gatewayUrl, '--overwrite', '--resume')).toMatchObject({ code: 0 });
      expect([await store.folders(), await store.size('backup.manifest')]).toEqual([[], expect.any(Number)]);
    });

    test('swebhdfs:// uses TLS, and trusts only a known issuer', async () => {
      const folder = hdfs.secureUrl + newPath();
      const exporting = ['export', '-f', folder, '-i', 'root.plant.**'];
      expect(await job(exporting)).toMatchObject({ code: 2, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
      const trusting = { NODE_EXTRA_CA_CERTS: hdfs.certificate };
      expect(await job(exporting, trusting)).toMatchObject({ code: 0 });
      expect(await job(['verify', '-f', folder], trusting)).toMatchObject({ code: 0 });
    });
  });

  test('a file in place of the folder is refused', async () => {
    const store = await open(hdfs.url + newPath());
    await store.put('file', Buffer.alloc(1));
    await expect(namesIn(store.at('file'))).rejects.toMatchObject({ code: 'USAGE' });
  });

  test.each([
    [404, '<html>no such page</html>'],
    [200, '<html>welcome</html>'],
    [200, '{}'],
    [200, ''],
  ])('another web server, which answers %i %j, is not taken for HDFS', async (status, body) => {
    const { host, port } = await serve((_, outgoing) => outgoing.writeHead(status).end(body));
    const store = await open(`webhdfs://${host}:${port}/backup`);
    await expect(namesIn(store)).rejects.toMatchObject({ code: 'USAGE' });
    await expect(store.size('file')).rejects.toMatchObject({ code: 'USAGE' });
    await expect(store.put('file', Buffer.alloc(1))).rejects.toMatchObject({ code: 'USAGE' });
  });

  test('a password in the URL is refused, and not repeated', async () => {
    await expect(open(`webhdfs://me:hunter2@${hdfs.host}:${hdfs.port}/a`)).rejects.toMatchObject({
      code: 'USAGE',
      message: expect.not.stringContaining('hunter2'),
    });
  });
});
