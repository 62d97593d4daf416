import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { concat, concatMap, map, merge, mergeMap, of } from 'rxjs';
import {
  type Batch,
  type Column,
  columnOf,
  type Entity,
  filterEntities,
  fromFolder,
  fromSource,
  mapBatches,
  type Origin,
  type Slice,
  takeBatchRows,
  toFolder,
  toSink,
  valueAt,
  verifyBackup,
} from '../../src/index.js';
import { nullColumnsOf } from '../../src/model/column.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, into, originOf, ramp, range, rowsOf } from '../support/memory.js';

const pump: Batch = {
  entity: {
    kind: 'device',
    name: 'root.a.pump',
    aligned: false,
    columns: [
      { name: 'n', type: 'INT32' },
      { name: 'on', type: 'BOOLEAN' },
      { name: 'note', type: 'TEXT' },
    ],
  },
  times: BigInt64Array.of(1n, 2n, 3n),
  columns: [
    columnOf('INT32', [10, null, 30]),
    columnOf('BOOLEAN', [true, false, null]),
    columnOf('TEXT', ['a', 'b', 'c']),
  ],
};

function meters(table: string, ids: string[], times: number[]): Batch {
  const columns = [
    { name: 'id', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'INT32' },
  ] as const;
  return {
    entity: { kind: 'table', name: `db.${table}`, database: 'db', table, timeColumn: 'time', columns },
    times: BigInt64Array.from(times, BigInt),
    columns: [columnOf('STRING', ids), columnOf('INT32', times)],
  };
}

const changing = (index: number, change: object) => (batch: Batch) => ({
  ...batch,
  columns: batch.columns.with(index, { ...batch.columns[index], ...change } as Column),
});
const cellsOf = (column: Column, rows: number) => range(rows).map((row) => valueAt(column, row));

describe('a batch that disagrees with its entity is refused', () => {
  test.each<[string, (batch: Batch) => unknown]>([
    ['the column n is declared INT32, and a batch has it as FLOAT', changing(0, columnOf('FLOAT', [1, 2, 3]))],
    [
      'the column n has its INT32 values in Float32Array, not in Int32Array',
      changing(0, { values: new Float32Array(3) }),
    ],
    ['the column n has its INT32 values in Array', changing(0, { values: [1, 2, 3] })],
    ['the column n has 2 INT32 values for 3 rows', changing(0, { values: new Int32Array(2) })],
    ['the column n has 4 nulls for 3 rows', changing(0, { nulls: new Uint8Array(4) })],
    ['the column n has 255 among its nulls', changing(0, { nulls: Uint8Array.of(0, 255, 0) })],
    ['the column on has 2 among its BOOLEAN values', changing(1, { values: Uint8Array.of(2, 0, 0) })],
    ['the column note has 3 offsets for 3 rows', changing(2, { offsets: Uint32Array.of(0, 1, 2) })],
    ['the column note has offsets that go back', changing(2, { offsets: Uint32Array.of(0, 2, 1, 3) })],
    ['the column note has offsets up to 3 for 2 bytes', changing(2, { bytes: Buffer.from('ab') })],
    ['a batch has 2 columns, not the 3', (batch) => ({ ...batch, columns: batch.columns.slice(1) })],
    ['a batch has its times in Float64Array', (batch) => ({ ...batch, times: Float64Array.of(1, 2, 3) })],
    ['the row at time 2 is out of order', (batch) => takeBatchRows(batch, Int32Array.of(2, 1, 0))],
    ['the row at time 1 is repeated', (batch) => takeBatchRows(batch, Int32Array.of(0, 0))],
    ['a batch declares (v DOUBLE)', () => ramp('root.a.pump', [1])],
  ])('%s', async (fault, change) => {
    const job = fromBatches([pump]).pipe(
      mapBatches(change as () => Batch),
      toFolder({ folder: newFolder(), format: 'parquet' }),
    );
    await expect(finish(job)).rejects.toMatchObject({
      code: 'DAMAGED',
      message: expect.stringContaining(`root.a.pump: ${fault}`),
    });
  });

  test('as is one of another entity', async () => {
    const moved = mapBatches((batch) => ({ ...batch, entity: { ...batch.entity, name: 'root.b.pump' } }));
    await expect(rowsOf(fromBatches([pump]).pipe(moved))).rejects.toThrow(
      'root.b.pump: a batch of it came from a slice of other',
    );
  });

  test('as is a row that an earlier batch had, in a device or under tags that a stage made equal', async () => {
    const rounded = mapBatches((batch) => ({ ...batch, times: batch.times.map((time) => time / 2n) }));
    await expect(rowsOf(fromBatches([pump], { pageRows: 1 }).pipe(rounded))).rejects.toThrow('time 1 is repeated');
    await expect(rowsOf(fromBatches([meters('t', ['a', 'b', 'a'], [1, 1, 1])], { pageRows: 1 }))).rejects.toThrow(
      'db.t: the row of the device ["a"] at time 1 is repeated',
    );
  });
});

