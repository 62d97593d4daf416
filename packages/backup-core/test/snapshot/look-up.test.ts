import { expect, test } from '@jest/globals';
import { type Batch, concatBatches } from '../../src/model/batch.js';
import { valueAt } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { between } from '../../src/model/time-set.js';
import { fileOver } from '../formats/conformance.js';
import { batchOf, lookUp, pointsOf, tsFileOf } from '../formats/tsfile/support.js';
import { ramp, range } from '../support/memory.js';

test('any device is found by name in an index of several levels, and one that is not there is not', async () => {
  const names = [
    'root.a',
    'root.a.`1`',
    'root.a.`x.y`.z',
    'root.a.b.c.d',
    'root.a.温度',
    ...range(700).map((at) => `root.a.g.d${at}`),
  ];
  const devices = names.map((name, at) => ramp(name, [at]));
  const bytes = fileOver(await tsFileOf(devices));
  const absent = ['root.a.g.a', 'root.a.g.d35x', 'root.a.g.z', 'root.a.other'].map((name) => ramp(name, []).entity);
  for (const step of [1, 7, 255]) {
    const wanted = devices.filter((_, at) => at % step === 0);
    const found = await lookUp([bytes], 'root.a', [...absent, ...wanted.map(({ entity }) => entity)]);
    expect(pointsOf(found)).toEqual(pointsOf(wanted));
  }
});

test('only the chunks of the chosen times are read', async () => {
  const chunks = range(40).map((chunk) => ramp('root.a.d', range(16_000, 1, chunk * 16_000), Math.sin));
  const file = fileOver(await tsFileOf(chunks));
  let read = 0;
  const bytes = {
    size: file.size,
    read: (start: number, end: number) => ((read += end - start), file.read(start, end)),
  };
  const times = [...between(15_999n, 16_000n), ...between(500_000n, 500_000n)];
  const found = await lookUp([bytes], 'root.a', [chunks[0].entity], times);
  expect(pointsOf(found)).toEqual(pointsOf([ramp('root.a.d', [15_999, 16_000, 500_000], Math.sin)]));
  expect(read).toBeLessThan(file.size / 4);
});

test('a wide device in many overlapping files gives the last value of each point', async () => {
  const columns = range(1000).map((at) => ({ name: `s${at}`, type: 'INT32' as const }));
  const entity = { kind: 'device', name: 'root.a.wide', aligned: false, columns } as const;
  // The first file is so long that its sort needs a temporary file.
  const batches = range(13).map((file): Batch => {
    const times = BigInt64Array.from(file === 0 ? range(5000) : range(3, 2000, file % 3), BigInt);
    const values = new Int32Array(times.length).fill(file);
    return { entity, times, columns: columns.map(() => ({ type: 'INT32', values })) };
  });
  const files = await Promise.all(batches.map(async (batch) => fileOver(await tsFileOf([batch]))));
  const found = await lookUp(files, 'root.a', [entity]);
  const merged = concatBatches(found);
  expect(found.length).toBeGreaterThan(1);
  expect(Array.from(merged.times, Number)).toEqual(range(5000));
  const expected = range(5000).map((time) => [12, 10, 11][time % 2000] ?? 0);
  for (const at of [0, 999]) expect(range(5000).map((row) => valueAt(merged.columns[at], row))).toEqual(expected);
});

test('a wide table in many overlapping files keeps its tags, texts and rows without values', async () => {
  const fields = range(1000).map((at) => ({ name: `f${at}`, type: at % 2 ? ('TEXT' as const) : ('INT32' as const) }));
  const tags = ['site', 'unit'].map((name) => ({ name, type: 'STRING' as const, role: 'tag' as const }));
  const entity: Entity = {
    kind: 'table',
    name: 'db.wide',
    database: 'db',
    table: 'wide',
    timeColumn: 'time',
    columns: [...tags, ...fields],
  };
  const cellsOf = (file: number) =>
    fields.map(({ type }, at) => (at % 7 === file % 7 ? null : type === 'TEXT' ? `v${file}` : file));
  const batches = range(13).map((file) =>
    batchOf(
      entity,
      [
        ['a', null],
        ['a', 'b'],
      ].flatMap((device) => [
        [0, ...device, ...cellsOf(file)],
        [1 + file, ...device, ...fields.map(() => null)],
        [20 + (file % 3), ...device, ...cellsOf(file)],
      ]),
    ),
  );
  const files = await Promise.all(batches.map(async (batch) => fileOver(await tsFileOf([batch]))));
  expect(pointsOf(await lookUp(files, 'db', [entity]))).toEqual(pointsOf(batches));
});

test('pages too large to keep side by side give just the chosen times', async () => {
  const columns = range(700).map((at) => ({ name: `s${at}`, type: 'DOUBLE' as const }));
  const entity = { kind: 'device', name: 'root.a.wide', aligned: true, columns } as const;
  const values = Float64Array.from(range(10_000));
  const batch: Batch = {
    entity,
    times: BigInt64Array.from(values, BigInt),
    columns: columns.map(() => ({ type: 'DOUBLE', values })),
  };
  const file = fileOver(await tsFileOf([batch]));
  const found = concatBatches(await lookUp([file], 'root.a', [entity], between(1234n, 9000n)));
  expect(Array.from(found.times, Number)).toEqual(range(7767, 1, 1234));
  for (const at of [0, 699]) expect(found.columns[at]).toMatchObject({ values: values.slice(1234, 9001) });
});
