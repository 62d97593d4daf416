import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Output } from '../../../src/formats/tsfile/bytes.js';
import { FileIndex } from '../../../src/formats/tsfile/index-reader.js';
import { groupOf, partitionBounds, partitionOf } from '../../../src/formats/tsfile/placement.js';
import { tsFileFormat } from '../../../src/formats/tsfile/tsfile-format.js';
import { summariseFile } from '../../../src/tsfiles/file-summary.js';
import { openTsFile } from '../../../src/tsfiles/tsfile-reader.js';
import { collect } from '../../../src/util/async.js';
import { type Batch, batchBytes } from '../../../src/model/batch.js';
import { rowsOf, type Value, valueAt } from '../../../src/model/column.js';
import type { ColumnSchema, Device, Table } from '../../../src/model/entity.js';
import { hasCode } from '../../../src/util/errors.js';
import { MAX_TIME, MIN_TIME, PRECISIONS } from '../../../src/model/precision.js';
import { anyBatchOf, anyEntity, anyInt64, plainBatch } from '../../support/arbitraries.js';
import { describeFormat, encodeFile, fileOver } from '../conformance.js';
import { batchOf, pointsOf, readTsFile, tsFileOf } from './support.js';

const seed = 4;
const storable = anyEntity.filter(({ kind }) => kind !== 'roster');
const anyFile = storable.chain((entity) => fc.array(anyBatchOf(entity), { minLength: 1, maxLength: 3 }));
const databaseOf = ([{ entity }]: Batch[]) => ({ database: entity.kind === 'table' ? entity.database : undefined });

const device = (name: string, aligned: boolean, ...columns: ColumnSchema[]): Device => {
  return { kind: 'device', name, aligned, columns };
};
const int = (name: string): ColumnSchema => ({ name, type: 'INT32' });
const table: Table = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'ts',
  columns: [{ name: 'site', type: 'STRING', role: 'tag' }, int('a'), int('b')],
};
const range = <T>(length: number, item: (at: number) => T) => Array.from({ length }, (_, at) => item(at));

describeFormat('TsFile', tsFileFormat, { precision: 'ms' }, storable);

describe('writing a TsFile', () => {
  test.each([true, false])('a block of several pages, some all null, comes back (aligned: %s)', async (aligned) => {
    const entity = device(
      'root.a.d',
      aligned,
      { name: 'x', type: 'DOUBLE' },
      { name: 'on', type: 'BOOLEAN' },
      int('no'),
    );
    const batch = batchOf(
      entity,
      range(25_000, (at) => [at * at, at < 12_000 ? null : at / 7, at % 3 === 0, null]),
    );
    const { bytes, blocks } = await encodeFile(tsFileFormat, [batch], { precision: 'ms' });
    expect(plainBatch(await tsFileFormat.decode(blocks[0], { precision: 'ms' }))).toEqual(plainBatch(batch));
    expect(pointsOf((await readTsFile(bytes)).batches)).toEqual(pointsOf([batch]));
  });

  test('statistics span the blocks, pass over NaN, and keep the extremes of INT64', async () => {
    const types = ['DOUBLE', 'INT64', 'STRING', 'INT32'] as const;
    const entity = device('root.a.d', false, ...types.map((type, at) => ({ name: `s${at}`, type })));
    const blocks: Value[][][] = [
      [[1, NaN, MAX_TIME, 'é', 2 ** 31 - 1]],
      [
        [2, NaN, -1n, 'z', 2 ** 31 - 1],
        [3, 2.5, MIN_TIME, '', -4],
        [4, -1, MAX_TIME - 1n, 'a', null],
      ],
    ];
    const index = await FileIndex.open(fileOver(await tsFileOf(blocks.map((rows) => batchOf(entity, rows)))));
    const [entry] = await collect(index.devicesOf([...index.trees.values()][0]));
    const [first, min, max, last] = ['é', '', 'é', 'a'].map((text) => Buffer.from(text));
    expect((await index.seriesOf(entry)).map(({ statistics }) => statistics)).toMatchObject([
      { count: 4, first: 1n, last: 4n, min: -1, max: 2.5, firstValue: NaN, lastValue: -1, sum: NaN },
      { min: MIN_TIME, max: MAX_TIME, firstValue: MAX_TIME, lastValue: MAX_TIME - 1n },
      { min, max, firstValue: first, lastValue: last },
      { count: 3, last: 3n, min: -4, sum: 2n ** 32n - 6n },
    ]);
  });

  test('what a TsFile cannot hold is refused', async () => {
    const row = [[1, 'x', 1, 1]];
    await expect(tsFileOf([batchOf(table, [[1, Buffer.of(0xff), 1, 1]])])).rejects.toThrow('is not UTF-8');
    await expect(tsFileOf([batchOf(table, row), batchOf({ ...table, name: 'other.t' }, row)])).rejects.toThrow('both');
    const changing = ['a', 'b'].map((name, at) => batchOf(device('root.a.d', true, int(name)), [[at, 1]]));
    await expect(tsFileOf(changing)).rejects.toThrow('differ in their columns');
  });
});

