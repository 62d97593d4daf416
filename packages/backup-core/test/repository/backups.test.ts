import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lastValueFrom, toArray } from 'rxjs';
import { FORMAT_NAMES } from '../../src/formats/registry.js';
import {
  type Batch,
  columnOf,
  convertBackup,
  fromFolder,
  listBackup,
  localStore,
  mapBatches,
  toFolder,
  type ToFolderOptions,
  verifyBackup,
} from '../../src/index.js';
import { withChanges } from '../../src/stores/store.js';
import { anyBatchOf, anyDevice, plainBatch } from '../support/arbitraries.js';
import { filesIn, newFolder } from '../support/folders.js';
import { finish, fromBatches, into, ramp, range, rowsOf } from '../support/memory.js';

const backUp = (batches: Batch[], options: ToFolderOptions) => finish(fromBatches(batches).pipe(toFolder(options)));
const restored = (folder: string) => rowsOf(fromFolder({ folder }));
const verify = (folder: string) => finish(verifyBackup({ folder }));
const small = [ramp('root.a.d1', [1, 2, 3]), ramp('root.b.d2', [5, 6])];
const long = (changed = -1) => ramp('root.a.long', range(60_000, 1000), (time) => (time === changed ? -1 : time % 977));

describe.each(FORMAT_NAMES)('%s', (format) => {
  test('any devices come back exactly', async () => {
    const devices = fc.uniqueArray(
      anyDevice.chain((entity) => anyBatchOf(entity)),
      { minLength: 1, maxLength: 3, selector: ({ entity }) => entity.name },
    );
    await fc.assert(
      fc.asyncProperty(devices, fc.constantFrom(true, false, 'file' as const), async (batches, numbered) => {
        const folder = newFolder();
        await backUp(batches, { folder, format, numbered });
        expect(await restored(folder)).toEqual(batches.map(plainBatch));
        expect((await verify(folder)).warnings).toEqual([]);
      }),
      { seed: 5, numRuns: 6 },
    );
  });

  test('a flipped bit or a cut in any file is caught by verify, and import takes no changed value from it', async () => {
    const folder = newFolder();
    await backUp(small, { folder, format });
    for (const name of filesIn(folder)) {
      const whole = readFileSync(join(folder, name));
      const flipped = (at: number) => Buffer.from(whole).fill(whole[at] ^ (1 << (at % 8)), at, at + 1);
      const places = [0, whole.length >> 1, whole.length - 1];
      for (const bytes of [
        ...places.map(flipped),
        ...places.map((at) => whole.subarray(0, at)),
        Buffer.concat([whole, whole]),
      ]) {
        writeFileSync(join(folder, name), bytes);
        const batches: Batch[] = [];
        const fault = { code: 'DAMAGED', message: expect.stringContaining(name) };
        await expect(verify(folder)).rejects.toMatchObject(fault);
        const failure = await finish(fromFolder({ folder }).pipe(into(batches))).then(
          () => undefined,
          (error: unknown) => error,
        );
        expect(small.map(plainBatch)).toEqual(expect.arrayContaining(batches.map(plainBatch)));
        // Of a file that devices share, only their blocks are read.
        const isOutsideBlocks = name.endsWith('.tsfile') && batches.length === small.length;
        expect(failure ?? {}).toMatchObject(isOutsideBlocks ? {} : fault);
      }
      writeFileSync(join(folder, name), whole);
    }
  });
});

