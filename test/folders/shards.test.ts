import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exportData, type ExportOptions, runWorker, verifyBackup } from '@tool/backup-core';
import { HOUR, letPass } from '../../packages/backup-core/test/support/clock.js';
import { s3Store } from '../../packages/backup-core/src/stores/s3/s3-store.js';
import { finish } from '../resilience/support.js';
import { afterThisFile } from '../support/clean-up.js';
import { erase, open, run } from '../support/iotdb.js';
import { source, startS3, startValkey, tempFolder } from '../support/servers.js';

const server = await open(source);
const home = tempFolder();
const take = (options: ExportOptions) => finish(exportData({ ...source, include: 'root.plant.*', ...options }));
const inShards = (count: number, options: ExportOptions) =>
  Promise.all(Array.from({ length: count }, (_, at) => take({ ...options, shard: `${at + 1}/${count}` })));
const expectCurrent = async (folder: ExportOptions['folder'], notes: unknown[] = []) =>
  expect(await finish(verifyBackup({ folder }))).toMatchObject({ devices: 6, points: 6, notes });

beforeAll(async () => {
  await erase(server);
  await run(server, ...[1, 2, 3, 4, 5, 6].map((at) => `insert into root.plant.d${at}(time, v) values (1, ${at})`));
});
afterAll(() => erase(server));

test('shards agree on now(), whether they start together or later', async () => {
  const job = { folder: join(home, 'now'), where: 'time < now()' };
  const first = take({ ...job, shard: '1/3' });
  letPass(1000);
  await Promise.all([first, take({ ...job, shard: '2/3' })]);
  letPass(HOUR);
  await take({ ...job, shard: '3/3' });
  const manifests = [1, 2, 3].map((at) =>
    readFileSync(join(job.folder, `shard-${at}-of-3`, 'backup.manifest'), 'utf8'),
  );
  expect(new Set(manifests.map((text) => /"nowMs":(\d+)/.exec(text)![1])).size).toBe(1);
  await expectCurrent(job.folder, [expect.stringContaining('may be of different exports')]);
});

test('shards of the first release stand until new ones are whole', async () => {
  const folder = join(home, 'released');
  cpSync(fileURLToPath(new URL('../released/format-1/shards', import.meta.url)), folder, { recursive: true });
  const { points } = await finish(verifyBackup({ folder }));
  await take({ folder, shard: '1/2', overwrite: true });
  expect(await finish(verifyBackup({ folder }))).toMatchObject({ points });
  await take({ folder, shard: '2/2', overwrite: true });
  await expectCurrent(folder);
});

test('in S3, shards replace each other, and a distant child is spared', async () => {
  const { endpoint, region, credentials, bucket } = await startS3();
  const root = await s3Store(`s3://${bucket}/`, { s3Endpoint: endpoint, region, credentials });
  afterThisFile(() => root.close?.());
  const [sun, mon] = [root.at('2026/12/31'), root.at('2027/01/01')];
  await inShards(2, { folder: sun });
  await inShards(3, { folder: sun, overwrite: true });
  await expectCurrent(sun);
  await inShards(3, { folder: mon, since: sun });
  const replacing = () => take({ folder: sun, shard: '1/3', overwrite: true });
  await expect(replacing()).rejects.toThrow('builds on the backup');
  for await (const name of sun.list()) if (name.includes('BACKUP_CHILD')) await sun.delete(name);
  await expect(replacing()).rejects.toThrow('builds on the backup');
  await expectCurrent(mon);
});

test('workers keep the same rules for children and for --resume, and take turns with shards', async () => {
  const queue = (await startValkey()).url;
  const stopping = new AbortController();
  const working = finish(runWorker({ ...source, queue, folder: home, signal: stopping.signal }));
  afterThisFile(() => (stopping.abort(), working));
  const [sun, mon] = [join(home, 'full/sun'), join(home, 'a/b/c/d/e/mon')];
  const job = { queue, shards: 2, folder: sun };
  await inShards(2, { folder: sun });
  expect((await take({ ...job, overwrite: true })).finishedEarlier).toBeUndefined();
  expect(readdirSync(sun)).toHaveLength(4);
  await inShards(3, { folder: sun, overwrite: true });
  await take({ ...job, overwrite: true, resume: true });
  await expect(take({ ...job, overwrite: true, since: sun })).rejects.toThrow('or is that backup');
  await expectCurrent(sun);
  await take({ ...job, folder: mon, since: sun });
  await expect(take({ ...job, overwrite: true })).rejects.toThrow('builds on the backup');
  const { finishedEarlier } = await take({ ...job, resume: true });
  expect(finishedEarlier).toMatch(/^\d{4}-/);
  letPass(2 * HOUR);
  await expect(take({ ...job, resume: true })).rejects.toThrow(`was finished at ${finishedEarlier}`);
});
