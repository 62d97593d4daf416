import { serialize } from 'node:v8';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Batch, sliceBatch } from '../../src/model/batch.js';
import { columnOf, isBytesColumn } from '../../src/model/column.js';
import { parcelOf } from '../../src/threads/parcel.js';
import { createArea } from '../../src/threads/shared-area.js';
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

test('any rows come out of a shared area as they went in, and outlast its next use', () => {
  const area = createArea();
  const check = fc.property(anyBatch, fc.nat(), (whole, place) => {
    const batch = sliceBatch(whole, place % whole.times.length);
    const sent = parcelOf(batch, { ...area }) as Batch;
    expect(sent.times.buffer).toBe(area.memory);
    const taken = parcelOf(sent) as Batch;
    new Uint8Array(area.memory).fill(0xff);
    expect(plainBatch(taken)).toEqual(plainBatch(batch));
  });
  fc.assert(check, { seed: 15, numRuns: 100 });
});

test('an array that fills a shared area is copied out of it, and what has no room there goes in the message', () => {
  const area = createArea();
  const arrays = [new Uint8Array(area.memory.byteLength).fill(7), Int32Array.of(1, 2)];
  const sent = parcelOf(arrays, area) as Uint8Array[];
  expect(sent.map(({ buffer }) => buffer === area.memory)).toEqual([true, false]);
  const [large, small] = parcelOf(sent) as Uint8Array[];
  new Uint8Array(area.memory).fill(0);
  expect([large.length, large.at(-1), [...small]]).toEqual([arrays[0].length, 7, [1, 2]]);
});

test('one row of text does not take the bytes of the others along', () => {
  const columns = [columnOf('TEXT', ['a'.repeat(100_000), 'b'])];
  const entity = { kind: 'device', name: 'root.a.d', aligned: false, columns: [{ name: 's', type: 'TEXT' }] } as const;
  const sent = parcelOf(sliceBatch({ entity, times: BigInt64Array.of(1n, 2n), columns }, 1));
  expect(serialize(sent).length).toBeLessThan(1000);
});
