import { describe, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import type { LinkOptions } from '../../packages/backup-core/src/stores/remote/link.js';
import { readAll } from '../../packages/backup-core/src/stores/store.js';
import { webHdfsStore } from '../../packages/backup-core/src/stores/webhdfs/webhdfs-store.js';
import { afterThisFile } from '../support/clean-up.js';
import { startFaultProxy, type FaultProxy } from '../support/fault-proxy.js';
import { startHdfs } from '../support/servers.js';
import { describeStore, namesIn } from './conformance.js';
import { describeJobs } from './jobs.js';
import { describeFaults } from './remote-faults.js';

// With so short a page, every listing of the suite has several.
const hdfs = await startHdfs({ 'dfs.ls.limit': 2 });
const newPath = () => `/${randomUUID()}/backup`;

async function open(url: string) {
  const store = await openStore(url);
  afterThisFile(() => store.close?.());
  return store;
}

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, hdfs.host);
  await once(server, 'listening');
  afterThisFile(() => server.close().closeAllConnections());
  return { host: hdfs.host, port: (server.address() as AddressInfo).port };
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

describeFaults('HDFS', async (options: LinkOptions) => {
  const data = await startFaultProxy({ host: hdfs.host, port: hdfs.dataPort });
  const control = await startFaultProxy(await nameNodeRedirectingTo(data));
  const url = `webhdfs://${hdfs.user}@${control.host}:${control.port}${newPath()}`;
  return { store: webHdfsStore(url, options), control, data };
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

  test('no empty subfolder stays', async () => {
    const store = await open(hdfs.url + newPath());
    for (const name of ['a/b/c', 'd/e']) await store.put(name, Buffer.alloc(1));
    await store.delete('a/b/c');
    await store.move('d/e', 'e');
    expect(await store.folders()).toEqual([]);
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
