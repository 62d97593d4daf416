import { type Batch, countPoints } from '../../model/batch.js';
import { type Column, wordsOf } from '../../model/column.js';
import type { ColumnSchema, Entity } from '../../model/entity.js';
import { rangeOf } from '../../model/row-key.js';
import { earlier, later } from '../../model/time-set.js';
import type { ValueTotals } from '../../pipeline/sink.js';

/** Sums that are taken in another order differ by far less than this share of the values' magnitude. */
const SUM_TOLERANCE = 1e-10;

/** The columns that a server can sum from the statistics of its files. */
export function isSummed({ type, role }: ColumnSchema): boolean {
  return role === undefined && (type === 'INT32' || type === 'INT64' || type === 'FLOAT' || type === 'DOUBLE');
}

/** The totals of some rows and of a batch that follows them. `isOrdered`: a device's rows ascend by time. */
export function withBatch(totals: ValueTotals | undefined, batch: Batch, isOrdered: boolean): ValueTotals {
  const { entity, times, columns } = batch;
  const range =
    isOrdered && entity.kind === 'device' ? { first: times[0], last: times[times.length - 1] } : rangeOf(times);
  const sums = columns.filter((_, index) => isSummed(entity.columns[index])).map(sumOf);
  return {
    points: (totals?.points ?? 0) + countPoints(batch),
    first: String(totals ? earlier(BigInt(totals.first), range.first) : range.first),
    last: String(totals ? later(BigInt(totals.last), range.last) : range.last),
    sums: sums.map(([sum, magnitude], index) => {
      const before = totals?.sums.at(index);
      return before
        ? [String(Number(before[0]) + sum), String(Number(before[1]) + magnitude)]
        : [String(sum), String(magnitude)];
    }),
  };
}

/** A null row's slot is zero. The sum of INT64 values is only near the true one, as the server's is. */
function sumOf(column: Column): [sum: number, magnitude: number] {
  let [sum, magnitude] = [0, 0];
  if (column.type === 'INT64') {
    const words = wordsOf(column.values);
    for (let at = 0; at < words.length; at += 2) {
      const near = words[at + 1] * 2 ** 32 + (words[at] >>> 0);
      sum += near;
      magnitude += Math.abs(near);
    }
  } else if (column.type === 'INT32' || column.type === 'FLOAT' || column.type === 'DOUBLE') {
    const { values } = column;
    for (let row = 0; row < values.length; row++) {
      sum += values[row];
      magnitude += Math.abs(values[row]);
    }
  }
  return [sum, magnitude];
}

/** What a server counts and sums in the same rows. */
export interface StoredTotals {
  points: number;
  /** By column name. */
  readonly sums: Map<string, number>;
}

export function totalsAgree(entity: Entity, expected: ValueTotals, stored: StoredTotals): boolean {
  const summed = entity.columns.filter(isSummed);
  if (stored.points !== expected.points || summed.length !== expected.sums.length) return false;
  return summed.every(({ name }, index) => {
    const [sum, magnitude] = expected.sums[index].map(Number);
    // One NaN or infinity leaves only the count to go by.
    return !Number.isFinite(magnitude) || Math.abs((stored.sums.get(name) ?? 0) - sum) <= magnitude * SUM_TOLERANCE;
  });
}
