import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { chmodSync, cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyData, exportData, importData, type ImportOptions, verifyBackup } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { loginFlags, startCommand } from '../support/command.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import { erase, lines, open, run } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import {
  CHOICE,
  CHOICE_FLAGS,
  clearPlant,
  crashAt,
  expectStopped,
  filesOf,
  finish,
  KILLS,
  loadPlant,
  loginOf,
  LONG_ROWS,
  namesIn,
  newFolder,
  plantOf,
  sample,
  seeded,
  type Signal,
  WHOLE,
} from './support.js';

const FORMATS = sample(2, ['GZIP', 'TSFILE', 'CSV', 'SQL', 'AVRO', 'PARQUET']);

let from: Server;
let to: Server;
let proxy: FaultProxy;
let expected: unknown;
/** What an unbroken import sends. */
let wholeBytes: number;
let status: string;
const backups: Record<string, string> = {};

const importFlags = (format: string, ...more: string[]) => [
  'import',
  ...loginFlags(loginOf(proxy)),
  ...['-f', backups[format], '--status', status, ...more],
];
const copyFlags = (...more: string[]) => [
  'copy',
  ...loginFlags(source),
  ...CHOICE_FLAGS,
  ...['--to-host', proxy.host, '--to-port', String(proxy.port), '--to-password', 'root', '--status', status, ...more],
];

const importing = (format: string, options: Partial<ImportOptions> = {}) =>
  importData({ ...loginOf(proxy), folder: backups[format], status, resume: true, ...options });
const copying = (options = {}) =>
  copyData({
    ...loginOf(source),
    ...CHOICE,
    ...{ toHost: proxy.host, toPort: proxy.port, toPassword: 'root', status, resume: true, ...options },
  });

/** Gives the part of an unbroken import's bytes that went to the server. */
async function expectFinishes(job: ReturnType<typeof importData>) {
  const before = proxy.bytes.up;
  expect(await finish(job)).toMatchObject(WHOLE);
  const part = (proxy.bytes.up - before) / wholeBytes;
  expect(await plantOf(to)).toEqual(expected);
  expect(namesIn(status)).toEqual([]);
  return part;
}

beforeAll(async () => {
  [from, to] = [await open(source), await open(target)];
  await Promise.all([erase(from), erase(to)]);
  await loadPlant(from);
  expected = await plantOf(from);
  proxy = await startFaultProxy(target);
  for (const format of FORMATS)
    await finish(exportData({ ...loginOf(source), ...CHOICE, format, folder: (backups[format] = newFolder()) }));
  await finish(importData({ ...loginOf(proxy), folder: backups.GZIP }));
  wholeBytes = proxy.bytes.up;
});

beforeEach(async () => {
  status = newFolder();
  await clearPlant(to);
});

test.each(sample(2, ['copy', ...FORMATS]))(
  '%s: a restore that is killed at random moments ends whole',
  async (format) => {
    const random = seeded(`import ${format}`);
    for (let left = KILLS; left > 0;) {
      // Every other time from nothing, so that kills also fall among the databases.
      if (left % 4 === 0) await erase(to);
      else if (left < KILLS) await clearPlant(to);
      for (let runs = 0; runs < 2 && left > 0; runs++, left--) {
        const signal: Signal = random() < 0.6 ? 'SIGKILL' : 'SIGINT';
        // The schema takes few bytes, so small offsets get more than their part.
        const afterBytes = Math.floor(random() ** 3 * 0.45 * wholeBytes);
        const { child, ended } = startCommand(
          format === 'copy' ? copyFlags('--resume') : importFlags(format, '--resume'),
        );
        proxy.inject({ kind: 'stall', direction: 'up', afterBytes, onStrike: () => child.kill(signal) });
        expectStopped(child, await ended, signal);
      }
      await expectFinishes(format === 'copy' ? copying() : importing(format));
    }
    if (format !== 'copy') await finish(verifyBackup({ ...loginOf(target), folder: backups[format] }));
  },
);

test.each(
  sample(1, [
    ['before the checkpoint', /rename .*checkpoint\.json/],
    ['after the end', /delete .*LOCK\.1$/],
  ] as const),
)('a kill %s', async (_, at) => {
  await crashAt(at, importFlags('GZIP'));
  await expectFinishes(importing('GZIP'));
});

test.each(sample(1, ['import', 'copy']))(
  '%s: a kill late in a long device, past a dropped connection, costs no second sending',
  async (job) => {
    const strikes = proxy.strikes;
    const resumed = (options = {}) => (job === 'copy' ? copying(options) : importing('GZIP', options));
    const { child, ended } = startCommand(
      job === 'copy' ? copyFlags('--parallel', '1') : importFlags('GZIP', '--parallel', '1'),
    );
    proxy.inject({ kind: 'cut', direction: 'up', afterBytes: 300_000 });
    const afterBytes = Math.round(0.85 * wholeBytes);
    proxy.inject({ kind: 'stall', direction: 'up', afterBytes, onStrike: () => child.kill('SIGKILL') });
    expectStopped(child, await ended, 'SIGKILL');
    expect(proxy.strikes).toBe(strikes + 2);
    for (const other of [importing('TSFILE'), resumed({ where: 'time > 5' }), importing('GZIP', loginOf(source))])
      await expect(finish(other)).rejects.toThrow(/checkpoint of another job or target/);
    expect(await expectFinishes(resumed())).toBeLessThan(0.7);
  },
);

test('import writes nothing into the backup, which may be read-only', async () => {
  const folder = newFolder();
  cpSync(backups.GZIP, folder, { recursive: true });
  const before = filesOf(folder);
  chmodSync(folder, 0o500);
  const flags = ['import', ...loginFlags(target), '-f', folder];
  await crashAt(/delete .*checkpoint\.json$/, flags);
  expect(filesOf(folder)).toEqual(before);
  expect(await startCommand([...flags, '--resume']).ended).toMatchObject({ code: 0 });
  expect(await plantOf(to)).toEqual(expected);
  chmodSync(folder, 0o700);
});

test('now() means in a resumed copy what it meant at first', async () => {
  await crashAt(/delete .*checkpoint\.json$/, copyFlags('-w', 'time < now()'));
  await run(from, `insert into root.plant.long(time, level) values (${Date.now()}, 1)`);
  await sleep(5);
  await expectFinishes(copying({ where: 'time < now()' }));
  expect(await lines(from, 'select count(level) from root.plant.long')).toEqual([String(LONG_ROWS + 1)]);
});
