import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compareDevice } from '../../src/iotdb/compare/compare-device.js';
import { matchEntity } from '../../src/iotdb/compare/matched-entity.js';
import type { PointTally } from '../../src/model/point-tally.js';
import { type Batch, sliceBatch } from '../../src/model/batch.js';
import { cellsOf } from '../../src/model/column-rows.js';
import { columnOf } from '../../src/model/column.js';
import type { Entity } from '../../src/model/entity.js';
import { sparseColumn } from '../../src/model/spread-column.js';

const TYPES = ['INT64', 'FLOAT', 'TEXT', 'BOOLEAN'] as const;
const VALUES = [
  [0n, 2n ** 32n],
  [NaN, -0],
  ['', 'a'],
  [false, true],
];
const [OLDEST, RECENT] = [3, 26];
const columns = TYPES.map((type, index) => ({ name: `c${index}`, type }));
const ENTITIES: Entity[] = [
  { kind: 'device', name: 'root.a.d', aligned: false, columns },
  { kind: 'table', name: 'a.t', database: 'a', table: 't', timeColumn: 'time', columns },
];

/** For each time, and each column: null, or which of its two values. */
type Grid = (0 | 1 | null)[][];

const row = fc.array(fc.constantFrom<0 | 1 | null>(null, 0, 1), { minLength: 4, maxLength: 4 });
const EMPTY = [null, null, null, null];
const rowPair = fc.oneof(
  { weight: 4, arbitrary: row.map((cells) => [cells, cells]) },
  fc.tuple(row, row),
  row.map((cells) => [cells, EMPTY]),
  row.map((cells) => [EMPTY, cells]),
);

function batchesOf(entity: Entity, grid: Grid, size: number, isSparse: boolean): Batch[] {
  const times = [...grid.keys()].filter((time) => grid[time].some((cell) => cell !== null));
  const valuesOf = (index: number) => times.map((time) => VALUES[index][grid[time][index] ?? -1] ?? null);
  const whole = {
    entity,
    times: BigInt64Array.from(times, BigInt),
    columns: TYPES.map((type, index) => columnOf(type, valuesOf(index))).map((column) =>
      isSparse ? sparseColumn(cellsOf(column)) : column,
    ),
  };
  const starts = [...times.keys()].filter((start) => start % size === 0);
  return starts.map((start) => sliceBatch(whole, start, Math.min(start + size, times.length)));
}

/** The times of the points that only `own` has, by the rule and cell by cell. */
function onlyIn(entity: Entity, own: Grid, other: Grid, oldest: number) {
  const found = { within: [] as number[], trailing: [] as number[], recent: [] as number[], expired: 0 };
  own.forEach((cells, time) => {
    cells.forEach((cell, index) => {
      if (cell === null || other[time][index] !== null) return;
      const inTrack = (others: Grid[number]) => (entity.kind === 'device' ? [others[index]] : others);
      const last = other.findLastIndex((others) => inTrack(others).some((each) => each !== null));
      if (time < oldest) found.expired++;
      else found[time >= RECENT ? 'recent' : time > last ? 'trailing' : 'within'].push(time);
    });
  });
  return found;
}

function expectTimes(tally: PointTally, times: number[]) {
  const { points = 0, ranges = [] } = tally.describe() ?? {};
  expect(points).toBe(times.length);
  for (const { first, last } of ranges) expect(times).toEqual(expect.arrayContaining([Number(first), Number(last)]));
  expect(times.filter((time) => !ranges.some(({ first, last }) => +first <= time && time <= +last))).toEqual([]);
}

test.each(ENTITIES)(
  'every point of a $kind is sorted out as the rule says, however rows are batched or held',
  async (entity) => {
    const timeBounds = { oldestKept: () => BigInt(OLDEST), recentFrom: BigInt(RECENT) };
    const matched = matchEntity(entity, { entity, chosen: columns, tags: [] }, timeBounds);
    const size = fc.integer({ min: 1, max: 12 });
    const rows = fc.array(rowPair, { maxLength: 30, size: 'max' });
    const property = fc.asyncProperty(
      rows,
      size,
      size,
      fc.tuple(fc.boolean(), fc.boolean()),
      async (pairs, ourSize, theirSize, areSparse) => {
        const [ours, theirs] = [0, 1].map((side) => pairs.map((each) => each[side]) as Grid);
        const found = await compareDevice(
          matched,
          batchesOf(entity, ours, ourSize, areSparse[0]),
          batchesOf(entity, theirs, theirSize, areSparse[1]),
        );
        const expected = { source: onlyIn(entity, ours, theirs, OLDEST), server: onlyIn(entity, theirs, ours, 0) };
        for (const side of ['source', 'server'] as const) {
          expectTimes(found.only[side].within, expected[side].within);
          expectTimes(found.only[side].recent, expected[side].recent);
          expectTimes(found.only[side].trailing(), expected[side].trailing);
        }
        expect(found.expiredPoints).toBe(expected.source.expired);
        const isChanged = (time: number, index: number) => ours[time][index] === 1 - (theirs[time][index] ?? NaN);
        const changed = ours.flatMap((cells, time) =>
          cells.flatMap((_, index) => (isChanged(time, index) ? time : [])),
        );
        expectTimes(found.changed, changed);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 300 });
  },
);
