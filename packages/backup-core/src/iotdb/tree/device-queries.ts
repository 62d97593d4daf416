import { type Batch, takeBatchRows, withoutEmptyRows } from '../../model/batch.js';
import { rowsWhere, sliceColumn } from '../../model/column-rows.js';
import { type Column, nullColumn, sameCell, valueAt } from '../../model/column.js';
import type { Device } from '../../model/entity.js';
import { normalPath, parsePath, seriesPath } from '../../model/path.js';
import { contains, type TimeSet } from '../../model/time-set.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { firstPassing } from '../../util/collections.js';
import { refused } from '../../util/errors.js';
import { asListed } from '../listed-type.js';
import type { ResultPage } from '../session.js';
import { DensityWatch } from './density.js';

/** The text of queries for devices' rows, and how their pages become batches. */

export function namesOf(device: Device): string {
  return device.columns.map(({ name }) => quoteNode(name)).join(',');
}

export function groupQuery(devices: readonly Device[], where: string): string {
  // One device's series may be another's alias, so names serve only where all have the same.
  const names = namesOf(devices[0]);
  const areAlike = devices.every((device) => device.columns === devices[0].columns || namesOf(device) === names);
  const from = devices.map((device) => sqlPath(device.name)).join(',');
  return `select ${areAlike ? names : '*'} from ${from}${where} align by device`;
}

export function wantedRows(batch: Batch, times: TimeSet): Batch | undefined {
  const [first, last] = [batch.times[0], batch.times[batch.times.length - 1]];
  if (times.some((range) => range.first <= first && range.last >= last)) return withoutEmptyRows(batch);
  const rows = rowsWhere(batch.times.length, (row) => contains(times, batch.times[row]));
  return rows.length > 0 ? withoutEmptyRows(takeBatchRows(batch, rows)) : undefined;
}

/** A series that the result lacks was dropped since it was listed. */
export function batchOf(
  device: Device,
  page: ResultPage,
  places: ReadonlyMap<string, number>,
  start: number = 0,
  end: number = page.times.length,
): Batch {
  const columns = device.columns.map(({ name, type }) => {
    const column = page.columns.at(places.get(name) ?? page.columns.length);
    if (!column) return nullColumn(type, end - start);
    return asListed(sliceColumn(column, start, end), type, () => seriesPath(device.name, name));
  });
  return { entity: device, times: page.times.subarray(start, end), columns };
}

/** Takes each device out of `unread` as its first row is given. */
export async function* splitByDevice(
  pages: AsyncIterable<ResultPage>,
  unread: Map<string, Device>,
  times: TimeSet,
): AsyncGenerator<Batch> {
  let places: Map<string, number> | undefined;
  let device: Device | undefined;
  const density = new DensityWatch();
  for await (const page of pages) {
    places ??= new Map(page.names.map((name, index) => [parsePath(name)[0], index]));
    const [paths] = page.columns;
    const rows = page.times.length;
    for (let start = 0, end; start < rows; start = end) {
      end = endOfRun(paths, start, rows);
      const name = normalPath(String(valueAt(paths, start)));
      if (device?.name !== name) device = unread.get(name);
      if (!device) throw refused(`the server gave rows of ${name} out of turn`);
      const batch = wantedRows(batchOf(device, page, places, start, end), times);
      if (!batch) continue;
      density.see(batch);
      unread.delete(name);
      yield batch;
    }
  }
}

/** A device's rows stand together, so their end can be found by halving. */
function endOfRun(column: Column, start: number, rows: number): number {
  return firstPassing(start + 1, rows, (row) => !sameCell(column, start, column, row));
}