test.each(['gzip', 'parquet', 'csv', 'tsfile'])(
  'filled nulls and rows without a value still make a sound %s backup',
  async (format) => {
    const folder = newFolder();
    const stage = mapBatches((batch) => ({
      entity: { ...batch.entity },
      times: batch.times,
      columns: [
        { type: 'INT32', values: Int32Array.of(283, 273, 303), nulls: Uint8Array.of(0, 1, 1) },
        { type: 'BOOLEAN', values: Uint8Array.of(1, 1, 1), nulls: Uint8Array.of(1, 1, 0) },
        { ...batch.columns[2], nulls: Uint8Array.of(1, 1, 0) },
      ],
    }));
    await finish(fromBatches([pump]).pipe(stage, toFolder({ folder, format })));
    expect(await finish(verifyBackup({ folder }))).toMatchObject({ points: 3 });
    const batches: Batch[] = [];
    await finish(fromFolder({ folder }).pipe(into(batches)));
    expect([...batches[0].times]).toEqual([1n, 2n, 3n]);
    expect(batches[0].columns.map((column) => cellsOf(column, 3))).toEqual([
      [283, null, null],
      [null, null, true],
      [null, null, 'c'],
    ]);
  },
);

describe('a sink takes one source, and each entity once', () => {
  const [one, other] = [
    fromBatches([ramp('root.a.d', [1])]),
    fromBatches([ramp('root.b.d', [1])], { precision: 'ns' }),
  ];

  test.each([
    ['concat', concat(one, other)],
    ['merge', merge(one, other)],
    ['the same source again', concat(one, one)],
  ])('%s', async (_, slices) => {
    const batches: Batch[] = [];
    await expect(finish(slices.pipe(into(batches)))).rejects.toThrow('a sink takes one source');
    expect(batches.map(({ entity }) => entity.name).slice(1)).toEqual([]);
    expect(batches.map(({ entity }) => entity.name)).not.toContain('root.b.d');
  });

  test('a slice that comes twice', async () => {
    await expect(rowsOf(one.pipe(mergeMap((slice) => of(slice, slice))))).rejects.toThrow(
      'root.a.d reached the sink twice',
    );
  });

  test('an entity that the sink could not check beforehand', async () => {
    await expect(rowsOf(fromBatches([pump], { entities: () => [] }))).rejects.toThrow(
      'not among the entities of its origin',
    );
  });

  test('a copy of the origin is still the one source', async () => {
    const labelled = map((slice: Slice) => ({ ...slice, origin: { ...slice.origin, label: 'mine' } }));
    expect(await rowsOf(one.pipe(labelled))).toHaveLength(1);
  });
});

/** A source that reads from the first row, whatever it is asked. */
function unseeking(batches: Batch[], changes: Partial<Origin> = {}) {
  const entities = batches.map(({ entity }) => entity);
  const origin = originOf(entities, changes);
  const read = async function* () {
    yield* batches;
  };
  return fromSource(async () => ({ origin, slices: () => [{ origin, entities, ordered: true, read }] }));
}

/** The times that a sink gets when it asks for the rows after one. */
async function timesAfter(source: ReturnType<typeof fromSource>, time: bigint, tags?: string[]) {
  const times: bigint[] = [];
  const write = async (slice: Slice) => {
    const { signal } = new AbortController();
    for await (const batch of slice.read({ signal, starts: slice.entities.map(() => ({ time, tags })) }))
      times.push(...batch.times);
  };
  await finish(
    source.pipe(
      toSink(async () => ({ write, finish: async () => ({}), close: async () => undefined }), { parallel: 1 }),
    ),
  );
  return times;
}

