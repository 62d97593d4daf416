import { beforeAll, describe, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { convertBackup, exportData, type ExportOptions, verifyBackup } from '@tool/backup-core';
import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { until } from '../scale/support.js';
import { withGate } from '../schema-changes/support.js';
import { BIN, command, loginFlags, startCommand } from '../support/command.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import { erase, open, run, write } from '../support/iotdb.js';
import { source, target } from '../support/servers.js';
import {
  CHOICE,
  CHOICE_FLAGS,
  crashAt,
  expectSameBackup,
  expectStopped,
  filesOf,
  finish,
  KILLS,
  loadPlant,
  loginOf,
  LONG_ROWS,
  namesIn,
  newFolder,
  sample,
  seeded,
  type Signal,
  WHOLE,
} from './support.js';

const FORMATS = ['SQL', 'PARQUET', 'TSFILE', 'CSV', 'GZIP', 'AVRO'];
/** A time and a double. */
const BYTES_A_LONG_ROW = 16;

let server: Server;
let proxy: FaultProxy;
const unbroken: Record<string, { folder: string; bytes: number }> = {};

const flags = (folder: string, ...more: string[]) => [
  'export',
  ...loginFlags(loginOf(proxy)),
  ...CHOICE_FLAGS,
  '-f',
  folder,
  ...more,
];

/** Gives the summary, and how many bytes the server sent. */
async function exportTo(folder: string, options: Partial<ExportOptions> = {}) {
  const before = proxy.bytes.down;
  const summary = await finish(exportData({ ...loginOf(proxy), ...CHOICE, folder, ...options }));
  return { ...summary, fetched: proxy.bytes.down - before };
}

async function expectResumes(folder: string, format: string, options: Partial<ExportOptions> = {}) {
  const summary = await exportTo(folder, { format, resume: true, ...options });
  expect(summary).toMatchObject(WHOLE);
  await expectSameBackup(folder, unbroken[format].folder);
  return summary.fetched / unbroken[format].bytes;
}

beforeAll(async () => {
  server = await open(source);
  await erase(server);
  await loadPlant(server);
  proxy = await startFaultProxy(source);
  for (const format of FORMATS) {
    const folder = newFolder();
    unbroken[format] = { folder, bytes: (await exportTo(folder, { format })).fetched };
  }
  await finish(verifyBackup({ ...loginOf(source), folder: unbroken.CSV.folder }));
});

test.each(sample(3, FORMATS))(
  '%s: an export that is killed at random moments ends as an unbroken one',
  async (format) => {
    const random = seeded(format);
    for (let left = KILLS; left > 0;) {
      const folder = newFolder();
      // A resumed run is killed too. Together they stay short of the end.
      for (let room = 0.95 * unbroken[format].bytes, runs = 0; runs < 2 && left > 0; runs++, left--) {
        const signal: Signal = random() < 0.6 ? 'SIGKILL' : 'SIGINT';
        const afterBytes = Math.floor(random() * room);
        room = (room - afterBytes) * 0.8;
        const { child, ended } = startCommand(flags(folder, '-c', format, '--resume', '--max-rate', '150000'));
        // Nothing arrives after the stall, so the next run has enough left to fetch whenever the kill lands.
        const onStrike = () => {
          proxy.stallAll();
          setTimeout(() => child.kill(signal), random() * 900);
        };
        proxy.inject({ kind: 'stall', afterBytes, onStrike });
        expectStopped(child, await ended, signal);
        proxy.heal();
      }
      await expectResumes(folder, format);
    }
  },
);

describe('a kill in each phase', () => {
  test.each([
    ['before the lock', /create .*LOCK/, 'GZIP', 2],
    ['before the marker', /rename .*IN_PROGRESS/, 'GZIP', 2],
    ['at the first file', /create .*\.gz\.bin/, 'GZIP', 2],
    ['in the manifest', /create .*STRUCTURE/, 'GZIP', 2],
    ['while tidying up', /delete .*IN_PROGRESS$/, 'GZIP', 0.1],
    ['after the end', /delete .*LOCK\.1$/, 'GZIP', 0.1],
  ])('%s', async (_, at, format, mostFetched) => {
    const folder = newFolder();
    await crashAt(at, flags(folder, '-c', format));
    expect(await expectResumes(folder, format)).toBeLessThan(mostFetched);
  });

  test('Ctrl-C is heeded within a TsFile', async () => {
    const folder = newFolder();
    await crashAt(/create .*\.tsfile/, flags(folder, '-c', 'tsfile'), { signal: 'SIGINT' });
    expect(await expectResumes(folder, 'TSFILE')).toBeLessThan(0.1);
  });

  test('among the TsFiles keeps those that are whole', async () => {
    const folder = newFolder();
    await crashAt(/create .*\.tsfile/, flags(folder, '-c', 'tsfile'), { passes: 1 });
    const first = join(
      folder,
      namesIn(folder).find((name) => /^[^/]*\.tsfile$/.test(name))!,
    );
    const { mtimeMs } = statSync(first);
    await expectResumes(folder, 'TSFILE');
    expect(statSync(first).mtimeMs).toBe(mtimeMs);
  });

  test.each([
    ['the new rows', /create .*replacement.*\.gz\.bin/, 20, 'CSV', 2],
    ['the deleting of old files', /delete .*\.csv/, 5, 'GZIP', 0.1],
    ['the moving of new files', /rename .*replacement.*\.gz\.bin/, 5, 'GZIP', 0.1],
    ['the last move', /rename .*replacement.backup\.manifest/, 0, 'GZIP', 0.1],
  ])('--overwrite, in %s, leaves a whole backup', async (_, at, passes, left, mostFetched) => {
    const folder = newFolder();
    cpSync(unbroken.CSV.folder, folder, { recursive: true });
    await crashAt(at, flags(folder, '-c', 'gzip', '--overwrite'), { passes });
    expect(await finish(convertBackup({ folder, format: left, to: newFolder() }))).toMatchObject(WHOLE);
    expect(await expectResumes(folder, 'GZIP', { overwrite: true })).toBeLessThan(mostFetched);
  });
});

const pagesOf = (folder: string) => namesIn(folder).filter((name) => /journal-\d+$/.test(name));

/** How far the journal says that the long device has come, from 0 to 1. */
function savedPartOfLong(folder: string) {
  const pages = existsSync(folder) ? pagesOf(folder).map((name) => readFileSync(join(folder, name), 'utf8')) : [];
  const times = pages.join('\n').matchAll(/"name":"root\.plant\.long".*"partial":\{"after":\["(\d+)"/g);
  return Math.max(0, ...Array.from(times, ([, time]) => Number(time) / 10 / LONG_ROWS));
}

/**
 * Kills an export twice in the long device, and gives that device's file. The server's answers stop short of the
 * device's end, so the journal has at least two pages, and the device is more than half done and never finished.
 */
async function killInLongDevice(folder: string, format: string, ...more: string[]) {
  for (const leastSaved of [0.1, 0.55]) {
    const rowsToSend = (leastSaved + 0.4 - savedPartOfLong(folder)) * LONG_ROWS;
    proxy.inject({ kind: 'stall', afterBytes: Math.round(rowsToSend * BYTES_A_LONG_ROW) });
    const { child, ended } = startCommand(flags(folder, '-c', format, '--resume', '--parallel', '1', ...more));
    const strikes = proxy.strikes;
    await until(() => child.exitCode !== null || (proxy.strikes > strikes && savedPartOfLong(folder) >= leastSaved));
    child.kill('SIGKILL');
    expectStopped(child, await ended, 'SIGKILL');
  }
  const files = namesIn(folder).map((name) => join(folder, name));
  return files.sort((left, right) => statSync(right).size - statSync(left).size)[0];
}

test.each(sample(1, ['AVRO', 'CSV', 'SQL', 'GZIP', 'TSFILE']))(
  '%s: a resumed export goes on within a long device',
  async (format) => {
    const folder = newFolder();
    await killInLongDevice(folder, format);
    expect(await expectResumes(folder, format)).toBeLessThan(0.75);
  },
);

describe('an unfinished backup', () => {
  let killed: string;
  let longFile: string;
  const copy = () => {
    const folder = newFolder();
    cpSync(killed, folder, { recursive: true });
    return folder;
  };

  beforeAll(async () => {
    killed = newFolder();
    longFile = (await killInLongDevice(killed, 'CSV')).slice(killed.length);
    expect(pagesOf(killed).length).toBeGreaterThan(1);
  });

  test('is finished with little repeated', async () => {
    expect(await expectResumes(copy(), 'CSV')).toBeLessThan(0.75);
  });

  test('is finished after a power cut that spoilt any of its files', async () => {
    const random = seeded('power');
    for (let round = 0; round < 2 + KILLS; round++) {
      const folder = copy();
      for (const name of namesIn(folder).filter((each) => each !== 'BACKUP_IN_PROGRESS')) {
        const [file, luck] = [join(folder, name), random()];
        const { size } = statSync(file);
        if (luck < 0.12) rmSync(file);
        else if (luck < 0.24) truncateSync(file, Math.floor(random() * size));
        else if (luck < 0.36) writeFileSync(file, Buffer.alloc(size));
      }
      await expectResumes(folder, 'CSV');
    }
  });

  test('is finished without its first journal page, or with junk after the rows that were safe', async () => {
    const [first, second] = [copy(), copy()];
    rmSync(join(first, pagesOf(first)[0]));
    await expectResumes(first, 'CSV');
    writeFileSync(second + longFile, Buffer.alloc(5000), { flag: 'a' });
    expect(await expectResumes(second, 'CSV')).toBeLessThan(0.75);
  });

  test('is refused, untouched, to another job, to another source and without --resume', async () => {
    const folder = copy();
    const before = filesOf(folder);
    const other = await open(target);
    await erase(other);
    await write(other, 'root.plant.long', { level: 'DOUBLE' }, [[1n, 1]]);
    await run(other, 'table: create database works');
    await expect(exportTo(folder)).rejects.toThrow(/unfinished backup/);
    for (const change of [{ format: 'SQL' }, { where: 'time > 5' }, { include: ['root.plant.long'] }, loginOf(target)])
      await expect(exportTo(folder, { resume: true, ...change })).rejects.toThrow(/another job or source/);
    expect(filesOf(folder)).toEqual(before);
  });

  test('keeps nothing of a half-written device that is no longer there', async () => {
    const folder = copy();
    const kept = await server.list('select level from root.plant.long');
    await run(server, 'delete timeseries root.plant.long.level');
    try {
      await exportTo(folder, { resume: true });
      expect(await finish(verifyBackup({ ...loginOf(source), folder }))).toMatchObject({ notes: [] });
      expect(namesIn(folder)).not.toContain(longFile.slice(1));
    } finally {
      const rows = kept.map((row, index): [bigint, number] => [BigInt(index * 10), Object.values(row)[0] as number]);
      await write(server, 'root.plant.long', { level: 'DOUBLE' }, rows);
    }
  });
});

test('a second writer is refused, and the first goes on', async () => {
  const folder = newFolder();
  const { login, close } = await withGate(source);
  const reading = close((request) => request.includes('select ') && existsSync(join(folder, 'BACKUP_IN_PROGRESS')));
  const { ended } = startCommand(['export', ...loginFlags(login), ...CHOICE_FLAGS, '-f', folder]);
  await Promise.race([ended, reading.reached]);
  for (const options of [{}, { resume: true }, { overwrite: true }])
    await expect(exportTo(folder, options)).rejects.toThrow(/another job is writing/);
  reading.open();
  expect(await ended).toMatchObject({ code: 0 });
  await expectSameBackup(folder, unbroken.CSV.folder);
});

test.each(sample(1, ['CSV', 'TSFILE']))('%s: a disk that takes no more is one line and exit code 6', async (format) => {
  const folder = newFolder();
  const limited = ['-c', 'ulimit -f 1024; exec "$@"', 'sh', join(BIN, 'iotdb-backup')];
  const direct = flags(folder, '-c', format).map((flag) => (flag === String(proxy.port) ? String(source.port) : flag));
  const { status, stderr } = spawnSync('sh', [...limited, ...direct], { encoding: 'utf8' });
  expect(stderr.split('\n').filter((line) => /error/i.test(line))).toEqual([expect.stringMatching(/cannot write/)]);
  expect(stderr).toContain('--resume');
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(status).toBe(6);
  await expectResumes(folder, format);
});

test('now() means in a resumed export what it meant at first', async () => {
  const folder = newFolder();
  await crashAt(/create .*\.csv/, flags(folder, '-w', 'time < now()'));
  const { selection } = JSON.parse(readFileSync(join(folder, 'BACKUP_IN_PROGRESS'), 'utf8'));
  const late = selection.resolved.nowMs + 1;
  await run(server, `insert into root.plant.long(time, level) values (${late}, 1)`);
  try {
    await sleep(5);
    await expectResumes(folder, 'CSV', { where: 'time < now()' });
  } finally {
    await run(server, `delete from root.plant.long.level where time = ${late}`);
  }
});

test('a killed incremental ends as an unbroken one', async () => {
  const since = unbroken.GZIP.folder;
  const [whole, folder] = ['whole', 'killed'].map((name) => join(since, '..', name));
  for (const time of [5, 700_005, 1_900_005])
    await run(server, `insert into root.plant.long(time, level) values (${time}, 1)`);
  const { unchangedPoints } = await exportTo(whole, { format: 'GZIP', since });
  await killInLongDevice(folder, 'GZIP', '--since', since);
  const resumed = await exportTo(folder, { format: 'GZIP', since, resume: true });
  expect(resumed).toMatchObject({ points: WHOLE.points + 3, unchangedPoints });
  expect(resumed.fetched).toBeLessThan(0.75 * unbroken.GZIP.bytes);
  await expectSameBackup(folder, whole);
  expect(await command('verify', '-f', folder, ...loginFlags(source))).toMatchObject({ code: 0 });
});
