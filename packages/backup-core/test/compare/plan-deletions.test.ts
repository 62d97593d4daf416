import { expect, test } from '@jest/globals';
import { planDeletions } from '../../src/iotdb/restore/replace/plan-deletions.js';
import type { ReplacedEntity } from '../../src/iotdb/restore/replace/replacement.js';
import { Stretch } from '../../src/iotdb/restore/replace/stale-points.js';
import { type Batch, countPoints } from '../../src/model/batch.js';
import { filledRows } from '../../src/model/column-rows.js';
import { columnOf, valueAt } from '../../src/model/column.js';
import type { Device, SeriesDetails } from '../../src/model/entity.js';
import { sparseColumn } from '../../src/model/spread-column.js';
import { range } from '../support/memory.js';

/** The server has the times 0 to 9 in the series a and b, and the source those that are `kept`. */
function plan(kept: number[], most: number, changes: Partial<ReplacedEntity> = {}, details?: SeriesDetails) {
  const columns = ['a', 'b'].map((name) => ({ name, type: 'INT32' as const, details }));
  const entity: Device = { kind: 'device', name: 'root.d', aligned: false, columns };
  const rowsAt = (times: number[]): Batch => ({
    entity,
    times: BigInt64Array.from(times, BigInt),
    columns: columns.map(() => columnOf('INT32', times)),
  });
  const replaced = { removable: new Set(['a', 'b']), onlyByRow: new Set(), mayLoseRows: true, ...changes };
  const stretch = new Stretch(rowsAt(range(10)), replaced.removable);
  stretch.meet(rowsAt(kept));
  const { deletions, stuck } = planDeletions(replaced as ReplacedEntity, stretch, most);
  const described = deletions.map(
    ({ first, last, series, survivors }) =>
      `${series?.join() ?? '*'} ${first}-${last}${survivors ? `, ${countPoints(survivors)} back` : ''}`,
  );
  return stuck ? [...described, `${stuck.points} stuck`] : described;
}

test('deletions are joined only as far as their number requires', () => {
  expect(plan([0, 4, 9], 4)).toEqual(['a,b 1-3', 'a,b 5-8']);
  expect(plan([0, 4, 9], 2)).toEqual(['* 1-3', '* 5-8']);
  expect(plan([0, 4, 9], 1)).toEqual(['* 1-8, 2 back']);
  expect(plan([0, 4, 9], 1, { mayLoseRows: false })).toEqual(['a,b 1-8, 2 back']);
});

test('no point of a series with a deadband is written back', () => {
  expect(plan([0, 4, 9], 1, {}, { deadband: { deadband: 'SDT' } })).toEqual(['a,b 1-3', 'a,b 5-8']);
});

test('a series that can lose only whole rows keeps its points beside one that is not replaced, or a view', () => {
  const onlyByRow = new Set(['a']);
  expect(plan([0, 4, 9], 4, { onlyByRow, removable: onlyByRow })).toEqual(['7 stuck']);
  expect(plan([0, 4, 9], 4, { onlyByRow, obstacle: 'a view' })).toEqual(['14 stuck']);
});

test('a sparse device keeps all but its stale points, and a few stale series cost no whole rows', () => {
  const columns = range(200).map((index) => ({ name: `s${index}`, type: 'INT32' as const }));
  const entity: Device = { kind: 'device', name: 'root.d', aligned: false, columns };
  const rowsWith = (isKept: (row: number) => boolean): Batch => ({
    entity,
    times: BigInt64Array.from(range(1000), BigInt),
    columns: columns.map((_, index) => {
      const places = range(1000).filter((row) => row % 200 === index && isKept(row));
      return sparseColumn({ rows: 1000, places: Int32Array.from(places), filled: columnOf('INT32', places) });
    }),
  });
  const replaced = { removable: new Set(columns.map(({ name }) => name)), onlyByRow: new Set(), mayLoseRows: true };
  const planWithout = (isStale: (row: number) => boolean) => {
    const stretch = new Stretch(
      rowsWith(() => true),
      replaced.removable,
    );
    expect(stretch.meet(rowsWith((row) => !isStale(row)))).toBe(true);
    const { deletions, removed } = planDeletions(replaced as ReplacedEntity, stretch, 1);
    const pointsOf = ({ times, columns: cells }: Batch) =>
      cells.flatMap((column) => Array.from(filledRows(column), (row) => `${times[row]}=${valueAt(column, row)}`));
    const back = deletions.flatMap(({ survivors }) => (survivors ? pointsOf(survivors) : []));
    return { removed: removed?.points, series: deletions.map(({ series }) => series?.join()), back: back.sort() };
  };
  const points = (rows: number[]) => rows.map((row) => `${row}=${row}`).sort();
  expect(planWithout((row) => [3, 403, 207, 807].includes(row))).toEqual({
    removed: 4,
    series: ['s3', 's7'],
    back: points([203, 407, 607]),
  });
  expect(planWithout((row) => row % 7 === 0)).toEqual({
    removed: 143,
    series: [undefined],
    back: points(range(994).filter((row) => row % 7 !== 0)),
  });
});
