import { expect, test } from '@jest/globals';
import { orderedRows } from '../../src/iotdb/compare/ordered-rows.js';
import { chunksOf, collect } from '../../src/util/async.js';
import type { Batch } from '../../src/model/batch.js';
import { columnOf, valueAt } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { originOf, range } from '../support/memory.js';

const entity: Entity = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'time',
  columns: [
    { name: 'id', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'INT32' },
  ],
};

type Row = [id: string | null, time: number, value: number];

async function ordered(rows: Row[], winner: 'first' | 'last', mostBytes?: number) {
  let readings = 0;
  async function* read(): AsyncGenerator<Batch> {
    readings++;
    for (const some of chunksOf(rows, 7)) {
      const columns = [
        columnOf(
          'STRING',
          some.map(([id]) => id),
        ),
        columnOf(
          'INT32',
          some.map(([, , value]) => value),
        ),
      ];
      yield { entity, times: BigInt64Array.from(some, ([, time]) => BigInt(time)), columns };
    }
  }
  const slice = { origin: originOf([entity]), entities: [entity], ordered: false, read };
  const batches = await collect((await orderedRows(slice, new AbortController().signal, winner, mostBytes))([entity]));
  const given = batches.flatMap(({ times, columns }) =>
    Array.from(times, (time, row) => [valueAt(columns[0], row), Number(time), valueAt(columns[1], row)]),
  );
  return { given, readings };
}

const IDS = ['', 'a', 'b', null];
const sorted = (value: number) => IDS.flatMap((id) => range(50).map((time): Row => [id, time, value]));
const shuffled = (value: number) => sorted(value).map((_, at, all) => all[(at * 77) % all.length]);

test.each([undefined, 1000, 1])('rows in no order are sorted with room for %s bytes', async (mostBytes) => {
  const rows = [...shuffled(1), ...shuffled(2).reverse()];
  expect((await ordered(rows, 'first', mostBytes)).given).toEqual(sorted(1));
  expect((await ordered(rows, 'last', mostBytes)).given).toEqual(sorted(2));
});

test('few rows are read once, and many that are in order twice', async () => {
  expect((await ordered(shuffled(1), 'last')).readings).toBe(1);
  const rows = [...sorted(1).slice(100), ...sorted(1).slice(0, 100)];
  expect(await ordered(rows, 'last', 1000)).toEqual({ given: rows, readings: 2 });
});
