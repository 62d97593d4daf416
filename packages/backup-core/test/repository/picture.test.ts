import { expect, test } from '@jest/globals';
import { type Batch, columnOf, toFolder } from '../../src/index.js';
import { Histogram } from '../../src/repository/blocks/histogram.js';
import { shapeOf } from '../../src/repository/blocks/shape.js';
import { newFolder } from '../support/folders.js';
import { finish, fromBatches, ramp, range } from '../support/memory.js';
import { FULL, picturesOf } from '../support/picture.js';

const START = 1_700_000_000_123;

async function drawn(batches: Batch[]) {
  const folder = newFolder();
  await finish(fromBatches(batches).pipe(toFolder({ folder, format: 'LZ4' })));
  return picturesOf(folder);
}

const uneven = (pictures: Record<string, string>) => Object.entries(pictures).filter(([, each]) => each !== FULL);

/** Each device reports at the given times, `lag` later than the device before it. */
function table(name: string, devices: number, times: number[], lag = 0): Batch {
  const rows = range(devices).flatMap((device) => times.map((time) => [device, time + device * lag]));
  const columns = [
    { name: 'k', type: 'STRING', role: 'tag' },
    { name: 'v', type: 'INT32' },
  ] as const;
  return {
    entity: { kind: 'table', name: `db.${name}`, database: 'db', table: name, timeColumn: 'time', columns },
    times: BigInt64Array.from(rows, ([, time]) => BigInt(time)),
    columns: [
      columnOf(
        'STRING',
        rows.map(([device]) => String(device).padStart(6, '0')),
      ),
      columnOf(
        'INT32',
        rows.map(() => 1),
      ),
    ],
  };
}

test('a regular device is drawn evenly, at any length and rate', async () => {
  const lengths = [...range(98, 1, 3), 127, 250, 1000, 1441, 16_385, 50_000];
  const devices = lengths.flatMap((rows) =>
    [1, 7, 1000, 86_400_000].map((rate) => ramp(`root.a.n${rows}_every${rate}`, range(rows, rate, START))),
  );
  const pictures = await drawn(devices);
  expect([Object.keys(pictures).length, uneven(pictures)]).toEqual([devices.length, []]);
});

test('so is one whose clock is a little unsteady', async () => {
  const unsteady = (rows: number) => range(rows, 1000, START).map((time, row) => time + ((row * 37) % 41));
  const pictures = await drawn([10, 31, 32, 33, 45, 100, 20_000].map((n) => ramp(`root.a.n${n}`, unsteady(n))));
  expect([Object.keys(pictures).length, uneven(pictures)]).toEqual([7, []]);
});

test('so is a regular table, also if its devices do not report at the same moment', async () => {
  const sizes = [
    [3, 10],
    [5, 50],
    [2000, 12],
    [400, 100],
    [7, 9000],
    [2, 30_000],
  ];
  const tables = sizes.flatMap(([devices, rows]) =>
    [0, 1].map((lag) => table(`d${devices}_n${rows}_lag${lag}`, devices, range(rows, 60_000, START), lag)),
  );
  const pictures = await drawn(tables);
  expect([Object.keys(pictures).length, uneven(pictures)]).toEqual([tables.length, []]);
});

test('gaps and changes of rate show', async () => {
  const without = (rows: number, from: number, to: number) =>
    range(rows, 1000, START).filter((_, row) => row < from || row >= to);
  const pictures = await drawn([
    ramp('root.a.oneMissing', without(9, 4, 5)),
    ramp('root.a.short', without(100, 50, 75)),
    ramp('root.a.long', without(64_001, 32_000, 48_000)),
    ramp('root.a.late', [...range(100, 1000, START), START + 9_000_000]),
    ramp(
      'root.a.bursts',
      [0, 1, 2].flatMap((day) => range(50, 1000, START + day * 86_400_000)),
    ),
    ramp('root.a.slower', [...range(1600, 1000, START), ...range(401, 4000, START + 1_600_000)]),
    table('outage', 300, without(65, 32, 48)),
  ]);
  expect(pictures).toEqual({
    'root.a.oneMissing': expect.stringMatching(/^█{14} {4}█{14}$/),
    'root.a.short': expect.stringMatching(/^█{16}. {7}.█{7}$/),
    'root.a.long': expect.stringMatching(/^█{16}.? {6,8}.?█{8}$/),
    'root.a.late': expect.stringMatching(/^█ {30}▁$/),
    'root.a.bursts': expect.stringMatching(/^\S {14}\S{2} {14}\S$/),
    'root.a.slower': expect.stringMatching(/^█{16}[▂▃]{16}$/),
    'db.outage': expect.stringMatching(/^█{15}\S {7}\S█{8}$/),
  });
});

test('an even block has a shape of one digit, also at the ends of time', () => {
  for (const first of [0n, -(2n ** 63n), 2n ** 63n - 1000n]) {
    const times = BigInt64Array.from(range(100), (row) => first + BigInt(10 * row));
    expect(shapeOf(times, { first, last: times[99] })).toBe('f');
  }
});

test('a shape of 32 digits counts by its parts, whoever wrote it', () => {
  const whole = { first: 0n, last: 3_200_000n };
  const histogram = new Histogram(whole, 4);
  histogram.add({ ...whole, points: 35_000 }, 35_000, ['f', '0', '5', 'f'].map((digit) => digit.repeat(8)).join(''));
  expect(histogram.scaledTo(35_000)).toEqual([15_000, 0, 5000, 15_000]);
});
