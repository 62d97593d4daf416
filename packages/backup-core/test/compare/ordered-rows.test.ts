import { expect, test } from '@jest/globals';
import { orderedRows } from '../../src/iotdb/compare/ordered-rows.js';
import { collect } from '../../src/util/async.js';
import type { Batch } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { originOf } from '../support/memory.js';

const entity: Entity = {
  kind: 'table',
  name: 'db.t',
  database: 'db',
  table: 't',
  timeColumn: 'time',
  columns: [
    { name: 'id', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'BLOB' },
  ],
};

async function timesOf(times: bigint[], bytesEach: number, devices = 'aaaa') {
  const blob = columnOf('BLOB', [new Uint8Array(bytesEach)]);
  async function* read(): AsyncGenerator<Batch> {
    for (const [row, time] of times.entries())
      yield { entity, times: BigInt64Array.of(time), columns: [columnOf('STRING', [devices[row]]), blob] };
  }
  const slice = { origin: originOf([entity]), entities: [entity], ordered: false, read };
  const batches = await collect((await orderedRows(slice, new AbortController().signal))([entity]));
  return batches.flatMap((batch) => [...batch.times].map(Number));
}

test('rows in no order are sorted if they are few, and otherwise must be in order', async () => {
  expect(await timesOf([3n, 1n, 2n, 1n], 1)).toEqual([1, 2, 3]);
  expect(await timesOf([1n, 2n, 3n], 30 << 20)).toEqual([1, 2, 3]);
  await expect(timesOf([1n, 3n, 2n], 30 << 20)).rejects.toMatchObject({ code: 'USAGE' });
  expect(await timesOf([2n, 3n, 1n], 30 << 20, 'bba')).toEqual([2, 3, 1]);
  await expect(timesOf([1n, 2n, 3n], 30 << 20, 'aba')).rejects.toThrow('too many to sort');
});
