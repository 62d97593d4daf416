import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { convertBackup } from '@tool/backup-core';
import { backUp } from '../../packages/backup-core/test/support/exports.js';
import { finish, newFolder } from '../resilience/support.js';
import { succeed } from '../support/command.js';

const LIBRARY = new URL('../../packages/backup-core/dist/index.js', import.meta.url).href;
const [DEVICES, SERIES, ROWS] = [4, 10, 260_000];
const folder = newFolder();

beforeAll(async () => {
  const times = BigInt64Array.from({ length: ROWS }, (_, row) => BigInt(row));
  const values = Int32Array.from({ length: ROWS }, (_, row) => (row * 7919) % 1000);
  const columns = Array.from({ length: SERIES }, (_, at) => ({ name: `s${at}`, type: 'INT32' as const }));
  const batches = Array.from({ length: DEVICES }, (_, at) => ({
    entity: { kind: 'device' as const, name: `root.a.d${at}`, aligned: false, columns },
    times,
    columns: columns.map(({ type }) => ({ type, values })),
  }));
  await backUp(batches, { folder, format: 'LZ4' }, { pageRows: 16_384 });
});

const dataIn = (place: string) =>
  readdirSync(place)
    .filter((name) => name.endsWith('.bin'))
    .map((name) => readFileSync(join(place, name)).toString('base64'));

test('a large job of the command gives the same bytes as one in a single thread', async () => {
  const [threaded, single] = [newFolder(), newFolder()];
  await succeed('convert', '-f', folder, '--to', threaded, '-c', 'gzip');
  // Here the library runs from its source, which no thread can load.
  await finish(convertBackup({ folder, to: single, format: 'GZIP' }));
  expect(dataIn(threaded)).toHaveLength(DEVICES);
  expect(dataIn(threaded)).toEqual(dataIn(single));
});

test('the library gives work to threads, which do not keep its host from ending', () => {
  const script = `
    import { verifyBackup } from '${LIBRARY}';
    let sent = 0;
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (...given) { sent++; return postMessage.apply(this, given); };
    await verifyBackup({ folder: process.argv[1] }).forEach(() => {});
    process.on('exit', () => console.log(sent));`;
  const ended = spawnSync(process.execPath, ['--input-type=module', '-e', script, folder], {
    encoding: 'utf8',
    timeout: 100_000,
  });
  expect(ended).toMatchObject({ status: 0, stderr: '' });
  expect(Number(ended.stdout) > 0).toBe(availableParallelism() > 1);
});

test('two threads, which collect their own garbage, give the same bytes', async () => {
  const script = `
    import os from 'node:os';
    import { syncBuiltinESMExports } from 'node:module';
    import { runInNewContext } from 'node:vm';
    os.availableParallelism = () => 8;
    syncBuiltinESMExports();
    const { convertBackup } = await import('${LIBRARY}');
    await convertBackup({ folder: process.argv[1], to: process.argv[2], format: 'LZ4' }).forEach(() => {});
    console.log(runInNewContext('typeof gc'));`;
  const converted = newFolder();
  const ended = spawnSync(process.execPath, ['--input-type=module', '-e', script, folder, converted], {
    encoding: 'utf8',
    timeout: 100_000,
  });
  // Only a thread that has passed its limit makes that function appear.
  expect(ended).toMatchObject({ status: 0, stderr: '', stdout: 'function\n' });
  expect(dataIn(converted)).toEqual(dataIn(folder));
});
