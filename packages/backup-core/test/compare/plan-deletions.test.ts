import { expect, test } from '@jest/globals';
import { planDeletions } from '../../src/iotdb/restore/replace/plan-deletions.js';
import type { ReplacedEntity } from '../../src/iotdb/restore/replace/replacement.js';
import { Stretch } from '../../src/iotdb/restore/replace/stale-points.js';
import { type Batch, countPoints } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import type { Device, SeriesDetails } from '../../src/model/entity.js';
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