describe('reading a TsFile', () => {
  test('gives every point once, and the later of two values', async () => {
    const property = fc.asyncProperty(anyFile, async (written) => {
      const { batches } = await readTsFile(await tsFileOf(written), databaseOf(written));
      expect(pointsOf(batches)).toEqual(pointsOf(written));
      if (written[0].entity.kind !== 'device') return;
      const times = batches.flatMap((batch) => [...batch.times]);
      expect(times).toEqual([...BigInt64Array.from(new Set(times)).sort()]);
    });
    await fc.assert(property, { seed, numRuns: 100 });
  });

  test('lists and summarises devices and tables from the footer', async () => {
    const aligned = device('root.a.`b.c`.d.e', true, int('1'), int('x'));
    const bytes = await tsFileOf([
      batchOf(aligned, [
        [5, 1, null],
        [9, 2, 3],
      ]),
      batchOf(table, [
        [1, null, null, null],
        [2, '', 1, 2],
        [3, 'null', 1, null],
      ]),
    ]);
    expect((await readTsFile(bytes)).entities).toEqual([
      { ...aligned, extent: { first: 5n, last: 9n, points: 3 } },
      { ...table, extent: { first: 1n, last: 3n, points: 3 } },
    ]);
    expect((await summariseFile(fileOver(bytes), 'db', () => false)).entries).toMatchObject([
      { name: aligned.name, extent: { first: 5n, last: 9n, points: 3 } },
      { name: table.name, extent: { first: 1n, last: 3n, points: 3 } },
    ]);
    await expect(readTsFile(bytes, {})).rejects.toMatchObject({ code: 'USAGE' });
  });

  test('a device too wide to keep a page of each series comes in small batches', async () => {
    const [series, rows] = [700, 10_000];
    const entity = device(
      'root.a.d',
      false,
      ...range(series, (at): ColumnSchema => ({ name: `s${1000 + at}`, type: 'INT64' })),
    );
    const times = BigInt64Array.from(range(rows, BigInt));
    const bytes = await tsFileOf([{ entity, times, columns: range(series, () => ({ type: 'INT64', values: times })) }]);
    const contents = await openTsFile(fileOver(bytes));
    let done = 0;
    for await (const batch of contents.read(await collect(contents.entities()), new AbortController().signal)) {
      const expected = Buffer.from(times.slice(done, (done += batch.times.length)).buffer);
      expect(batchBytes(batch)).toBeLessThan(5 << 20);
      for (const column of batch.columns) {
        expect('values' in column && expected.equals(Buffer.from(column.values.slice().buffer))).toBe(true);
      }
    }
    expect(done).toBe(rows);
  });

  test('long texts come in small batches, and an abort stops them', async () => {
    const entity = device('root.a.d', true, { name: 't', type: 'BLOB' }, int('n'));
    const bytes = await tsFileOf([
      batchOf(
        entity,
        range(12, (at) => [at, Buffer.alloc(1 << 20, at), at]),
      ),
    ]);
    expect((await readTsFile(bytes)).batches.map(({ times }) => times.length)).toEqual([4, 4, 4]);
    const contents = await openTsFile(fileOver(bytes));
    const reading = contents.read(await collect(contents.entities()), AbortSignal.abort(new Error('stop')));
    await expect(collect(reading)).rejects.toThrow('stop');
  });

  test('a damaged file gives its own integers or a DAMAGED error, and a cut one always the error', async () => {
    const integersOf = (batches: Batch[]) =>
      batches
        .flatMap(({ columns }) => columns.filter(({ type }) => type === 'INT32' || type === 'INT64'))
        .flatMap((column) => Array.from({ length: rowsOf(column) }, (_, row) => valueAt(column, row)))
        .filter((value) => value !== null)
        .sort();
    let refusals = 0;
    const changes = fc.array(fc.tuple(fc.nat(), fc.constantFrom(1, 2, 16, 64, 127, 128, 255)), {
      minLength: 40,
      maxLength: 40,
    });
    const property = fc.asyncProperty(anyFile, changes, async (written, changes) => {
      const bytes = await tsFileOf(written);
      await expect(readTsFile(bytes.subarray(0, changes[0][0] % bytes.length))).rejects.toMatchObject({
        code: 'DAMAGED',
      });
      const integers = integersOf((await readTsFile(bytes)).batches);
      for (const [at, mask] of changes) {
        const changed = Buffer.from(bytes);
        changed[at % bytes.length] ^= mask;
        const read = await readTsFile(changed).catch((error) => {
          if (!hasCode(error, 'DAMAGED')) throw error;
          refusals++;
        });
        if (read) expect(integersOf(read.batches)).toEqual(integers);
      }
    });
    await fc.assert(property, { seed, numRuns: 40, endOnFailure: true });
    expect(refusals).toBeGreaterThan(400);
  });

  test('an aligned device reads also where only its chunks say that it is, as in files of the C++ library', async () => {
    const written = [
      batchOf(device('root.a.d', true, int('x')), [
        [1, 7],
        [2, null],
        [3, 9],
      ]),
    ];
    const text = (await tsFileOf(written)).toString('latin1');
    const unmarked = text.replace('\x02\x80\0\x06', '\x02\0\0\x06').replace('\x40\x02x\x01', '\0\x02x\x01');
    expect([...text].filter((letter, at) => letter !== unmarked[at])).toHaveLength(2);
    expect(pointsOf((await readTsFile(Buffer.from(unmarked, 'latin1'))).batches)).toEqual(pointsOf(written));
  });

  test("an empty file is taken for a server's open one", async () => {
    await expect(readTsFile(Buffer.alloc(0))).rejects.toMatchObject({ hint: expect.stringContaining('run flush') });
  });

  test('encrypted files and old versions are refused by name', async () => {
    const text = (await tsFileOf([batchOf(table, [[1, 'x', 1, 1]])])).toString('latin1');
    const changed = (from: string, to: string) => readTsFile(Buffer.from(text.replace(from, to), 'latin1'));
    await expect(changed('encryptLevel\x020', 'encryptLevel\x022')).rejects.toThrow('with encryption');
    await expect(changed('TsFile\x04', 'TsFile000002')).rejects.toThrow('format version 1 or 2');
  });
});

