import { allDone } from '../util/async.js';
import { type Batch, countPoints } from './batch.js';
import { cellsOf, NO_ROW, rowsWhere, takeRows } from './column-rows.js';
import { bytesOf, type Column, hasValues, isNullColumn, nullColumnsOf, nullCount, wordsOf } from './column.js';
import type { DataType } from './data-type.js';
import type { Entity } from './entity.js';
import { compareTimes } from './row-key.js';
import { RowQueue } from './row-queue.js';
import { isSparse, isWide, MOST_SPARSE_CELLS, SPARSE_CELLS } from './sparse-cells.js';
import { columnOfCells, spreadColumn } from './spread-column.js';
import { earlier } from './time-set.js';

const CELLS_AT_ONCE = 1 << 20;

/** Some of a device's columns, ascending by time. */
export interface ColumnStream {
  readonly entity: Entity;
  readonly batches: AsyncIterator<Batch>;
}

/** Puts streams side by side as rows of `entity`, whose columns are theirs in order. Holds one batch of each. */
export async function* joinByTime(entity: Entity, streams: readonly ColumnStream[]): AsyncGenerator<Batch> {
  const sides = streams.map((stream) => ({ ...stream, queue: new RowQueue(), hasEnded: false }));
  const width = entity.columns.length;
  let mostRows = Math.max(1, Math.floor(CELLS_AT_ONCE / width));
  let rowsEach = mostRows;
  try {
    for (;;) {
      const dry = sides.filter((side) => side.queue.rows === 0 && !side.hasEnded);
      await allDone(
        dry.map(async (side) => {
          const next = await side.batches.next();
          if (next.done) side.hasEnded = true;
          else side.queue.push(next.value);
        }),
      );
      const live = sides.map((side) => side.queue).filter((queue) => queue.rows > 0);
      if (live.length === 0) return;
      const known = live.map((queue) => queue.timeAt(Math.min(queue.rows, rowsEach) - 1)).reduce(earlier);
      const heads = live.map((queue) => {
        const [{ times }, first] = queue.locate(0);
        return times.subarray(first, first + queue.countThrough(known));
      });
      const times = uniteAll(heads, mostRows);
      // The fewer times the streams share, the fewer rows of each make a batch.
      const isOverfull = times.length === mostRows && times[mostRows - 1] < known;
      rowsEach = isOverfull ? Math.ceil(rowsEach / 2) : Math.min(mostRows, rowsEach + Math.ceil(rowsEach / 4));
      const nullOf = nullColumnsOf(times.length);
      const columns = sides.flatMap(({ queue, entity: own }) => {
        const rows = queue.countThrough(times[times.length - 1]);
        if (rows === 0) return own.columns.map(({ type }) => nullOf(type));
        return spreadOver(queue.take(rows), times, nullOf, isWide(entity));
      });
      const batch = { entity, times, columns };
      const isLazy = isWide(entity) && isSparse(countPoints(batch), times.length * width);
      mostRows = Math.max(1, Math.floor((isLazy ? MOST_SPARSE_CELLS : CELLS_AT_ONCE) / width));
      yield batch;
    }
  } finally {
    for (const { batches } of streams) await batches.return?.();
  }
}

/** By halves, so that a time is merged only a few times however many streams there are. */
export function uniteAll(lists: readonly BigInt64Array[], most: number): BigInt64Array {
  if (lists.length === 1) return lists[0];
  const half = lists.length >> 1;
  return uniteTimes(uniteAll(lists.slice(0, half), most), uniteAll(lists.slice(half), most), most);
}

/** As `columnsAt`, where `times` include all of the batch's. */
function spreadOver(
  batch: Batch,
  times: BigInt64Array,
  nullOf: (type: DataType) => Column,
  isWide: boolean,
): readonly Column[] {
  if (batch.times.length === times.length) return batch.columns;
  const places = placesAmong(times, batch.times);
  return batch.columns.map((column) =>
    hasValues(column) ? spreadTo(column, places, times.length, isWide) : nullOf(column.type),
  );
}

