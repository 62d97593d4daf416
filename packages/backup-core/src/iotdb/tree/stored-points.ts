import { type Batch, lowerBound } from '../../model/batch.js';
import { concatColumns } from '../../model/column-rows.js';
import { type Column, nullColumnsOf } from '../../model/column.js';
import type { Device } from '../../model/entity.js';
import { columnsAt } from '../../model/join.js';
import { rangesAround } from '../../model/ranges-around.js';
import { endsOf } from '../../model/row-key.js';
import { earlier, joinNearest, later } from '../../model/time-set.js';
import type { DeviceReader } from './device-reader.js';
import { planGroups } from './plan-groups.js';

const MOST_RANGES = 16;

/** For batches of different devices, each ascending: what the server holds at just their times, column for column. */
export async function storedPoints(
  reader: Pick<DeviceReader, 'group'>,
  batches: readonly Batch[],
): Promise<Column[][]> {
  const wanted = new Map(
    batches.map((batch) => [batch.entity, { batch, filled: 0, pieces: [] as (readonly Column[])[] }]),
  );
  const batchOf = (device: Device): Batch => (wanted.get(device) as { batch: Batch }).batch;
  for (const group of planGroups(batches.map((batch) => batch.entity as Device))) {
    const ranges = group.map((device) => endsOf(batchOf(device)));
    const whole = {
      first: ranges.map(({ first }) => first).reduce(earlier),
      last: ranges.map(({ last }) => last).reduce(later),
    };
    // One query for all would read far more than is asked for if their times lie apart.
    const areClose = ranges.every(({ first, last }) => (last - first) * 2n >= whole.last - whole.first);
    for (const devices of areClose ? [group] : group.map((device) => [device])) {
      const near = devices.flatMap((device) => rangesAround(batchOf(device).times));
      for await (const page of reader.group(devices, joinNearest(near, MOST_RANGES))) {
        const entry = wanted.get(page.entity);
        const end = entry ? lowerBound(entry.batch.times, endsOf(page).last + 1n) : 0;
        if (!entry || end === entry.filled) continue;
        entry.pieces.push(columnsAt(page, entry.batch.times.subarray(entry.filled, end)));
        entry.filled = end;
      }
    }
  }
  return [...wanted.values()].map(({ batch, filled, pieces }) => {
    const rest = batch.times.length - filled;
    const nullOf = nullColumnsOf(rest);
    return batch.entity.columns.map(({ type }, index) =>
      concatColumns([...pieces.map((columns) => columns[index]), ...(rest > 0 ? [nullOf(type)] : [])]),
    );
  });
}