describe('deletions', () => {
  const rows = range(4, (at) => [at + 1, at, at]);
  const left = async (bytes: Buffer, ...deletions: (string | Buffer)[]) => {
    const { batches } = await readTsFile(bytes, {
      database: 'db',
      deletions: deletions.map((each) => Buffer.from(each)),
    });
    return pointsOf(batches).map((line) => line.replace(/ =.*|[["\]]/g, ''));
  };

  test('a .mods file deletes by pattern and time, from the chunks written before it', async () => {
    const entity = device('root.a.d', true, int('x'), int('y,1'));
    const { bytes, blocks } = await encodeFile(
      tsFileFormat,
      [batchOf(entity, rows.slice(0, 2)), batchOf(entity, rows.slice(2))],
      { precision: 'ms' },
    );
    const lines = `DELETION,root.*.d.x,${blocks[1].offset},2,9\nDELETION,root.a.d.\`y,1\`,9999,3\nDELETION,root.a.d.x.**,9999,0,9\n`;
    expect(await left(bytes, lines)).toEqual(['root.a.d 1 x', 'root.a.d 3 x', 'root.a.d 4 x', 'root.a.d 4 y,1']);
    expect((await readTsFile(bytes, { deletions: [Buffer.from('DELETION,root.**,9999,0,9')] })).entities).toEqual([]);
  });

  test('a damaged list is refused, not passed over', async () => {
    const bytes = await tsFileOf([
      batchOf(device('root.a.d', false, int('x')), [
        [1, 1],
        [2, 2],
      ]),
    ]);
    const entry = new Output();
    entry.byte(1);
    entry.long(1n);
    entry.long(1n);
    entry.text('root.a.d.x');
    expect(await left(bytes, entry.written())).toEqual(['root.a.d 2 x']);
    for (const list of [
      ...range(entry.length - 1, (at) => entry.written(0, at + 1)),
      'DELETION,root.a.d.x',
      'DELETION,a..b,1,1,1',
    ]) {
      await expect(left(bytes, list)).rejects.toThrow('list of deletions');
    }
  });
});

describe('placement', () => {
  test("groups follow Java's hash of the name", () => {
    // The hash of the first is -2^31, and that of the second 99162322.
    expect([
      groupOf('polygenelubricants', 3),
      groupOf('hello', 1000),
      groupOf('hello', 1),
      groupOf('hello', 0),
    ]).toEqual([2, 322, 1, 0]);
  });

  test('partitions are in seconds at any precision, and round toward zero', () => {
    expect(PRECISIONS.map((precision) => partitionOf(-7_000_000_000n, 2, precision))).toEqual([
      -3_500_000n,
      -3500n,
      -3n,
    ]);
    const property = fc.property(
      anyInt64,
      fc.nat(700_000),
      fc.constantFrom(...PRECISIONS),
      (time, seconds, precision) => {
        const partition = partitionOf(time, seconds, precision);
        const { first, last } = partitionBounds(partition, seconds, precision);
        const isInside = (each: bigint) =>
          each >= MIN_TIME && each <= MAX_TIME && partitionOf(each, seconds, precision) === partition;
        expect([first - 1n, first, last, last + 1n].map(isInside)).toEqual([false, true, true, false]);
      },
    );
    fc.assert(property, { seed });
  });
});