/** A column of `rows` rows that has the cells of `column` at `places`. */
export function spreadTo(column: Column, places: Int32Array, rows: number, isWide: boolean): Column {
  if (!isWide) return spreadColumn(column, places, rows);
  if (nullCount(column) === 0) return columnOfCells({ rows, places, filled: column }, isWide);
  const { filled, places: own } = cellsOf(column);
  const spread = new Int32Array(own.length);
  for (let at = 0; at < own.length; at++) spread[at] = places[own[at]];
  return columnOfCells({ rows, places: spread, filled }, isWide);
}

/** Where each of `some` is among `times`, which include them all. Both ascend. */
export function placesAmong(times: BigInt64Array, some: BigInt64Array): Int32Array {
  const [own, all] = [wordsOf(some), wordsOf(times)];
  const places = new Int32Array(some.length);
  for (let row = 0, place = 0; row < places.length; row++, place++) {
    // Strides that double, since the next one may be far off.
    for (let stride = 1; place < times.length && compareTimes(all, place, own, row) < 0;) {
      const isShort =
        stride === 1 || (place + stride < times.length && compareTimes(all, place + stride, own, row) <= 0);
      if (isShort) place += stride;
      stride = isShort ? 2 * stride : 1;
    }
    places[row] = place;
  }
  return places;
}

function startsWith(times: BigInt64Array, start: BigInt64Array): boolean {
  if (times === start || start.length === 0) return true;
  return start.length <= times.length && bytesOf(start).equals(bytesOf(times.subarray(0, start.length)));
}

/** The times of both, ascending and each once, up to the `most` earliest. */
export function uniteTimes(one: BigInt64Array, other: BigInt64Array, most: number): BigInt64Array {
  const [longer, shorter] = one.length >= other.length ? [one, other] : [other, one];
  if (startsWith(longer, shorter)) return longer.length > most ? longer.subarray(0, most) : longer;
  const times = new BigInt64Array(Math.min(most, one.length + other.length));
  const [left, right, united] = [wordsOf(one), wordsOf(other), wordsOf(times)];
  let row = 0;
  for (let leftRow = 0, rightRow = 0; row < times.length && (leftRow < one.length || rightRow < other.length); row++) {
    const order =
      leftRow === one.length ? 1 : rightRow === other.length ? -1 : compareTimes(left, leftRow, right, rightRow);
    united[2 * row] = order < 0 ? left[2 * leftRow] : right[2 * rightRow];
    united[2 * row + 1] = order < 0 ? left[2 * leftRow + 1] : right[2 * rightRow + 1];
    if (order <= 0) leftRow++;
    if (order >= 0) rightRow++;
  }
  return times.subarray(0, row);
}

/** The batch's columns with a row for each of `times`, null where it has none. Both ascend. */
export function columnsAt(batch: Batch, times: BigInt64Array): readonly Column[] {
  if (batch.times.length === times.length && startsWith(batch.times, times)) return batch.columns;
  const rows = new Int32Array(times.length).fill(NO_ROW);
  const placeOfRow = new Int32Array(batch.times.length).fill(NO_ROW);
  for (let at = 0, own = 0; at < times.length && own < batch.times.length;) {
    if (batch.times[own] < times[at]) own++;
    else if (batch.times[own] > times[at]) at++;
    else {
      rows[at] = own;
      placeOfRow[own++] = at++;
    }
  }
  const nullOf = nullColumnsOf(times.length);
  return batch.columns.map((column) => {
    if (isNullColumn(column)) return nullOf(column.type);
    const cells = SPARSE_CELLS.get(column);
    if (!cells) return takeRows(column, rows);
    const kept = rowsWhere(cells.places.length, (cell) => placeOfRow[cells.places[cell]] !== NO_ROW);
    const places = kept.map((cell) => placeOfRow[cells.places[cell]]);
    return spreadTo(takeRows(cells.filled, kept), places, times.length, true);
  });
}