test('a resumed sink gets the rest, also from a stage that moves times or a source that cannot seek', async () => {
  const later = mapBatches((batch) => ({ ...batch, times: batch.times.map((time) => time + 100n) }));
  expect(await timesAfter(fromBatches([pump]).pipe(later), 101n)).toEqual([102n, 103n]);
  expect(await timesAfter(unseeking([pump]), 1n)).toEqual([2n, 3n]);
  const table = fromBatches([meters('t', ['a', 'a', 'b'], [1, 2, 1])]).pipe(later);
  expect(await timesAfter(table, 101n, ['a'])).toEqual([102n, 101n]);
  await expect(timesAfter(table, 101n, ['gone'])).rejects.toThrow('no longer has the row at which the job stopped');
});

test("a filtered table takes its definition and its roster along, and a kept one's stay", async () => {
  const tables = ['kept', 'secret'].map((table) => meters(table, ['a'], [1]));
  const rosters = tables.map(({ entity, columns }) => ({
    entity: { ...entity, kind: 'roster', columns: entity.columns.slice(0, 1) } as Entity,
    times: BigInt64Array.of(0n),
    columns: columns.slice(0, 1),
  }));
  const catalog = { tables: ['kept', 'secret'].map((name) => ({ database: 'db', name, columns: [] })) };
  const folder = newFolder();
  const filter = filterEntities(({ kind, name }) => kind === 'table' && name === 'db.kept');
  await finish(unseeking([...tables, ...rosters], { catalog }).pipe(filter, toFolder({ folder })));
  const seen: string[] = [];
  const note = map((slice: Slice) => {
    seen.push(...slice.entities.map(({ kind, name }) => `${kind} ${name}`));
    expect(slice.origin.catalog.tables?.map(({ name }) => name)).toEqual(['kept']);
    return slice;
  });
  await rowsOf(fromFolder({ folder }).pipe(note));
  expect(seen).toEqual(['table db.kept', 'roster db.kept']);
});

test('behind an operator that delays slices, a source is finished after its rows are read', async () => {
  const origin = originOf([pump.entity]);
  let reads = 0;
  const read = async function* () {
    reads++;
    yield pump;
  };
  const source = fromSource(async (_, warn) => ({
    origin,
    slices: () => [{ origin, entities: [pump.entity], ordered: true, read }],
    finish: async () => warn('SCHEMA_CHANGED', `finished after ${reads} read`),
  }));
  const { warnings } = await finish(
    source.pipe(
      concatMap((slice: Slice) => sleep(5, slice)),
      into([]),
    ),
  );
  expect(warnings).toEqual(['finished after 1 read']);
});

test('a sink that wants only some times gets the rows that mapBatches moved there', async () => {
  const folder = newFolder();
  await finish(fromBatches([ramp('root.a.d', [1, 2])]).pipe(toFolder({ folder })));
  const later = mapBatches((batch) => ({ ...batch, times: batch.times.map((time) => time + 100n) }));
  const times: bigint[] = [];
  const sink = toSink(
    async (_, { signal }) => ({
      async write(slice) {
        for await (const batch of slice.read({ signal, times: [{ first: 100n, last: 200n }] }))
          times.push(...batch.times);
      },
      finish: async () => ({}),
      close: async () => undefined,
    }),
    { parallel: 1 },
  );
  await finish(fromFolder({ folder }).pipe(later, sink));
  expect(times).toEqual([101n, 102n]);
});

describe('columns without a value share their arrays', () => {
  const columns = ['a', 'b'].map((name) => ({ name, type: 'INT32' as const }));
  const newBatch = (): Batch => {
    const nullOf = nullColumnsOf(2);
    return {
      entity: { ...pump.entity, columns },
      times: BigInt64Array.of(1n, 2n),
      columns: [nullOf('INT32'), nullOf('INT32')],
    };
  };
  const fillFirst = (batch: Batch) => {
    batch.columns[0].nulls?.fill(0);
    return batch;
  };

  test('but mapBatches may fill one of them in place', async () => {
    const seen: Batch[] = [];
    await finish(fromBatches([newBatch()]).pipe(mapBatches(fillFirst), into(seen)));
    expect(seen[0].columns.map((column) => cellsOf(column, 2))).toEqual([
      [0, 0],
      [null, null],
    ]);
  });

  test('and any other change to them is refused', async () => {
    const job = fromBatches([fillFirst(newBatch())]).pipe(into([]));
    await expect(finish(job)).rejects.toThrow('the column a was changed in place');
  });
});