describe('file names', () => {
  const namesFor = async (numbered: boolean | 'file', ...paths: string[]) => {
    const folder = newFolder();
    await backUp(
      paths.map((path) => ramp(path, [1])),
      { folder, numbered },
    );
    expect(await restored(folder)).toHaveLength(paths.length);
    return filesIn(folder).filter((name) => name.endsWith('.csv'));
  };

  test('are lengthened only where they would clash', async () => {
    expect(await namesFor(false, 'root.x.a.d', 'root.x.b.d', 'root.y.b.d', 'root.x.e')).toEqual([
      'a.d.csv',
      'e.csv',
      'x.b.d.csv',
      'y.b.d.csv',
    ]);
    expect(await namesFor('file', 'root.x.e')).toEqual(['root.x.e.csv']);
  });

  test('are plain text on any system', async () => {
    expect(await namesFor(false, 'root.x.`../up`', 'root.x.`-rf`', 'root.x.con', 'root.x.设备')).toEqual([
      '%2Drf.csv',
      '%2E%2E%2Fup.csv',
      '%63on.csv',
      '设备.csv',
    ]);
    const awkward = await namesFor(
      false,
      'root.x.pump',
      'root.x.Pump',
      `root.x.${'长'.repeat(200)}`,
      `root.x.${'长'.repeat(201)}`,
    );
    expect(new Set(awkward.map((name) => name.toLowerCase())).size).toBe(4);
  });

  test('of TsFiles give the group and the partition, and far times get their own', async () => {
    const folder = newFolder();
    const batches = [ramp('root.a.d1', [-1500, 1, 999, 1000, 2e13]), ramp('root.a.d2', [5])];
    await backUp(batches, { folder, format: 'tsfile', groups: 3, partitionSeconds: 1 });
    const groupOf = (name: string) =>
      Math.abs([...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, 0) % 3);
    const [one, two] = batches.map(({ entity }) => groupOf(entity.name));
    expect(filesIn(folder).filter((name) => name.endsWith('.tsfile'))).toEqual(
      [`${one}--1`, `${one}-0`, `${one}-1`, `${one}-20000000000-future`, `${two}-0`]
        .map((stem) => `${stem}.tsfile`)
        .sort(),
    );
    expect(await restored(folder)).toEqual(batches.map(plainBatch));
  });
});

describe('the folder', () => {
  test('is private to its owner', async () => {
    const folder = newFolder();
    await backUp(small, { folder });
    expect(
      [folder, ...filesIn(folder).map((name) => join(folder, name))].map((path) => statSync(path).mode & 0o077),
    ).toEqual([0, 0, 0, 0, 0, 0]);
  });

  test('must be empty, and --overwrite takes nothing but a backup', async () => {
    const folder = newFolder();
    mkdirSync(folder);
    writeFileSync(join(folder, '1.csv'), 'mine');
    for (const overwrite of [false, true])
      await expect(backUp(small, { folder, overwrite })).rejects.toThrow('is not empty');
    expect(filesIn(folder)).toEqual(['1.csv']);
  });

  test('keeps its backup until the replacement is whole, and keeps what is not ours', async () => {
    const folder = newFolder();
    await backUp(small, { folder });
    writeFileSync(join(folder, 'notes.txt'), 'mine');
    await expect(backUp(small, { folder })).rejects.toThrow('already holds a backup');
    const failing = fromBatches([long()]).pipe(mapBatches(() => Promise.reject(new Error('halfway'))));
    await expect(finish(failing.pipe(toFolder({ folder, overwrite: true })))).rejects.toThrow('halfway');
    expect(await restored(folder)).toEqual(small.map(plainBatch));
    await backUp([small[1]], { folder, format: 'gzip', overwrite: true });
    expect(filesIn(folder)).toEqual([
      '1.gz.bin',
      'CATALOG_COMPRESS.CATALOG',
      'TIMESERIES_STRUCTURE.STRUCTURE',
      'backup.manifest',
      'notes.txt',
    ]);
    expect((await verify(folder)).warnings).toEqual([expect.stringContaining('notes.txt is stray')]);
  });

  test('is no backup while it is unfinished', async () => {
    const folder = newFolder();
    await expect(
      finish(
        fromBatches(small).pipe(
          mapBatches(() => Promise.reject(new Error('halfway'))),
          toFolder({ folder }),
        ),
      ),
    ).rejects.toThrow('halfway');
    await expect(restored(folder)).rejects.toThrow('unfinished backup');
  });

  test('verify names everything that is missing or damaged', async () => {
    const folder = newFolder();
    await backUp(small, { folder });
    rmSync(join(folder, '1.csv'));
    writeFileSync(join(folder, '2.csv'), readFileSync(join(folder, '2.csv'), 'utf8').replace('1.25', '1.26'));
    const warnings: string[] = [];
    await expect(
      verifyBackup({ folder }).forEach((event) => event.type === 'warning' && warnings.push(event.message)),
    ).rejects.toThrow('3 faults');
    expect(warnings.sort().join('\n')).toMatch(
      /1\.csv is missing\n.*2\.csv is damaged.*\n.*block at byte 18.*root\.b\.d2 from 1970-01-01T00:00:00\.005Z to 1970-01-01T00:00:00\.006Z/,
    );
  });
});

