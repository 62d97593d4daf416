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

/** Runs a script in a process that counts eight cores, and so starts two threads. */
function withTwoThreads(script: string, ...args: string[]) {
  const start = `
    import os from 'node:os';
    import { syncBuiltinESMExports } from 'node:module';
    os.availableParallelism = () => 8;
    syncBuiltinESMExports();`;
  const options = { encoding: 'utf8', timeout: 100_000 } as const;
  return spawnSync(process.execPath, ['--input-type=module', '-e', start + script, ...args], options);
}

test('two threads give the same bytes', () => {
  const script = `
    const { convertBackup } = await import('${LIBRARY}');
    await convertBackup({ folder: process.argv[1], to: process.argv[2], format: 'LZ4' }).forEach(() => {});`;
  const converted = newFolder();
  expect(withTwoThreads(script, folder, converted)).toMatchObject({ status: 0, stderr: '' });
  expect(dataIn(converted)).toEqual(dataIn(folder));
});

test('one of two threads collects its garbage once it holds too many buffers, and still does its work', () => {
  // Only a thread that has passed its limit makes the function `gc` appear.
  const script = `
    const { runInNewContext } = await import('node:vm');
    const { setTimeout } = await import('node:timers/promises');
    const { Threads } = await import('${new URL('threads/threads.js', LIBRARY).href}');
    const { runHere } = await import('${new URL('threads/operations.js', LIBRARY).href}');
    const threads = new Threads();
    threads.start();
    while (!threads.hasRoom) await setTimeout(10);
    const entity = { kind: 'device', name: 'root.a.d', aligned: false, columns: [{ name: 's', type: 'INT32' }] };
    const batch = { entity, times: BigInt64Array.of(1n), columns: [{ type: 'INT32', values: Int32Array.of(7) }] };
    for (const unused of [new Uint8Array(1), new Uint8Array(48 << 20)]) {
      const operation = { name: 'encode', input: { format: 'LZ4', settings: { precision: 'ms' }, batch, unused } };
      const [there, here] = [await threads.run(operation), await runHere(operation)];
      console.log(runInNewContext('typeof gc'), Buffer.compare(there.bytes, here.bytes));
    }
    process.exit(0);`;
  expect(withTwoThreads(script)).toMatchObject({ status: 0, stderr: '', stdout: 'undefined 0\nfunction 0\n' });
});
