import { serialize } from 'node:v8';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Batch, sliceBatch } from '../../src/model/batch.js';
import { columnOf, isBytesColumn } from '../../src/model/column.js';
import { parcelOf } from '../../src/threads/parcel.js';
import { anyBatch, plainBatch } from '../support/arbitraries.js';

test('any rows of a batch are sent as they are, without the memory of the others', () => {
  const check = fc.property(anyBatch, fc.nat(), (whole, place) => {
    const batch = sliceBatch(whole, place % whole.times.length);
    const sent = parcelOf(batch) as Batch;
    expect(plainBatch(sent)).toEqual(plainBatch(batch));
    const views = sent.columns.flatMap((column) =>
      isBytesColumn(column) ? [column.offsets, column.bytes] : [column.values],
    );
    for (const view of [sent.times, ...views]) expect(view.buffer.byteLength).toBe(view.byteLength);
  });
  fc.assert(check, { seed: 15, numRuns: 100 });
});

test('one row of text does not take the bytes of the others along', () => {
  const columns = [columnOf('TEXT', ['a'.repeat(100_000), 'b'])];
  const entity = { kind: 'device', name: 'root.a.d', aligned: false, columns: [{ name: 's', type: 'TEXT' }] } as const;
  const sent = parcelOf(sliceBatch({ entity, times: BigInt64Array.of(1n, 2n), columns }, 1));
  expect(serialize(sent).length).toBeLessThan(1000);
});