describe('a manifest with a right checksum', () => {
  async function forged(change: (text: string) => string) {
    const folder = newFolder();
    await backUp(small, { folder, format: 'gzip' });
    const file = join(folder, 'backup.manifest');
    const body = change(readFileSync(file, 'utf8').replace(/.*\n$/, ''));
    writeFileSync(file, `${body}${JSON.stringify({ sha256: createHash('sha256').update(body).digest('hex') })}\n`);
    return folder;
  }

  test.each([
    ['"name":"1.gz.bin"', '"name":"../1.gz.bin"', 'not inside its folder'],
    ['"name":"1.gz.bin"', '"name":"/1.gz.bin"', 'not inside its folder'],
    ['"name":"CATALOG', '"name":"a\\\\..\\\\CATALOG', 'not inside its folder'],
    ['"rows":3', '"rows":4000000000', 'past a limit'],
    ['"iotdbBackup":1', '"iotdbBackup":2', 'format version 2'],
  ])('is refused with %s changed to %s', async (from, to, message) => {
    await expect(restored(await forged((text) => text.replace(from, to)))).rejects.toMatchObject({
      code: 'DAMAGED',
      message: expect.stringContaining(message),
    });
  });

  test('gives rows or a typed error, whatever value is changed', async () => {
    const junk = fc.constantFrom('null', '-1', '1e99', '""', '"x"', '[]', '[null]', '{}', 'true');
    await fc.assert(
      fc.asyncProperty(fc.nat(), junk, async (place, value) => {
        const folder = await forged((text) => {
          const values = [...text.matchAll(/(?<=":)(?:"[^"]*"|\d+|false|\{\}|\[\[.*?\]\])/g)];
          const { index, 0: old } = values[place % values.length];
          return text.slice(0, index) + value + text.slice(index + old.length);
        });
        const outcome = await restored(folder).catch((error) => error);
        if (!Array.isArray(outcome)) expect(outcome).toMatchObject({ name: 'BackupError' });
      }),
      { seed: 6, numRuns: 150 },
    );
  }, 30_000);
});

describe('incrementals', () => {
  async function chain() {
    const home = dirname(newFolder());
    const [full, next] = [join(home, 'full'), join(home, 'next')];
    await backUp([long(), ...small], { folder: full, format: 'csv' });
    const widened: Batch = {
      ...small[0],
      entity: { ...small[0].entity, columns: [{ name: 'new', type: 'TEXT' }, ...small[0].entity.columns] },
      columns: [columnOf('TEXT', [null, null, null]), ...small[0].columns],
    };
    const now = [long(30_000_000), widened, ramp('root.c.new', [9])];
    const summary = await backUp(now, { folder: next, format: 'lz4', since: full });
    return { home, full, next, now, summary };
  }

  test('store only the blocks that changed, and restore the source as it was', async () => {
    const { full, next, now, summary } = await chain();
    expect(summary.points - summary.unchangedPoints!).toBe(8389 + 1);
    expect(filesIn(next).filter((name) => name.endsWith('.bin'))).toEqual(['1.lz4.bin', '3.lz4.bin']);
    expect(await restored(next)).toEqual(now.map(plainBatch));
    expect(await restored(full)).toEqual([long(), ...small].map(plainBatch));
  });

  test('go on from each other, move as a whole, and flatten', async () => {
    const { home, next, now } = await chain();
    expect((await backUp(now, { folder: join(home, 'third'), since: next })).unchangedPoints).toBe(60_004);
    const moved = newFolder();
    renameSync(home, moved);
    const flat = newFolder();
    await finish(convertBackup({ folder: join(moved, 'third'), to: flat, format: 'snappy' }));
    rmSync(moved, { recursive: true });
    expect(await restored(flat)).toEqual(now.map(plainBatch));
  });

  test('refuse a missing or swapped parent, another source or selection, and the overwriting of a parent', async () => {
    const { home, full, next } = await chain();
    await expect(backUp(small, { folder: full, overwrite: true })).rejects.toThrow('builds on the backup');
    const since = (changes: object) =>
      finish(fromBatches(small, changes).pipe(toFolder({ folder: join(home, 'other'), since: full })));
    await expect(since({ server: { identity: 'elsewhere' } })).rejects.toThrow('another source');
    await expect(since({ selection: { include: ['root.a.**'] } })).rejects.toThrow('another selection');
    rmSync(full, { recursive: true });
    await expect(restored(next)).rejects.toThrow('that is missing');
    await backUp([long(), ...small], { folder: join(home, 'twin') });
    cpSync(join(home, 'twin'), full, { recursive: true });
    await expect(restored(next)).rejects.toThrow('another one is there');
  });
});

test('one hour of one device reads only the blocks that it needs', async () => {
  const folder = newFolder();
  await backUp([long(), ramp('root.a.other', range(9000))], { folder });
  const read: Record<string, number> = {};
  const inner = localStore(folder);
  const counting = withChanges(inner, {
    async *read(name, part) {
      for await (const chunk of inner.read(name, part)) {
        read[name] = (read[name] ?? 0) + chunk.length;
        yield chunk;
      }
    },
  });
  const [rows] = await rowsOf(
    fromFolder({ folder: counting, include: 'root.a.long', where: 'time >= 9000000 and time < 12600000' }),
  );
  expect(rows.times).toEqual(range(3600, 1000, 9_000_000).map(String));
  expect(read['2.csv']).toBeUndefined();
  expect(read['1.csv']).toBeLessThan(statSync(join(folder, '1.csv')).size / 3);
});

test('a listing shows where in time the points lie', async () => {
  const folder = newFolder();
  await backUp([ramp('root.a.gap', [...range(100), ...range(100, 1, 3100)])], { folder, format: 'gzip' });
  const [backup, device] = await lastValueFrom(listBackup({ folder }).pipe(toArray()));
  expect(backup).toMatchObject({
    type: 'backup',
    format: 'GZIP',
    devices: 1,
    points: 200,
    bytes: filesIn(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0),
  });
  expect(device).toMatchObject({
    name: 'root.a.gap',
    first: '0',
    last: '3199',
    files: ['1.gz.bin'],
    histogram: [100, ...range(30).map(() => 0), 100],
  });
});

test('an import and a verify each read a file of rows once', async () => {
  const folder = newFolder();
  await backUp([long()], { folder });
  const local = localStore(folder);
  let bytes = 0;
  const counting = withChanges(local, {
    async *read(name, range) {
      for await (const chunk of local.read(name, range)) {
        if (name === '1.csv') bytes += chunk.length;
        yield chunk;
      }
    },
  });
  await rowsOf(fromFolder({ folder: counting }));
  await finish(verifyBackup({ folder: counting }));
  expect(bytes).toBe(2 * statSync(join(folder, '1.csv')).size);
});

test('a file that is missing among many is found before any row is given', async () => {
  const folder = newFolder();
  await backUp(
    range(600).map((at) => ramp(`root.a.d${at}`, [1])),
    { folder },
  );
  rmSync(join(folder, '600.csv'));
  const batches: Batch[] = [];
  await expect(finish(fromFolder({ folder }).pipe(into(batches)))).rejects.toThrow('600.csv is missing');
  expect(batches).toEqual([]);
});
